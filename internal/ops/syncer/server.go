package syncer

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/exchange/upstream"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// An exchange is a sync with a server. Any number can run at once, since each page is
// merged in one transaction with the cursor that follows it.
type exchange struct {
	*txn.Ledger
	Synced
	Server       upstream.Server
	newReviewers bool
}

// A serverState is what the server had at the cursor. It is learnt only by pulling.
type serverState struct {
	Cursor string               `json:"cursor"`
	Logs   map[string]serverLog `json:"logs"`
}

type serverLog struct {
	Events int           `json:"events"`
	Tips   []ledger.Hash `json:"tips"`
}

func newExchange(l *txn.Ledger, server upstream.Server) *exchange {
	return &exchange{Ledger: l, Server: server, Synced: Synced{Remote: server.URL, SetAside: []SetAside{}}}
}

// key is never that of a git remote, whose address could be the same.
func (x *exchange) key() ledger.Hash { return ledger.Sum([]byte("server " + x.Server.URL)) }

func (x *exchange) state(tx *txn.Tx) (s serverState, err error) {
	s.Logs = map[string]serverLog{}
	err = tx.Store.Remote(x.key(), &s)
	return s, err
}

func (x *exchange) Pull(ctx context.Context) error {
	for more := true; more; {
		var from serverState
		err := x.Read(ctx, func(tx *txn.Tx) (err error) {
			from, err = x.state(tx)
			return err
		})
		if err != nil {
			return err
		}
		page, err := x.Server.Pull(ctx, from.Cursor)
		switch {
		case errors.Is(err, upstream.ErrDiverged) && from.Cursor != "":
			x.Notify("the server has lost events, as after a restore; this clone will send those that it has")
			err = x.Write(ctx, func(tx *txn.Tx) error { return tx.Store.SetRemote(x.key(), serverState{}) })
		case err != nil || len(page.Events) == 0:
			return err
		default:
			err = x.Write(ctx, func(tx *txn.Tx) error {
				now, err := x.state(tx)
				if err != nil || now.Cursor != from.Cursor { // another sync was first
					return err
				}
				more = page.More
				return x.take(tx, now, page)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take merges a page whole or not at all. A sound server has checked it, and the cursor must
// not pass over an event.
func (x *exchange) take(tx *txn.Tx, state serverState, page snapshot.Pull) error {
	parts, err := page.Parts()
	if err != nil {
		return err
	}
	if err := x.check(tx, parts); err != nil {
		return err
	}
	var news snapshot.Log
	for _, part := range parts {
		log := state.Logs[part.ID]
		for _, line := range part.Lines {
			log.Events, log.Tips = log.Events+1, append(slices.DeleteFunc(log.Tips, func(h ledger.Hash) bool { return h == line.Prev }), line.Hash)
			known, err := tx.Store.HasEvent(line.Hash)
			if err != nil {
				return err
			}
			if !known {
				news.Lines = append(news.Lines, line)
			}
		}
		if state.Logs[part.ID] = log; len(part.Heads) > 0 {
			if err := tx.Store.SetHeads(part.ID, part.Heads); err != nil {
				return err
			}
		}
	}
	if err := takeNews(tx, news); err != nil {
		return err
	}
	x.Received, state.Cursor = x.Received+len(news.Lines), page.Cursor
	return tx.Store.SetRemote(x.key(), state)
}

func (x *exchange) check(tx *txn.Tx, parts []snapshot.Log) error {
	aside, err := tx.Store.Admit(parts, x.newReviewers)
	for i := 0; i < len(parts) && err == nil; i++ {
		var fault error
		switch fault, err = tx.Store.VerifyPart(parts[i]); {
		case errors.Is(aside[parts[i].ID], snapshot.ErrOverturns):
			return ledger.Refusedf("the server's reviewers would replace those that are listed here; if your team means that, run it again with --new-reviewers")
		case fault != nil || aside[parts[i].ID] != nil:
			return fmt.Errorf("the server sent a bad part of the log %s: %w", parts[i].ID, errors.Join(fault, aside[parts[i].ID]))
		}
	}
	return err
}

// unsent returns the shared events that the server was not seen to have, in the order of the fold.
func (x *exchange) unsent(tx *txn.Tx) (lines []snapshot.Line, heads []ledger.SignedHead, _ error) {
	state, err := x.state(tx)
	if err != nil {
		return nil, nil, err
	}
	logs, err := tx.Store.SharedLogs()
	if err != nil {
		return nil, nil, err
	}
	for id, events := range logs {
		if events == state.Logs[id].Events {
			continue
		}
		log, err := tx.Store.SharedLog(id)
		if err != nil {
			return nil, nil, err
		}
		lines, heads = append(lines, log.After(state.Logs[id].Tips)...), append(heads, log.Heads...)
	}
	slices.SortFunc(lines, func(a, b snapshot.Line) int { return ledger.Compare(a.Event, b.Event) })
	return lines, heads, nil
}

func (x *exchange) push(ctx context.Context) error {
	var lines []snapshot.Line
	var heads []ledger.SignedHead
	err := x.Read(ctx, func(tx *txn.Tx) (err error) {
		lines, heads, err = x.unsent(tx)
		return err
	})
	if err != nil {
		return err
	}
	if err := x.send(ctx, lines, heads, nil); err != nil || len(lines) == 0 {
		return err
	}
	return x.Pull(ctx) // to learn that the server has them
}

// batches splits lines so that each part is within a request's limit, however its text is escaped.
func batches(lines []snapshot.Line) (parts [][]snapshot.Line) {
	const mostLines, mostBytes = 200, 12 << 20
	size := 0
	for _, line := range lines {
		own := 0
		for _, body := range line.Bodies {
			own += len(body)
		}
		if size += own; len(parts) == 0 || len(parts[len(parts)-1]) == mostLines || size > mostBytes {
			parts, size = append(parts, nil), own
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], line)
	}
	return parts
}

// send puts claim, if there is one, on the last batch.
func (x *exchange) send(ctx context.Context, lines []snapshot.Line, heads []ledger.SignedHead, claim *snapshot.Claim) error {
	key, err := signer.Own(x.StoreDir)
	if err != nil {
		return store.Explain(x.StoreDir, err)
	}
	done := 0
	for _, batch := range batches(lines) {
		var signed []ledger.SignedHead
		for _, part := range snapshot.Split(batch, heads) {
			signed = append(signed, signTips(ctx, key, part)...)
		}
		push := snapshot.Push{Batch: snapshot.BatchOf(batch, signed)}
		if done += len(batch); done == len(lines) {
			push.Claim = claim
		}
		pushed, err := x.Server.Push(ctx, push)
		if err != nil {
			return err
		}
		x.Sent += pushed.Added
		for _, r := range pushed.SetAside {
			if !slices.ContainsFunc(x.SetAside, func(s SetAside) bool { return s.Log == r.Log }) {
				x.SetAside = append(x.SetAside, SetAside{Log: r.Log, Reason: r.Reason, Fix: "the server did not take it; it stays in this clone"})
			}
		}
		if x.Opts.Progress != nil {
			x.Opts.Progress(int64(done), int64(len(lines)))
		}
	}
	return nil
}
