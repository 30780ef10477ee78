package syncer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/exchange/upstream"
	"github.com/baton/baton/internal/ops/txn"
)

// A ServerSync is a sync with a server, in progress. Any number can run at once, since
// each page is merged in one transaction with the cursor that follows it.
type ServerSync struct {
	*txn.Ledger
	Synced
	Server       upstream.Server // the one that it is with
	newReviewers bool
}

// A serverState is what the server had at the cursor. It is learnt only by pulling.
type serverState struct {
	Cursor string               `json:"cursor"`
	Logs   map[string]serverLog `json:"logs"`
	// Bare has the entry of each body that the server lacks and this clone has.
	Bare map[ledger.Hash]ledger.Hash `json:"bare,omitempty"`
}

type serverLog struct {
	Events int           `json:"events"`
	Tips   []ledger.Hash `json:"tips"`
}

func newServerSync(l *txn.Ledger, server upstream.Server) *ServerSync {
	return &ServerSync{Ledger: l, Server: server, Synced: Synced{Remote: server.URL, SetAside: []SetAside{}}}
}

var errNoToken = ledger.Invalidf("a server needs a token; put the one that its admin gave you in BATON_TOKEN")

func syncServer(ctx context.Context, l *txn.Ledger, server upstream.Server, opts Options) (Synced, error) {
	x := newServerSync(l, server)
	x.newReviewers = opts.NewReviewers
	switch {
	case server.Token == "":
		return x.Synced, errNoToken
	case opts.Repair:
		return x.Synced, ledger.Invalidf("only the refs of a git remote can be repaired")
	}
	joins, auto, err := x.agree(ctx, opts)
	if err != nil {
		return x.Synced, err
	}
	if err := x.pull(ctx); err != nil {
		return x.Synced, cannotSync(server.URL, err)
	}
	if !joins {
		l.Notify("this clone has only pulled; " +
			"it joins the server, and claims effects there, once you sync without --pull")
		return x.Synced, nil
	}
	// The pull has shown that the address and the token are good.
	if err := x.join(auto); err != nil {
		return x.Synced, cannotSync(server.URL, err)
	}
	if opts.PullOnly {
		return x.Synced, nil
	}
	err = x.push(ctx)
	return x.Synced, cannotSync(server.URL, err)
}

// key is what the server's state is kept under. It is never that of a git remote, whose
// address could be the same.
func (x *ServerSync) key() ledger.Hash { return ledger.Sum([]byte("server " + x.Server.URL)) }

func (x *ServerSync) state(tx *txn.Tx) (serverState, error) {
	s := serverState{Logs: map[string]serverLog{}, Bare: map[ledger.Hash]ledger.Hash{}}
	err := tx.Store.Remote(x.key(), &s)
	return s, err
}

// pull merges all that the server has after the cursor.
func (x *ServerSync) pull(ctx context.Context) error {
	for {
		more, err := x.pullPage(ctx)
		if err != nil || !more {
			return err
		}
	}
}

// pullPage merges the next page, and reports whether to ask again.
func (x *ServerSync) pullPage(ctx context.Context) (more bool, _ error) {
	var from serverState
	err := x.Read(ctx, func(tx *txn.Tx) (err error) {
		from, err = x.state(tx)
		return err
	})
	if err != nil {
		return false, err
	}
	page, err := x.Server.Pull(ctx, from.Cursor)
	if errors.Is(err, upstream.ErrDiverged) && from.Cursor != "" {
		x.Notify("the server's history has changed, as after a restore; this clone will send what the server lacks")
		return true, x.Write(ctx, func(tx *txn.Tx) error { return tx.Store.SetRemote(x.key(), serverState{}) })
	}
	if err != nil || len(page.Events) == 0 {
		return false, err
	}
	err = x.Write(ctx, func(tx *txn.Tx) error {
		now, err := x.state(tx)
		if err != nil {
			return err
		}
		if now.Cursor != from.Cursor { // another sync was first, so go on from where that got to
			more = true
			return nil
		}
		more = page.More
		return x.mergePage(tx, now, page)
	})
	return more, err
}

// mergePage merges a page whole or not at all. Nothing is set aside: a sound server has
// checked it, and the cursor must not pass over an event.
func (x *ServerSync) mergePage(tx *txn.Tx, state serverState, page snapshot.Pull) error {
	parts, err := page.Parts()
	if err != nil {
		return err
	}
	if err := x.check(tx, parts); err != nil {
		return err
	}
	var arrived snapshot.Log
	for _, part := range parts {
		log := state.Logs[part.ID]
		for _, line := range part.Lines {
			log.Events++
			log.Tips = slices.DeleteFunc(log.Tips, func(h ledger.Hash) bool { return h == line.Prev })
			log.Tips = append(log.Tips, line.Hash)
			known, err := tx.Store.HasEvent(line.Hash)
			if err != nil {
				return err
			}
			brings, err := state.compareTexts(tx, line)
			if err != nil {
				return err
			}
			if !known || brings {
				arrived.Lines = append(arrived.Lines, line)
			}
		}
		state.Logs[part.ID] = log
		if len(part.Heads) > 0 {
			if err := tx.Store.SetHeads(part.ID, part.Heads); err != nil {
				return err
			}
		}
	}
	if err := mergeArrived(tx, arrived); err != nil {
		return err
	}
	x.Received += len(arrived.Lines)
	state.Cursor = page.Cursor
	return tx.Store.SetRemote(x.key(), state)
}

// check fails if any part of a page is damaged, or cannot be merged here.
func (x *ServerSync) check(tx *txn.Tx, parts []snapshot.Log) error {
	listings, err := tx.Store.Rules()
	if err != nil {
		return err
	}
	if x.newReviewers {
		listings = nil
	}
	rejected, err := tx.Store.Admit(parts, listings)
	if err != nil {
		return err
	}
	for _, part := range parts {
		if errors.Is(rejected[part.ID], snapshot.ErrOverturns) {
			return ledger.Refusedf("the server's reviewers would replace those that are listed here; " +
				"if your team means that, run it again with --new-reviewers")
		}
		fault, err := tx.Store.VerifyPart(part)
		if bad := errors.Join(fault, rejected[part.ID]); bad != nil {
			return fmt.Errorf("the server sent a bad part of the log %s: %w", part.ID, bad)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
