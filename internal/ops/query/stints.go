package query

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// addRecentSessions adds the worktree's latest sessions from their transcripts. Without
// hooks a session is saved only when it is handed over, so the store may not have them.
func (b *timelineBuilder) addRecentSessions() error {
	recent, err := b.tx.RecentSessions()
	if err != nil {
		return err
	}
	for _, found := range recent {
		s, err := b.tx.CatchUp(found)
		if err != nil {
			b.tx.Note("the transcript of session %s was not read: %v", found.ID, err)
			continue
		}
		task, err := b.tx.TaskOfLoaded(s)
		if err != nil {
			return err
		}
		if b.task.ID != "" && task.ID != b.task.ID {
			continue
		}
		if s.N != 0 && len(s.Unsaved) == 0 {
			continue // the store has it all
		}
		if err := b.addSession(s); err != nil {
			return err
		}
	}
	return nil
}

// addStoredSessions adds those of the sessions that have no stint yet, and are no subagent's.
func (b *timelineBuilder) addStoredSessions(sessions []store.StoredSession) error {
	for _, stored := range sessions {
		if b.stints[stored.Key()] != nil || stored.Role == trail.Delegated {
			continue
		}
		steps, err := b.tx.Store.SomeSteps(stored.N, maxSteps)
		if err != nil {
			return err
		}
		s := &txn.Session{StoredSession: stored, Steps: steps}
		s.LabelSteps()
		if err := b.addSession(s); err != nil {
			return err
		}
	}
	return nil
}

func (b *timelineBuilder) addSession(s *txn.Session) error {
	stint := b.stint(view.Actor{Client: s.Client, Session: s.ID, Model: s.Model})
	if s.N != 0 {
		stint.Ref = trail.SessionRef(s.N)
	}
	own, err := b.ownSteps(s)
	if err != nil {
		return err
	}
	stint.addSpells(own)
	if s.ForkOf == "" {
		stint.cover(s.First)
	}
	stint.cover(s.Last)
	kept := infer.Kept(own)
	if i := slices.IndexFunc(kept, func(step trail.Step) bool { return step.Kind == trail.Turn }); i >= 0 {
		stint.Request = text.Head(text.Line(kept[i].Text), 100)
	}
	for _, step := range own {
		switch {
		case step.Sub:
			continue
		case step.Kind == trail.Summary && step.Key == trail.Compaction:
			stint.mark(Mark{What: "compaction", Time: step.At, Step: step.Ref})
		case step.Kind == trail.Stop:
			stint.mark(Mark{What: string(step.Outcome), Time: step.At, Step: step.Ref})
		case step.Kind == trail.Marker:
			if err := b.markTaken(stint, s, step); err != nil {
				return err
			}
		}
	}
	if crashed(s, b.tx.Now) {
		stint.mark(Mark{What: "crash", Time: s.Last})
	}
	return nil
}

// ownSteps returns the steps of a session, without those that a fork has copied.
func (b *timelineBuilder) ownSteps(s *txn.Session) ([]trail.Step, error) {
	if s.ForkOf == "" {
		return s.Steps, nil
	}
	original, found, err := b.tx.Store.Session(trail.Session{Client: s.Client, ID: s.ForkOf}.Key())
	if err != nil || !found {
		return s.Steps, err
	}
	steps, err := b.tx.Store.SomeSteps(original.N, maxSteps)
	copied := map[int64]bool{} // a copy keeps its step's time
	for _, step := range steps {
		copied[step.At.UnixNano()] = true
	}
	return slices.DeleteFunc(slices.Clone(s.Steps), func(step trail.Step) bool {
		return copied[step.At.UnixNano()]
	}), err
}

// addSpells notes when the steps were taken. A pause may hide work where some steps are missing.
func (s *Stint) addSpells(steps []trail.Step) {
	for i, step := range steps {
		last := len(s.Busy) - 1
		switch {
		case step.At.IsZero(), step.Kind == trail.Title:
			continue
		case last >= 0 && (step.At.Sub(s.Busy[last].To) <= longPause || step.Seq-steps[i-1].Seq > maxSteps/100):
			s.Busy[last].To = txn.Later(s.Busy[last].To, step.At)
		default:
			s.Busy = append(s.Busy, Spell{step.At, step.At})
		}
		s.cover(step.At)
	}
}

// markTaken marks where a session was given a brief that was made from another one.
func (b *timelineBuilder) markTaken(stint *Stint, s *txn.Session, marker trail.Step) error {
	marker.Session = &s.Session
	from, _, err := story.Archive{Tx: b.tx}.Origin(marker)
	if err != nil {
		return err
	}
	if from.Session == "" || from.Session == s.Key() {
		return nil
	}
	// A transcript may have the same turn twice.
	same := func(m Mark) bool { return m.From == from.Session && marker.At.Sub(m.Time) < time.Minute }
	if !slices.ContainsFunc(stint.Marks, same) {
		stint.mark(Mark{What: "taken", Time: marker.At, From: from.Session})
	}
	return nil
}

// crashed reports whether a session's record ends in the middle of a turn, and has long been silent.
func crashed(s *txn.Session, now time.Time) bool {
	if s.Behind || s.Role == trail.Imported || now.Sub(s.Last) <= crashAfter {
		return false
	}
	talk := infer.Talk(s.Steps)
	return talk.Unfinished && talk.Stop == nil
}

// addEvent marks an event in its actor's stint, or a handoff in that of the session handed over.
func (b *timelineBuilder) addEvent(e ledger.Event) error {
	r, found, err := b.tx.Store.Record(e.Entry)
	if err != nil {
		return err
	}
	if !found || !b.tx.MaySee(r) {
		return nil
	}
	m := Mark{What: string(e.Op), Time: e.Time, Entry: new(linkTo(r))}
	if e.Kind != ledger.Handoff {
		actor, err := view.ActorOf(b.tx, e)
		b.stint(actor).mark(m)
		return err
	}
	// A handoff is often made long after its session's end, so it does not lengthen the stint.
	if from := b.stints[r.Entry.Session]; from != nil && e.Op == ledger.OpAdd {
		m.What = "handoff"
		from.Marks = append(from.Marks, m)
	}
	return nil
}

// stint returns an actor's stint, which it starts if there is none.
func (b *timelineBuilder) stint(a view.Actor) *Stint {
	id := trail.Session{Client: a.Client, ID: a.Session}.Key()
	who := cmp.Or(a.Caller, agent.Title(a.Client), a.Sender, "Programs")
	if a.Session == "" {
		id += a.Sender
	}
	if a.Person {
		id = "person" + id
		who = "People"
	}
	if b.stints[id] == nil {
		b.stints[id] = &Stint{ID: id, Who: who, Actor: a, Marks: []Mark{}}
	}
	return b.stints[id]
}

// mark adds m to the stint, unless its time is unknown.
func (s *Stint) mark(m Mark) {
	if !m.Time.IsZero() {
		s.Marks = append(s.Marks, m)
		s.cover(m.Time)
	}
}

// cover lengthens the stint to include t, unless that is zero.
func (s *Stint) cover(t time.Time) {
	if t.IsZero() {
		return
	}
	if s.First.IsZero() || t.Before(s.First) {
		s.First = t
	}
	if t.After(s.Last) {
		s.Last = t
	}
}
