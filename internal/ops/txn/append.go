package txn

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn/trust"
)

// Append stores planned events, with the bodies that they refer to. It stamps each event, in
// place, with the caller, the time, the commit and the task, which may be empty. It signs those
// that need a signature.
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
		e := &events[i]
		e.Time = tx.Now
		e.Actor = actor
		e.Task = task
		e.Commit = tx.Tree.Commit
	}
	clear(tx.Proofs)
	writer := trust.Writer{
		Ctx:         tx.Ctx,
		Store:       tx.Store,
		Person:      tx.Actor.Person,
		ReviewerKey: tx.ReviewerKey,
		Note:        tx.Note,
		Keep:        func(keeps []ledger.Event) error { return tx.Append(keeps, "") },
	}
	return writer.Append(events, bodies)
}

// AppendWhy is [Tx.AppendReason] for a reason that is only text.
func (tx *Tx) AppendWhy(events []ledger.Event, why string) error {
	return tx.AppendReason(events, ledger.Reason{Text: why})
}

// AppendReason appends events under the caller's task. The first of them gets the reason,
// unless that is zero.
func (tx *Tx) AppendReason(events []ledger.Event, why ledger.Reason) error {
	if len(events) == 0 {
		return nil
	}
	mask, err := tx.Mask()
	if err != nil {
		return err
	}
	why = why.Masked(mask)
	given := why != ledger.Reason{}
	why.Entry = events[0].Entry
	known := tx.Secrets.Known()
	why.Whole = why.Whole && !known.Holds(why.Value)
	why.Text, why.Value = known.Mask(why.Text), known.MaskData(why.Value)
	body := why.Body()
	if given {
		events[0].Reason = ledger.Sum(body)
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	return tx.Append(events, task.ID, body)
}
