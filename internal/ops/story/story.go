// Package story tells a task's story: the steps of all its sessions, and the words that the user added to its
// handoffs. Every brief of a task is made from it, so none depends on how a session came to be on the task.
package story

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// A Telling says how much of a story to tell, and where it ends.
type Telling struct {
	txn.Thread
	// Until leaves out what was done after it. It is zero for all.
	Until time.Time
	// End is the session that is handed over, or that asks. Its last request comes last, whatever other
	// sessions have done meanwhile. It may be zero, and need not be bound to the task yet.
	End trail.Origin
}

// Tell returns the steps of a thread in the order in which they happened, request by request.
// It includes what transcripts have gained, and writes nothing.
func Tell(tx *txn.Tx, t Telling) ([]trail.Step, error) {
	local, err := tx.LocalTask(t.Task.ID)
	if err != nil {
		return nil, err
	}
	archive := Archive{Tx: tx, woven: map[ledger.Hash][]trail.Stretch{}, joined: local.Joined}
	stretches, err := archive.weave(t.Thread, t.End.Session)
	if err != nil {
		return nil, err
	}
	stretches = endedBy(stretches, t.Until)
	stretches = slices.DeleteFunc(stretches, func(s trail.Stretch) bool {
		return slices.Contains(t.End.Said, s.Session)
	})
	if t.End.Session != "" {
		own, err := tx.LoadSession(t.End.Session)
		if err != nil {
			return nil, err
		}
		end := cmp.Or(t.End.Through, own.Length())
		stretches = slices.DeleteFunc(stretches, func(s trail.Stretch) bool {
			return s.Session == t.End.Session && s.Through >= end
		})
	}
	steps, err := trail.Lineage(archive, append(trail.OriginsOf(stretches), t.End)...)
	return local.WithoutOtherWork(steps), err
}

// endedBy returns a copy of the stretches that had ended at a time, or of all if that is zero.
func endedBy(stretches []trail.Stretch, until time.Time) []trail.Stretch {
	return slices.DeleteFunc(slices.Clone(stretches), func(s trail.Stretch) bool {
		return !until.IsZero() && s.End.After(until)
	})
}

// weave returns the stretches of a thread, and of one more session if its key is given.
func (a Archive) weave(t txn.Thread, also string) ([]trail.Stretch, error) {
	sessions, err := sessionsOf(a.Tx, t)
	if err != nil {
		return nil, err
	}
	through, err := otherParts(a.Tx, t.Task)
	if err != nil {
		return nil, err
	}
	var keys []string
	if also != "" {
		keys = append(keys, also)
	}
	if err := loadAll(a.Tx, sessions); err != nil {
		return nil, err
	}
	for _, s := range sessions {
		if s.Key() != also {
			keys = append(keys, s.Key())
		}
	}
	for _, key := range keys {
		delete(through, key)
	}
	keys = append(keys, slices.Sorted(maps.Keys(through))...)

	var parts [][]trail.Step
	for _, key := range slices.Backward(keys) {
		steps, err := a.Steps(key)
		if err != nil {
			return nil, err
		}
		beyond := func(s trail.Step) bool { return through[key] > 0 && s.Seq > through[key] }
		if end := slices.IndexFunc(steps, beyond); end >= 0 {
			steps = steps[:end]
		}
		parts = append(parts, steps)
	}
	stretches := trail.Weave(parts...)
	if a.woven != nil {
		a.woven[t.Task.ID] = stretches
	}
	return stretches, nil
}

// sessionsOf returns the sessions of a thread that no agent drove, the latest first.
func sessionsOf(tx *txn.Tx, t txn.Thread) ([]trail.Session, error) {
	sessions := slices.Clone(t.Unbound)
	if t.Task.ID == "" {
		return sessions, nil
	}
	bound, err := tx.Store.SessionsOf(t.Task.ID)
	for _, s := range bound {
		hasTrail := s.Path != "" || s.Revision > 0 || s.Key() == tx.CallerSession().Key()
		if hasTrail && s.Role != trail.Delegated {
			sessions = append(sessions, s.Session)
		}
	}
	return sessions, err
}

// otherParts returns the keys of what belongs to a task's story without being bound to it: the words added
// to its handoffs, and the sessions that have left it. Each has the last step to take, or 0 for all.
func otherParts(tx *txn.Tx, task ledger.Record) (map[string]int, error) {
	const mostHandoffs = 200
	through := map[string]int{}
	if task.ID == "" {
		return through, nil
	}
	local, err := tx.LocalTask(task.ID)
	if err != nil {
		return nil, err
	}
	maps.Copy(through, local.Left)
	handoffs, err := tx.Store.Handoffs(ledger.TaskScope(task.ID), mostHandoffs)
	for _, h := range handoffs {
		through[NoteSession(h.Entry).Key()] = 0
	}
	return through, err
}

// loadAll loads sessions, which come with the latest first, and reads what their transcripts have gained.
// A limited ledger shares its steps and its time among them. Of each it still loads the end and the first turns.
func loadAll(tx *txn.Tx, sessions []trail.Session) error {
	room := tx.StepLimit()
	for _, found := range sessions {
		limit := 0
		if tx.IsLimited() {
			limit = max(room, txn.RecentSteps)
		}
		s, err := tx.LoadAtMost(found.Key(), limit)
		if err != nil {
			return err
		}
		room -= len(s.Steps)
		if s.WasRead || !txn.HasUnread(s.StoredSession) {
			continue
		}
		if tx.IsLimited() && time.Since(tx.Now) > txn.ReadTime {
			s.Behind = true
			continue
		}
		if _, err := tx.CatchUp(found); err != nil {
			tx.Note("the transcript of session %s was not read: %v", found.ID, err)
		}
	}
	return nil
}
