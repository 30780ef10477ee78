package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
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
	Who     string     `json:"who"` // its agent, as people know it
	Actor   view.Actor `json:"actor"`
	Request string     `json:"request,omitempty"` // the start of its first
	First   time.Time  `json:"first"`
	Last    time.Time  `json:"last"`
	Marks   []Mark     `json:"marks"` // in order
}

// A Mark is something that happened in a [Stint].
type Mark struct {
	// What is an [Event]'s action; handoff, where one was made of the session; taken,
	// where it got a brief; compaction; limit, error or interrupted, where a turn ended
	// early; or crash, where the record ends in mid-turn. A session that has been
	// silent for ten minutes cannot be told from one that crashed.
	What  string     `json:"what"`
	Time  time.Time  `json:"time"`
	Entry *view.Link `json:"entry,omitempty"`
	From  string     `json:"from,omitempty"` // taken: the id of the stint that the brief was made from
}

const (
	mostStints = 40
	mostDeeds  = 400
	crashAfter = 10 * time.Minute
)

// TimelineOf returns the latest work before a time, or before now if that is zero.
// With [txn.Options.Task] it returns only that task's.
func TimelineOf(ctx context.Context, l *txn.Ledger, before time.Time) (t Timeline, err error) {
	err = l.Limited(txn.RecentSteps).Read(ctx, func(tx *txn.Tx) (err error) {
		c := chronicle{Tx: tx, stints: map[string]*Stint{}, before: before}
		if l.Opts.Task != "" {
			c.task, err = tx.ReadTask()
		}
		if err == nil {
			t, err = c.write()
		}
		return err
	})
	return t, err
}

// A chronicle is a timeline being gathered.
type chronicle struct {
	*txn.Tx
	task   ledger.Record
	before time.Time
	stints map[string]*Stint
}

func (c *chronicle) write() (t Timeline, err error) {
	end := cmp.Or(c.before, c.Now.AddDate(1, 0, 0)) // other machines' clocks may be ahead
	sessions, err1 := c.Store.SessionsBefore(c.task.ID, end, mostStints)
	deeds, err2 := c.Store.DeedsBefore(c.task.ID, end, mostDeeds)
	roster, err3 := c.Store.Roster()
	if err := cmp.Or(err1, err2, err3); err != nil {
		return t, err
	}
	if len(sessions) == mostStints {
		t.Earlier = sessions[mostStints-1].Seen
	}
	if len(deeds) == mostDeeds {
		if oldest := slices.MinFunc(deeds, func(a, b ledger.Event) int { return a.Time.Compare(b.Time) }); oldest.Time.After(t.Earlier) {
			t.Earlier = oldest.Time
		}
	}
	sessions = slices.DeleteFunc(sessions, func(s store.StoredSession) bool { return s.Seen.Before(t.Earlier) })
	if err := c.addSessions(sessions); err != nil {
		return t, err
	}
	for _, e := range roster.Weighed(deeds) {
		if !e.Time.Before(t.Earlier) {
			if err := c.addDeed(e); err != nil {
				return t, err
			}
		}
	}
	t.Stints = []Stint{}
	for _, key := range slices.Sorted(maps.Keys(c.stints)) {
		if s := c.stints[key]; !s.First.IsZero() {
			slices.SortStableFunc(s.Marks, func(a, b Mark) int { return a.Time.Compare(b.Time) })
			t.Stints = append(t.Stints, *s)
		}
	}
	slices.SortStableFunc(t.Stints, func(a, b Stint) int { return a.First.Compare(b.First) })
	return t, nil
}

