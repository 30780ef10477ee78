package ops

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
)

// An op is one operation in progress, within its transaction.
type op struct {
	*Ledger
	ctx context.Context
	tx  *store.Tx
	now time.Time

	notes    []string // for Notify, once the transaction has held
	sessions map[string]*session
	named    map[string]ledger.Record // tasks, by name
	glimpse  *agent.Glimpse           // of the caller's transcript, once it is looked for
	own      *ledger.Record           // the caller's task, once it is known; zero if it has none

	files  *survey
	proofs map[ledger.Hash]ledger.Proof

	request string // the id of the spooled request that this carries out, if it does
	nonces  int

	clockChecked bool
}

func (l *Ledger) newOp(ctx context.Context, tx *store.Tx, now time.Time) *op {
	return &op{
		Ledger: l, ctx: ctx, tx: tx, now: now, files: l.survey(ctx),
		sessions: map[string]*session{}, named: map[string]ledger.Record{}, proofs: map[ledger.Hash]ledger.Proof{},
	}
}

// A transaction is a way to call fn on the ledger.
type transaction func(ctx context.Context, fn func(*op) error) error

func (l *Ledger) transact(ctx context.Context, in func(context.Context, string, func(*store.Tx) error) error, fn func(*op) error) error {
	var o *op
	err := in(ctx, l.dir, func(tx *store.Tx) error {
		o = l.newOp(ctx, tx, time.Now())
		return fn(o)
	})
	for i := 0; err == nil && i < len(o.notes); i++ {
		l.notify("%s", o.notes[i])
	}
	return err
}

func (l *Ledger) read(ctx context.Context, fn func(*op) error) error {
	if l.host != nil {
		return l.transact(ctx, l.readHosted, fn)
	}
	if waiting := l.drain(ctx); len(waiting) > 0 {
		return l.preview(ctx, waiting, fn)
	}
	if l.held != nil {
		return l.transact(ctx, func(ctx context.Context, _ string, fn func(*store.Tx) error) error { return l.held.Read(ctx, fn) }, fn)
	}
	return l.transact(ctx, store.Read, fn)
}

// jot is write for the trail alone, which a hook need not wait for the disk to have.
func (l *Ledger) jot(ctx context.Context, fn func(*op) error) error {
	if l.held == nil || !store.Exists(l.dir) {
		return l.write(ctx, fn)
	}
	return l.transact(ctx, func(ctx context.Context, _ string, fn func(*store.Tx) error) error { return l.held.Jot(ctx, fn) }, fn)
}

func (l *Ledger) write(ctx context.Context, fn func(*op) error) error {
	if l.host != nil {
		return l.transact(ctx, l.writeHosted, fn)
	}
	first := !store.Exists(l.dir)
	l.drain(ctx)
	err := l.transact(ctx, store.Write, fn)
	if first && err == nil {
		_, _ = signer.Own(l.dir) // now, since a sandbox could not; whoever needs it tries again
	}
	return err
}

// amend is write for an operation on existing entries. With no ledger it can
// only fail, and must not leave an empty one behind.
func (l *Ledger) amend(ctx context.Context, fn func(*op) error) error {
	if l.host != nil {
		return l.transact(ctx, l.writeHosted, fn)
	}
	if len(l.drain(ctx)) == 0 && !store.Exists(l.dir) {
		return l.transact(ctx, store.Rehearse, fn)
	}
	return l.transact(ctx, store.Write, fn)
}

func (o *op) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(o.notes, note) {
		o.notes = append(o.notes, note)
	}
}

// nonce returns a new one. Those of a spooled request are the same each time it
// is carried out, so the ids that its sender was told come true.
func (o *op) nonce() string {
	if o.nonces++; o.request != "" {
		return ledger.Derive(o.request, strconv.Itoa(o.nonces))
	}
	return store.Nonce()
}

// append stamps planned events with who, when and where, and stores them.
func (o *op) append(events []ledger.Event, task ledger.Hash, bodies ...[]byte) error {
	if len(events) == 0 {
		return nil
	}
	if err := o.checkShared(events); err != nil {
		return err
	}
	if err := o.checkClock(); err != nil {
		return err
	}
	actor := o.actor
	actor.Model = identifier(o.callerGlimpse().Model)
	for i := range events {
		events[i].Time, events[i].Actor, events[i].Task, events[i].Commit = o.now, actor, task, o.tree.Commit
	}
	clear(o.proofs)
	sign, err := o.vouch(events)
	if err != nil {
		return err
	}
	return o.tx.AppendSigned(events, sign, bodies...)
}

// appendWhy is append for events whose first has a reason, which may be empty.
func (o *op) appendWhy(events []ledger.Event, why string) error {
	return o.appendReason(events, ledger.Reason{Text: why})
}

func (o *op) appendReason(events []ledger.Event, why ledger.Reason) error {
	if len(events) == 0 {
		return nil
	}
	given := why != ledger.Reason{}
	why.Entry = events[0].Entry
	reason := why.Body()
	if given {
		events[0].Reason = ledger.Sum(reason)
	}
	task, err := o.currentTask()
	if err != nil {
		return err
	}
	return o.append(events, task.ID, reason)
}
