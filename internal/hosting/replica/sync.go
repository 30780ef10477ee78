package replica

import (
	"context"
	"errors"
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
func (r *Replica) Pull(ctx context.Context, p hub.Project, cursor string) (snapshot.Pull, error) {
	at, err := parseCursor(cursor)
	if err != nil {
		return snapshot.Pull{}, err
	}
	state, err := r.ready(ctx, p)
	if err != nil {
		return snapshot.Pull{}, err
	}
	if at.missed(state.Late) {
		return snapshot.Pull{}, hub.ErrDiverged
	}
	page, err := r.pageAfter(ctx, p, at, perPull)
	if err != nil || len(page.Events) == 0 {
		return snapshot.Pull{Cursor: cursor}, err
	}
	heads, err := r.hub.Heads(ctx, p)
	if err != nil {
		return snapshot.Pull{}, err
	}
	return snapshot.Pull{
		Batch:  batchOf(page, heads),
		Cursor: placeAfter(page, state.Late).cursor(),
		More:   page.Full,
	}, nil
}

// batchOf returns a page as it is sent, with those of the heads that are among its events.
func batchOf(page hub.Page, heads []ledger.SignedHead) snapshot.Batch {
	bodies := map[ledger.Hash][]byte{}
	for _, body := range page.Bodies {
		bodies[ledger.Sum(body)] = body
	}
	sent := map[ledger.Hash]bool{}
	lines := make([]snapshot.Line, len(page.Events))
	for i, e := range page.Events {
		sent[e.Hash] = true
		lines[i].Event = e
		for _, hash := range ledger.BodiesOf([]ledger.Event{e}) {
			if body := bodies[hash]; body != nil {
				lines[i].Bodies = append(lines[i].Bodies, body)
			}
		}
	}
	heads = slices.DeleteFunc(heads, func(h ledger.SignedHead) bool { return !sent[h.Hash] })
	return snapshot.BatchOf(lines, heads)
}

// Push stores the sound parts of a clone's batch, and names the others. The fold decides whose
// word an event counts as, so the sender's role plays no part. sender is as for [hub.Tx.SetSender].
func (t *Turn) Push(ctx context.Context, push snapshot.Push, sender string) (snapshot.Pushed, error) {
	var pushed snapshot.Pushed
	parts, err := push.Parts()
	if err != nil {
		return pushed, ledger.Invalidf("%v", err)
	}
	before := t.Hub.End()
	var accepted snapshot.Log
	var late []ledger.Hash
	err = t.Transact(ctx, func(tx *store.Tx) error {
		faults, err := t.faults(tx, parts)
		if err != nil {
			return err
		}
		for _, part := range parts {
			if fault := faults[part.ID]; fault != nil {
				pushed.SetAside = append(pushed.SetAside, snapshot.Refusal{Log: part.ID, Reason: fault.Error()})
				continue
			}
			accepted.Lines = append(accepted.Lines, part.Lines...)
			accepted.Heads = append(accepted.Heads, part.Heads...)
		}
		// In this order, a page never has an event before one that its writer had seen.
		slices.SortFunc(accepted.Lines, func(a, b snapshot.Line) int { return ledger.Compare(a.Event, b.Event) })
		late, err = lateBodies(tx, accepted.Lines)
		if err != nil {
			return err
		}
		if err := t.noteSender(tx, accepted.Lines, sender); err != nil {
			return err
		}
		if err := tx.Merge(accepted.Events(), accepted.Bodies()...); err != nil {
			return err
		}
		return checkClaim(tx, push.Claim)
	})
	if err != nil {
		return pushed, err
	}
	pushed.Added = int(t.Hub.End().Seq - before.Seq)
	if err := t.supply(late); err != nil {
		return pushed, err
	}
	return pushed, t.Hub.Append(hub.Batch{Heads: accepted.Heads})
}

// noteSender records who brought each log's first new event among lines, which are in order.
func (t *Turn) noteSender(tx *store.Tx, lines []snapshot.Line, sender string) error {
	noted := map[string]bool{}
	for _, line := range lines {
		if noted[line.Log] {
			continue
		}
		known, err := tx.HasEvent(line.Hash)
		if err != nil {
			return err
		}
		if known {
			continue
		}
		noted[line.Log] = true
		if err := t.Hub.SetSender(line.Position, sender); err != nil {
			return err
		}
	}
	return nil
}

// lateBodies returns the hashes of the bodies that come with events which the project has already.
func lateBodies(tx *store.Tx, lines []snapshot.Line) (late []ledger.Hash, _ error) {
	for _, line := range lines {
		known, err := tx.HasEvent(line.Hash)
		if err != nil {
			return nil, err
		}
		if !known {
			continue
		}
		for _, body := range line.Bodies {
			late = append(late, ledger.Sum(body))
		}
	}
	return late, nil
}

// supply gives the hub those of some bodies that the cache has taken, which leaves out all that are redacted.
func (t *Turn) supply(hashes []ledger.Hash) error {
	if len(hashes) == 0 {
		return nil
	}
	for _, hash := range hashes {
		body, err := t.cache.StoredBody(hash)
		if err != nil {
			return err
		}
		if body == nil {
			continue
		}
		if err := t.Hub.Supply(body); err != nil {
			return err
		}
	}
	return t.keepPlace()
}

// checkClaim returns [ErrStale] if a claim, which may be nil, is not all that the project knows of its key.
func checkClaim(tx *store.Tx, claim *snapshot.Claim) error {
	if claim == nil {
		return nil
	}
	known, err := tx.Claim(claim.Key)
	if err != nil {
		return err
	}
	if known != *claim {
		return ErrStale
	}
	return nil
}

// faults returns why some of the parts cannot be taken, by log.
func (t *Turn) faults(tx *store.Tx, parts []snapshot.Log) (map[string]error, error) {
	roster, err := tx.Roster()
	if err != nil {
		return nil, err
	}
	faults := map[string]error{}
	var sound []snapshot.Log
	for _, part := range parts {
		fault, err := tx.VerifyPart(part)
		if err != nil {
			return nil, err
		}
		if fault == nil {
			fault = t.serverFault(part, roster)
		}
		if fault != nil {
			faults[part.ID] = fault
			continue
		}
		sound = append(sound, part)
	}
	rules, err := tx.Rules()
	if err != nil {
		return nil, err
	}
	refused, err := tx.Admit(sound, rules)
	maps.Copy(faults, refused)
	return faults, err
}

// serverFault returns why a server cannot take a part whose chain is sound, or nil if it can.
func (t *Turn) serverFault(part snapshot.Log, roster ledger.Roster) error {
	if err := part.VerifySigned(); err != nil {
		return err
	}
	hasNewerText := func(l snapshot.Line) bool { return l.Newer() && len(l.Bodies) > 0 }
	if slices.ContainsFunc(part.Lines, hasNewerText) {
		return errors.New("it has text of a newer format, which this server would lose; upgrade the server")
	}
	// A reviewer in a clone must not be able to unlist the server, and with it the admins.
	changesReviewers := func(l snapshot.Line) bool {
		return l.Op == ledger.OpReviewers &&
			l.Signer != t.replica.reviewer.Public() &&
			l.Signer.Verifies(roster.Statement(l.Event), l.Sig)
	}
	if slices.ContainsFunc(part.Lines, changesReviewers) {
		return errors.New("it changes the reviewers, which on a server only an admin does")
	}
	return nil
}