// addSessions adds the stored sessions, and the worktree's latest with what their
// transcripts have gained: with no hooks, a successor is saved only when it hands over.
func (c *chronicle) addSessions(stored []store.StoredSession) error {
	var recent []trail.Session
	if c.before.IsZero() && c.Host == nil {
		recent = agent.Recent(c.Env, c.Tree.Root, c.Tree.Owns, c.Now.Add(-txn.LookBack))
	}
	for _, found := range recent {
		s, err := c.CatchUp(found)
		if err != nil {
			c.Note("the transcript of session %s was not read: %v", found.ID, err)
			continue
		}
		task, err := c.SessionTask(s.Session, func() []string { return txn.MarkersOf(s.Steps) })
		if err == nil && (c.task.ID == "" || task.ID == c.task.ID) {
			err = c.addSession(s)
		}
		if err != nil {
			return err
		}
	}
	for _, known := range stored {
		if c.stints[known.Key()] != nil || known.Role == trail.Delegated {
			continue
		}
		steps, err := c.Store.SomeSteps(known.N, 30)
		if err != nil {
			return err
		}
		s := &txn.Session{StoredSession: known, Steps: steps}
		s.Label()
		if err := c.addSession(s); err != nil {
			return err
		}
	}
	return nil
}

func (c *chronicle) addSession(s *txn.Session) error {
	stint := c.stint(ledger.Actor{Client: s.Client, Session: s.ID, Model: s.Model})
	stint.cover(s.First, s.Last)
	if i := slices.IndexFunc(s.Steps, func(step trail.Step) bool { return step.Kind == trail.Turn }); i >= 0 {
		stint.Request = text.Head(text.Line(s.Steps[i].Text), 100)
	}
	saved, err := c.Store.TurningPoints(s.N, 200)
	points := map[int]trail.Step{}
	for _, step := range saved {
		points[step.Seq] = step.Step
	}
	for _, step := range s.Unsaved {
		points[step.Seq] = step
	}
	for _, seq := range slices.Sorted(maps.Keys(points)) {
		switch step := points[seq]; {
		case step.Sub || err != nil:
		case step.Kind == trail.Summary && step.Key == trail.Compaction:
			stint.mark(Mark{What: "compaction", Time: step.At})
		case step.Kind == trail.Stop:
			stint.mark(Mark{What: string(step.Outcome), Time: step.At})
		case step.Kind == trail.Marker:
			var from trail.Origin
			step.Session = &s.Session
			from, _, err = txn.Archive{Tx: c.Tx}.Origin(step)
			again := slices.ContainsFunc(stint.Marks, func(m Mark) bool { return m.From == from.Session && step.At.Sub(m.Time) < time.Minute })
			if from.Session != "" && from.Session != s.Key() && !again { // a transcript may have a turn twice
				stint.mark(Mark{What: "taken", Time: step.At, From: from.Session})
			}
		}
	}
	if d := infer.Talk(s.Steps); d.Unfinished && d.Stop == nil && !s.Behind && s.Role != trail.Imported && c.Now.Sub(s.Last) > crashAfter {
		stint.mark(Mark{What: "crash", Time: s.Last})
	}
	return err
}

func (c *chronicle) addDeed(e ledger.Event) error {
	r, found, err := c.Store.Record(e.Entry)
	if err != nil || !found || !c.MaySee(r) {
		return err
	}
	m := Mark{What: string(e.Op), Time: e.Time, Entry: &view.LinksTo([]ledger.Record{r})[0]}
	if e.Kind != ledger.Handoff {
		c.stint(e.Actor).mark(m)
		return nil
	}
	// A handoff is often made long after its session's end, and does not lengthen that.
	if from := c.stints[r.Entry.Session]; from != nil && e.Op == ledger.OpAdd {
		m.What = "handoff"
		from.Marks = append(from.Marks, m)
	}
	return nil
}

func (c *chronicle) stint(a ledger.Actor) *Stint {
	key := trail.Session{Client: a.Client, ID: a.Session}.Key()
	who := cmp.Or(agent.Title(a.Client), "Programs")
	if a.Person {
		key, who = "person"+key, "People"
	}
	if c.stints[key] == nil {
		c.stints[key] = &Stint{ID: key, Who: who, Actor: view.Actor(a), Marks: []Mark{}}
	}
	return c.stints[key]
}

func (s *Stint) mark(m Mark) {
	if !m.Time.IsZero() {
		s.Marks = append(s.Marks, m)
		s.cover(m.Time)
	}
}

func (s *Stint) cover(times ...time.Time) {
	for _, t := range times {
		if !t.IsZero() && (s.First.IsZero() || t.Before(s.First)) {
			s.First = t
		}
		if t.After(s.Last) {
			s.Last = t
		}
	}
}
