package history

import (
	"context"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/unshare"
)

// Forgotten says what [Forget] did.
type Forgotten struct {
	ID    string `json:"id"`    // as its client gave it
	Agent string `json:"agent"` // as baton pass names it
	Steps int    `json:"steps"` // that were dropped
	// Forks are the ids of the sessions that began as copies of it, and so still have its earlier steps.
	Forks []string `json:"forks,omitempty"`
}

// Forget drops all that baton has of a session, and keeps it from being read again. id is the session's own, or
// its start, or a number such as t3. It leaves the transcript and the entries alone, and is for a person only.
func Forget(ctx context.Context, l *txn.Ledger, id string) (f Forgotten, err error) {
	if !l.IsPerson() {
		return f, ledger.NeedsPerson("forget a session")
	}
	session, err := sessionNamed(ctx, l, strings.TrimSpace(id))
	if err != nil {
		return f, err
	}
	f = Forgotten{ID: session.ID, Agent: session.Client}
	err = l.Write(ctx, func(tx *txn.Tx) error {
		stored, _, err := tx.Store.Session(session.Key())
		if err != nil {
			return err
		}
		f.Steps, err = tx.Store.StepCount(stored.N)
		if err != nil {
			return err
		}
		f.Forks, err = forksOf(tx, session)
		if err != nil {
			return err
		}
		if err := place.DropCache(tx.StoreDir); err != nil {
			return err
		}
		if err := unshare.Session(tx, stored.N); err != nil {
			return err
		}
		stored.Session = session
		return tx.Store.Forget(stored)
	})
	if err != nil {
		return f, err
	}
	return f, store.Compact(ctx, l.StoreDir)
}

// IsSessionNumber reports whether id names a whole session by its number, as t3 does.
func IsSessionNumber(id string) bool {
	_, from, ok := trail.ParseSessionRef(id)
	return ok && from == 0
}

func sessionNamed(ctx context.Context, l *txn.Ledger, id string) (s trail.Session, err error) {
	n, from, isNumber := trail.ParseSessionRef(strings.ToLower(id))
	switch {
	case id == "" || from > 0:
		return s, ledger.Invalidf("name a whole session, by its id or as t3")
	case !isNumber:
		return source.Choose(ctx, l, source.Choice{Session: id})
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		stored, found, err := tx.Store.SessionNumber(n)
		if err == nil && !found {
			return ledger.NotFoundf("unknown id %q: the trail has no such session; baton search gives their ids", id)
		}
		s = stored.Session
		return err
	})
	return s, err
}

func forksOf(tx *txn.Tx, session trail.Session) (ids []string, err error) {
	all, err := tx.Store.Sessions()
	for _, s := range all {
		if s.Client == session.Client && s.ForkOf == session.ID {
			ids = append(ids, s.ID)
		}
	}
	return ids, err
}
