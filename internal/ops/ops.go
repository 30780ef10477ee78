// Package ops opens a ledger for baton's operations. The command line, MCP, hooks, the pages,
// the server and the public Go API all call those.
//
// The operations are functions that take the ledger, in the packages below this one: one package
// for each feature. They are built on [txn], which is the place to start reading. Each operation is
// atomic, and a write is durable when it returns. Any number of goroutines and processes may use
// one ledger at once.
//
// The JSON form of their results is what commands and routes print, so a member that a
// release has had must stay. The Go names are free to change.
package ops

import (
	"context"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/carry"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
)

// The classes of error that callers may want to tell apart, with [errors.Is].
var (
	// ErrInvalid marks input that no ledger would accept.
	ErrInvalid = ledger.ErrInvalid
	// ErrRefused marks a well-formed request that the rules forbid.
	ErrRefused = ledger.ErrRefused
	// ErrNotFound marks an id or a name that matches nothing, or several things.
	ErrNotFound = ledger.ErrNotFound

	// ErrRunning is the [ErrRefused] for an effect that is being carried out now.
	ErrRunning = ledger.ErrRunning
	// ErrInDoubt is the [ErrRefused] for an effect that was begun, and has no outcome.
	// One that is running on another machine is in doubt too.
	ErrInDoubt = ledger.ErrInDoubt
)

// Open returns the ledger for a working directory. It starts no ledger: the first write
// does. But one that was begun there before git init is carried over.
func Open(ctx context.Context, opts txn.Options) (*txn.Ledger, error) {
	l, err := txn.Open(ctx, opts, spooledChanges)
	if err != nil {
		return nil, err
	}
	l = carry.Over(ctx, l)
	l.NoticeMove(ctx)
	return l, nil
}

// spooledChanges lists the writes that can wait in the spool. A kind that a release has had must stay.
func spooledChanges() []txn.Change {
	return []txn.Change{
		new(entries.AddChange), new(entries.JudgeChange), new(entries.StartChange), new(entries.FinishChange),
		new(transfer.EntriesChange), new(transfer.EnvelopeChange), new(transfer.BridgeChange),
		new(evidence.RecordChange),
		new(effects.SettleChange),
	}
}
