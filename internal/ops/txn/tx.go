package txn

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

// An Tx is one operation in progress, within its transaction.
type Tx struct {
	*Ledger
	Ctx   context.Context
	Store *store.Tx
	Now   time.Time

	Notes         []string // for Notify, once the transaction has held
	Loaded        map[string]*Session
	named         map[string]ledger.Record // tasks, by name
	callerPreview *agent.Glimpse           // of the caller's transcript, once it is looked for
	OwnTask       *ledger.Record           // the caller's task, once it is known; zero if it has none

	Survey *Survey
	Proofs map[ledger.Hash]ledger.Proof

	RequestID string // the id of the spooled request that this carries out, if it does
	nonces    int

	clockChecked bool
}

func (l *Ledger) newOp(ctx context.Context, tx *store.Tx, now time.Time) *Tx {
	return &Tx{
		Ledger: l, Ctx: ctx, Store: tx, Now: now, Survey: l.NewSurvey(ctx),
		Loaded: map[string]*Session{}, named: map[string]ledger.Record{}, Proofs: map[ledger.Hash]ledger.Proof{},
	}
}

// A Transaction is a way to call fn on the ledger.
type Transaction func(ctx context.Context, fn func(*Tx) error) error

func (l *Ledger) Transact(ctx context.Context, in func(context.Context, string, func(*store.Tx) error) error, fn func(*Tx) error) error {
	var tx *Tx
	err := in(ctx, l.StoreDir, func(stored *store.Tx) error {
		tx = l.newOp(ctx, stored, time.Now())
		return fn(tx)
	})
	for i := 0; err == nil && i < len(tx.Notes); i++ {
		l.Notify("%s", tx.Notes[i])
	}
	return err
}

func (l *Ledger) Read(ctx context.Context, fn func(*Tx) error) error {
	if l.Host != nil {
		return l.Transact(ctx, l.readHosted, fn)
	}
	if waiting := l.drain(ctx); len(waiting) > 0 {
		return l.TryOnCopy(ctx, waiting, fn)
	}
	if l.held != nil {
		return l.Transact(ctx, func(ctx context.Context, _ string, fn func(*store.Tx) error) error { return l.held.Read(ctx, fn) }, fn)
	}
	return l.Transact(ctx, store.Read, fn)
}

// writeUnsynced is write for the trail alone, which a hook need not wait for the disk to have.
func (l *Ledger) writeUnsynced(ctx context.Context, fn func(*Tx) error) error {
	if l.held == nil || !store.Exists(l.StoreDir) {
		return l.Write(ctx, fn)
	}
	return l.Transact(ctx, func(ctx context.Context, _ string, fn func(*store.Tx) error) error { return l.held.Jot(ctx, fn) }, fn)
}

func (l *Ledger) Write(ctx context.Context, fn func(*Tx) error) error {
	if l.Host != nil {
		return l.Transact(ctx, l.writeHosted, fn)
	}
	first := !store.Exists(l.StoreDir)
	l.drain(ctx)
	err := l.Transact(ctx, store.Write, fn)
	if first && err == nil {
		_, _ = signer.Own(l.StoreDir) // now, since a sandbox could not; whoever needs it tries again
	}
	return err
}

// WriteExisting is write for an operation on existing entries. With no ledger it can
// only fail, and must not leave an empty one behind.
func (l *Ledger) WriteExisting(ctx context.Context, fn func(*Tx) error) error {
	if l.Host != nil {
		return l.Transact(ctx, l.writeHosted, fn)
	}
	if len(l.drain(ctx)) == 0 && !store.Exists(l.StoreDir) {
		return l.Transact(ctx, store.Rehearse, fn)
	}
	return l.Transact(ctx, store.Write, fn)
}

func (tx *Tx) Note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(tx.Notes, note) {
		tx.Notes = append(tx.Notes, note)
	}
}

// Nonce returns a new one. Those of a spooled request are the same each time it
// is carried out, so the ids that its sender was told come true.
func (tx *Tx) Nonce() string {
	if tx.nonces++; tx.RequestID != "" {
		return ledger.Derive(tx.RequestID, strconv.Itoa(tx.nonces))
	}
	return store.Nonce()
}

// Append stamps planned events with who, when and where, and stores them.
func (tx *Tx) Append(events []ledger.Event, task ledger.Hash, bodies ...[]byte) error {
	if len(events) == 0 {
		return nil
	}
	if err := tx.checkShared(events); err != nil {
		return err
	}
	if err := tx.checkClock(); err != nil {
		return err
	}
	actor := tx.Actor
	actor.Model = Identifier(tx.CallerPreview().Model)
	for i := range events {
		events[i].Time, events[i].Actor, events[i].Task, events[i].Commit = tx.Now, actor, task, tx.Tree.Commit
	}
	clear(tx.Proofs)
	sign, err := tx.signAsReviewer(events)
	if err != nil {
		return err
	}
	return tx.Store.AppendSigned(events, sign, bodies...)
}

// AppendWhy is append for events whose first has a reason, which may be empty.
func (tx *Tx) AppendWhy(events []ledger.Event, why string) error {
	return tx.AppendReason(events, ledger.Reason{Text: why})
}

func (tx *Tx) AppendReason(events []ledger.Event, why ledger.Reason) error {
	if len(events) == 0 {
		return nil
	}
	given := why != ledger.Reason{}
	why.Entry = events[0].Entry
	reason := why.Body()
	if given {
		events[0].Reason = ledger.Sum(reason)
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	return tx.Append(events, task.ID, reason)
}
