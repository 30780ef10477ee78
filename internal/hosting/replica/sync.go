package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/store"
)

// ErrStale says that a push's claim was made without all that the project knows of its key.
var ErrStale = errors.New("the claim is stale")

// perPull keeps a page of the largest bodies within what a clone reads.
const perPull = 200

// Pull returns the page of a project's events after a cursor, which is "" at the start.
func (r *Replica) Pull(ctx context.Context, p hub.Project, cursor string) (pull snapshot.Pull, _ error) {
	var (
		seq   int64
		chain ledger.Hash
	)
	if _, err := fmt.Sscanf(cursor, "%d-%s", &seq, &chain); cursor != "" && (err != nil || seq < 1 || !chain.Valid()) {
		return pull, ledger.Invalidf("after is not the cursor of an earlier page; start again without it")
	}
	after, err := r.hub.After(ctx, p, seq, chain)
	if err != nil {
		return pull, err
	}
	page, err := r.hub.Since(ctx, p, after, perPull)
	if pull.Cursor = cursor; err != nil || len(page.Events) == 0 {
		return pull, err
	}
	heads, err := r.hub.Heads(ctx, p)
	bodies, sent := map[ledger.Hash][]byte{}, map[ledger.Hash]bool{}
	for _, body := range page.Bodies {
		bodies[ledger.Sum(body)] = body
	}
	lines := make([]snapshot.Line, len(page.Events))
	for i, e := range page.Events {
		lines[i].Event, sent[e.Hash] = e, true
		for _, hash := range ledger.BodiesOf(page.Events[i : i+1]) {
			if body := bodies[hash]; body != nil {
				lines[i].Bodies = append(lines[i].Bodies, body)
			}
		}
	}
	heads = slices.DeleteFunc(heads, func(h ledger.SignedHead) bool { return !sent[h.Hash] })
	return snapshot.Pull{Batch: snapshot.BatchOf(lines, heads), Cursor: fmt.Sprintf("%d-%s", page.End.Seq, hub.Extend(chain, page.Events...)), More: page.Full}, err
}

// Push stores the sound parts of a clone's batch, and names the others. Whose word an event
// counts as is for the fold to say, so the sender's role plays no part.
func (t *Turn) Push(ctx context.Context, push snapshot.Push) (pushed snapshot.Pushed, _ error) {
	parts, err := push.Parts()
	if err != nil {
		return pushed, ledger.Invalidf("%v", err)
	}
	before := t.Hub.End()
	var heads []ledger.SignedHead
	err = t.Transact(ctx, func(tx *store.Tx) error {
		aside, err := t.faults(tx, parts)
		if err != nil {
			return err
		}
		var all snapshot.Log
		for _, part := range parts {
			if why := aside[part.ID]; why != nil {
				pushed.SetAside = append(pushed.SetAside, snapshot.Refusal{Log: part.ID, Reason: why.Error()})
			} else {
				all.Lines, heads = append(all.Lines, part.Lines...), append(heads, part.Heads...)
			}
		}
		// In this order, a page never has an event before one that its writer had seen.
		slices.SortFunc(all.Lines, func(a, b snapshot.Line) int { return ledger.Compare(a.Event, b.Event) })
		if err := tx.Merge(all.Events(), all.Bodies()...); err != nil || push.Claim == nil {
			return err
		}
		if known, err := tx.Claim(push.Claim.Key); err != nil || known == *push.Claim {
			return err
		}
		return ErrStale
	})
	if err != nil {
		return pushed, err
	}
	pushed.Added = int(t.Hub.End().Seq - before.Seq)
	return pushed, t.Hub.Append(hub.Batch{Heads: heads})
}

// faults returns why some of the parts cannot be taken, by log.
func (t *Turn) faults(tx *store.Tx, parts []snapshot.Log) (map[string]error, error) {
	roster, err := tx.Roster()
	if err != nil {
		return nil, err
	}
	// A reviewer in a clone must not be able to unlist the server, and with it the admins.
	relists := func(l snapshot.Line) bool {
		return l.Op == ledger.OpReviewers && l.Signer != t.replica.reviewer.Public() && l.Signer.Verifies(roster.Statement(l.Event), l.Sig)
	}
	aside := map[string]error{}
	var sound []snapshot.Log
	for _, part := range parts {
		fault, err := tx.VerifyPart(part)
		switch fault = cmp.Or(fault, part.VerifySigned()); {
		case err != nil:
			return nil, err
		case fault != nil:
			aside[part.ID] = fault
		case slices.ContainsFunc(part.Lines, func(l snapshot.Line) bool { return l.Newer() && len(l.Bodies) > 0 }):
			aside[part.ID] = errors.New("it has text of a newer format, which this server would lose; upgrade the server")
		case slices.ContainsFunc(part.Lines, relists):
			aside[part.ID] = errors.New("it changes the reviewers, which on a server only an admin does")
		default:
			sound = append(sound, part)
		}
	}
	more, err := tx.Admit(sound, false)
	maps.Copy(aside, more)
	return aside, err
}
