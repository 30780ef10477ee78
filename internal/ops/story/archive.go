package story

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// This file follows the markers in a transcript back to the sessions that the briefs came from.

// An Archive gives [trail.Lineage] the stored trail.
type Archive struct {
	*txn.Tx
	woven map[ledger.Hash][]trail.Stretch // if set, it keeps the stories of tasks, which many markers may name
	// joined is [txn.LocalTask.Joined]. A brief that a session got before it came to the task leads nowhere.
	joined map[string]int
}

// Steps returns the steps of the session with the given key.
func (a Archive) Steps(key string) ([]trail.Step, error) {
	s, err := a.LoadSession(key)
	if err != nil {
		return nil, err
	}
	return s.Steps, nil
}

// Origins returns what a marker's brief was made from, and whether this clone knows the marker.
// One that names a task, as `baton brief` and hooks write it, stands for that task's story up to then.
func (a Archive) Origins(marker trail.Step) ([]trail.Origin, bool, error) {
	if marker.Seq < a.joined[marker.Session.Key()] {
		return nil, true, nil
	}
	r, err := a.MarkedRecord(marker.ID)
	if err != nil || r.ID == "" {
		return nil, false, err
	}
	if r.Kind == ledger.Handoff {
		origin, err := OriginOf(a.Tx, r.Entry)
		return []trail.Origin{origin}, true, err
	}
	stretches, known := a.woven[r.ID]
	if !known {
		stretches, err = a.weave(txn.Thread{Task: r}, "")
	}
	before := slices.DeleteFunc(slices.Clone(stretches), func(s trail.Stretch) bool {
		return s.Session == marker.Session.Key() || s.End.After(marker.At)
	})
	return trail.OriginsOf(before), true, err
}

// Origin returns where a marker's brief came from, and whether this clone knows the marker. One
// that names a task leads to the session that had last worked on it.
func (a Archive) Origin(marker trail.Step) (trail.Origin, bool, error) {
	r, err := a.MarkedRecord(marker.ID)
	if err != nil || r.ID == "" {
		return trail.Origin{}, false, err
	}
	if r.Kind == ledger.Handoff {
		origin, err := OriginOf(a.Tx, r.Entry)
		return origin, true, err
	}
	sessions, err := a.Store.SessionsOf(r.ID)
	if err != nil {
		return trail.Origin{}, true, err
	}
	for _, s := range sessions {
		if s.Key() != marker.Session.Key() && !s.First.IsZero() && !s.First.After(marker.At) {
			return trail.Origin{Session: s.Key()}, true, nil
		}
	}
	return trail.Origin{}, true, nil
}

// OriginOf returns the part of the trail that a handoff carries. That includes what the user added
// to earlier handoffs from the same point, since a handoff is often tried twice.
func OriginOf(tx *txn.Tx, handoff ledger.Entry) (trail.Origin, error) {
	origin := trail.Origin{Session: handoff.Session, Through: handoff.Through}
	recent, err := tx.Store.Handoffs(handoff.Scope, 20)
	if err != nil {
		return origin, err
	}
	for _, r := range slices.Backward(recent) {
		if r.Entry.Nonce == handoff.Nonce {
			break
		}
		if r.Entry.Session == handoff.Session && r.Entry.Through == handoff.Through {
			origin.Said = append(origin.Said, NoteSession(r.Entry).Key())
		}
	}
	origin.Said = append(origin.Said, NoteSession(handoff).Key())
	return origin, nil
}

// NoteSession returns the session that holds what the user added to a handoff. Kept
// as trail, those words are searched, inherited and redacted like any turn.
func NoteSession(handoff ledger.Entry) trail.Session {
	return trail.Session{Client: trail.AddedToBrief, ID: handoff.Nonce}
}
