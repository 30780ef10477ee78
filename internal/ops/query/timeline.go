package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Timeline is who worked when. A session whose trail is elsewhere is known only by
// what it recorded.
type Timeline struct {
	Stints []Stint `json:"stints"` // by their start
	// Earlier is set if older work was left out, and is the time to ask for it with.
	Earlier time.Time `json:"earlier,omitzero"`
}

// A Stint is one session, or all that an actor did outside any.
type Stint struct {
	ID      string     `json:"id"`
	Ref     string     `json:"ref,omitempty"` // of its session, if the trail has that
	Who     string     `json:"who"`           // its agent, as people know it
	Actor   view.Actor `json:"actor"`
	Request string     `json:"request,omitempty"` // the start of its first
	First   time.Time  `json:"first"`
	Last    time.Time  `json:"last"`
	Marks   []Mark     `json:"marks"`          // in order
	Busy    []Spell    `json:"busy,omitempty"` // in order
}

// A Spell is a time in which a session was at work, with no long pause.
type Spell struct{ From, To time.Time }

// A Mark is something that happened in a [Stint].
type Mark struct {
	// What is an [Event]'s action; handoff, where one was made of the session; taken,
	// where it got a brief; compaction; limit, error or interrupted, where a turn ended
	// early; or crash, where the record ends in mid-turn. A session that has been
	// silent for ten minutes cannot be told from one that crashed.
	What  string     `json:"what"`
	Time  time.Time  `json:"time"`
	Entry *view.Link `json:"entry,omitempty"`
	Step  string     `json:"step,omitempty"` // its id, if the trail has it
	From  string     `json:"from,omitempty"` // taken: the id of the stint that the brief was made from
}

const (
	maxStints  = 40               // the stored sessions that one timeline reads
	maxEvents  = 400              // the events that one timeline reads
	maxSteps   = 5000             // of one session, beyond which only some are read
	longPause  = 90 * time.Minute // within a session
	crashAfter = 10 * time.Minute // of silence in the middle of a turn
)

// TimelineOf returns the latest work before a time, or before now if that is zero.
// With [txn.Options.Task] it returns only that task's.
func TimelineOf(ctx context.Context, l *txn.Ledger, before time.Time) (t Timeline, err error) {
	err = l.Limited(txn.RecentSteps).Read(ctx, func(tx *txn.Tx) (err error) {
		b := timelineBuilder{tx: tx, before: before, stints: map[string]*Stint{}}
		if l.Opts.Task != "" {
			b.task, err = tx.ExistingTask()
			if err != nil {
				return err
			}
		}
		t, err = b.build()
		return err
	})
	return t, err
}

// A timelineBuilder gathers the stints of a timeline.
type timelineBuilder struct {
	tx     *txn.Tx
	task   ledger.Record     // zero for all tasks
	before time.Time         // zero for the latest work
	stints map[string]*Stint // by id
}

func (b *timelineBuilder) build() (Timeline, error) {
	end := cmp.Or(b.before, b.tx.Now.AddDate(1, 0, 0)) // other machines' clocks may be ahead
	sessions, err := b.tx.Store.SessionsBefore(b.task.ID, end, maxStints)
	if err != nil {
		return Timeline{}, err
	}
	events, err := b.tx.Store.ActionsBefore(b.task.ID, end, maxEvents)
	if err != nil {
		return Timeline{}, err
	}
	roster, err := b.tx.Store.Roster()
	if err != nil {
		return Timeline{}, err
	}
	start := completeSince(sessions, events)
	sessions = slices.DeleteFunc(sessions, func(s store.StoredSession) bool { return s.Seen.Before(start) })

	if b.before.IsZero() && b.tx.Host == nil {
		if err := b.addRecentSessions(); err != nil {
			return Timeline{}, err
		}
	}
	if err := b.addStoredSessions(sessions); err != nil {
		return Timeline{}, err
	}
	for _, e := range events {
		if e.Time.Before(start) {
			continue
		}
		if e.Actor.Person && !roster.ByPerson(e) {
			e.Actor.Person, err = b.tx.Store.IsOwnLog(e.Log)
			if err != nil {
				return Timeline{}, err
			}
		}
		if err := b.addEvent(e); err != nil {
			return Timeline{}, err
		}
	}
	return Timeline{Stints: b.sortedStints(), Earlier: start}, nil
}

// completeSince returns the time from which neither list was cut short by its limit.
// It is zero if both are whole.
func completeSince(sessions []store.StoredSession, events []ledger.Event) time.Time {
	var since time.Time
	if len(sessions) == maxStints {
		since = sessions[maxStints-1].Seen
	}
	if len(events) == maxEvents {
		oldest := slices.MinFunc(events, func(a, b ledger.Event) int { return a.Time.Compare(b.Time) })
		since = txn.Later(since, oldest.Time)
	}
	return since
}

// sortedStints returns the stints whose times are known, by their start.
func (b *timelineBuilder) sortedStints() []Stint {
	stints := []Stint{}
	for _, id := range slices.Sorted(maps.Keys(b.stints)) {
		s := b.stints[id]
		if s.First.IsZero() {
			continue
		}
		slices.SortStableFunc(s.Marks, func(x, y Mark) int { return x.Time.Compare(y.Time) })
		stints = append(stints, *s)
	}
	slices.SortStableFunc(stints, func(x, y Stint) int { return x.First.Compare(y.First) })
	return stints
}
