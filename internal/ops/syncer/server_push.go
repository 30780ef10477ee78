package syncer

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// push sends the shared events that the server lacks.
func (x *ServerSync) push(ctx context.Context) error {
	var lines []snapshot.Line
	var heads []ledger.SignedHead
	err := x.Read(ctx, func(tx *txn.Tx) (err error) {
		lines, heads, err = x.unsent(tx)
		return err
	})
	if err != nil {
		return err
	}
	if err := x.send(ctx, lines, heads, nil); err != nil {
		return err
	}
	if len(lines) == 0 {
		return nil
	}
	return x.pull(ctx) // to learn that the server has them
}

// unsent returns the shared events that the server was not seen to have, in the order of the fold.
func (x *ServerSync) unsent(tx *txn.Tx) (lines []snapshot.Line, heads []ledger.SignedHead, _ error) {
	state, err := x.state(tx)
	if err != nil {
		return nil, nil, err
	}
	lines, err = state.missingTexts(tx)
	if err != nil {
		return nil, nil, err
	}
	logs, err := tx.Store.SharedLogs()
	if err != nil {
		return nil, nil, err
	}
	withheld, err := withheldEntries(tx)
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
		lines = append(lines, log.Without(withheld).After(state.Logs[id].Tips)...)
		heads = append(heads, log.Heads...)
	}
	slices.SortFunc(lines, func(a, b snapshot.Line) int { return ledger.Compare(a.Event, b.Event) })
	return lines, heads, refuseSecrets(tx, lines)
}

// send sends lines in batches, and puts claim, if there is one, on the last.
func (x *ServerSync) send(
	ctx context.Context, lines []snapshot.Line, heads []ledger.SignedHead, claim *snapshot.Claim,
) error {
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
		done += len(batch)
		if done == len(lines) {
			push.Claim = claim
		}
		pushed, err := x.Server.Push(ctx, push)
		if err != nil {
			return err
		}
		x.count(pushed)
		if x.Opts.Progress != nil {
			x.Opts.Progress(int64(done), int64(len(lines)))
		}
	}
	return nil
}

// count adds the server's answer to the result, which lists each log that is set aside once.
func (x *ServerSync) count(pushed snapshot.Pushed) {
	const fix = "the server did not take it; it stays in this clone"
	x.Sent += pushed.Added
	for _, r := range pushed.SetAside {
		if !slices.ContainsFunc(x.SetAside, func(s SetAside) bool { return s.Log == r.Log }) {
			x.SetAside = append(x.SetAside, SetAside{Log: r.Log, Reason: r.Reason, Fix: fix})
		}
	}
}

// batches splits lines so that each part is within a request's limit, however its text is escaped.
func batches(lines []snapshot.Line) [][]snapshot.Line {
	const maxLines, maxBytes = 200, 12 << 20
	var parts [][]snapshot.Line
	size := 0 // of the last part
	for _, line := range lines {
		lineSize := 0
		for _, body := range line.Bodies {
			lineSize += len(body)
		}
		if len(parts) == 0 || len(parts[len(parts)-1]) == maxLines || size+lineSize > maxBytes {
			parts = append(parts, nil)
			size = 0
		}
		last := len(parts) - 1
		parts[last] = append(parts[last], line)
		size += lineSize
	}
	return parts
}
