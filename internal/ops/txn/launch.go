package txn

import (
	"cmp"
	"time"
)

// A client with a daemon gets no [HandoffVar], and its hook at the start runs before its first prompt
// is known. So the ledger tells that hook when a session with a brief in its prompt is on its way.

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
func (tx *Tx) Announce(l Launch) error {
	return tx.Store.SetLocalState(l.key(), launchState{At: tx.Now})
}

// Awaits reports whether a launch was announced, and no session but the caller's has arrived for it.
func (tx *Tx) Awaits(l Launch) (bool, error) {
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

// Arrive records that the caller's session is the one that a launch started.
func (tx *Tx) Arrive(l Launch) error {
	return tx.Store.SetLocalState(l.key(), launchState{At: tx.Now, Session: tx.Actor.Session})
}
