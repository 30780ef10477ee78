// Package arrival tells a hook that a session with a brief in its prompt is on its way.
//
// A client with a daemon gets no [txn.HandoffVar], and its hook at the start runs before its first prompt
// is known. So the launch is announced in the ledger.
package arrival

import (
	"cmp"
	"time"

	"github.com/baton/baton/internal/ops/txn"
)

// A Launch is baton's start of a client in a folder, or of the session that Resumes names.
type Launch struct{ Client, Dir, Resumes string }

// launchState is what is stored of a [Launch].
type launchState struct {
	At      time.Time `json:"at"`
	Session string    `json:"session,omitempty"` // the one that arrived, at that time
}

const (
	// launchTime is how long a client may take to start, since it may first ask its user questions.
	launchTime = time.Hour
	// arrivalTime is how long after one hook that of a second hook file may run.
	arrivalTime = time.Minute
)

func (l Launch) key() string { return "launch/" + l.Client + "/" + cmp.Or(l.Resumes, l.Dir) }

// Announce records a launch that is about to be made.
func Announce(tx *txn.Tx, l Launch) error {
	return tx.Store.SetLocalState(l.key(), launchState{At: tx.Now})
}

// Awaited reports whether a launch was announced, and no session but the caller's has arrived for it.
func Awaited(tx *txn.Tx, l Launch) (bool, error) {
	var state launchState
	if err := tx.Store.LocalState(l.key(), &state); err != nil {
		return false, err
	}
	age := tx.Now.Sub(state.At)
	if state.Session == "" {
		return age < launchTime, nil
	}
	return state.Session == tx.Actor.Session && age < arrivalTime, nil
}

// Record records that the caller's session is the one that a launch started.
func Record(tx *txn.Tx, l Launch) error {
	return tx.Store.SetLocalState(l.key(), launchState{At: tx.Now, Session: tx.Actor.Session})
}
