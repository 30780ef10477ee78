package transfer

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

// This file makes entries out of an envelope's items.

func (in *envelopeImport) eachItem(step func(envelope.Item) error) error {
	for _, it := range in.items {
		if err := step(it); err != nil {
			return err
		}
	}
	return nil
}

// origin returns what the file says of where an item came from.
func (in *envelopeImport) origin(it envelope.Item) *ledger.Origin {
	actor := ledger.Actor{
		Person:  it.Actor.Person,
		Client:  txn.Identifier(it.Actor.Client),
		Model:   txn.Identifier(it.Actor.Model),
		Session: txn.Identifier(it.Actor.Session),
	}
	return &ledger.Origin{Signer: in.Signer, Authority: it.Authority, Actor: actor, Time: pastTime(in.Tx, it.Time)}
}

// take adds an item's entry, unless the ledger has it.
func (in *envelopeImport) take(it envelope.Item) error {
	e, err := it.Entry()
	if err != nil || e.Kind == ledger.Task {
		return err
	}
	old, known, err := in.find(e)
	switch {
	case err != nil:
		return err
	case known && old.Status != ledger.Redacted:
		in.local[it.ID] = old.ID
	case !known && !it.CanArrive(e.Kind):
		return nil
	case !known:
		in.local[it.ID] = it.ID
		in.fresh[it.ID] = true
		a := ledger.Addition{Entry: e, Private: it.Private || e.Kind == ledger.Receipt, Origin: in.origin(it)}
		if _, err := entries.AddResolved(in.Tx, a, in.task); err != nil {
			return err
		}
	}
	switch {
	case e.Kind == ledger.Receipt: // receipts are not counted
	case !known:
		in.result.Added++
	case it.Status.Live() && !old.Status.Live():
		in.result.Withdrawn++
	default:
		in.result.Unchanged++
	}
	return nil
}

// find returns the ledger's record of an entry. A delegate was given copies of the parent
// task's entries in the subtask's scope, and for one of those it returns the original.
func (in *envelopeImport) find(e ledger.Entry) (ledger.Record, bool, error) {
	r, known, err := in.Store.Record(e.ID())
	if err != nil || known || in.todo.ID == "" || e.Scope == ledger.Project {
		return r, known, err
	}
	e.Scope = in.todo.Scope
	return in.Store.Record(e.ID())
}

// link gives an entry the item's links, and an effect its outcome.
func (in *envelopeImport) link(it envelope.Item) error {
	r, known, err := in.Store.Record(in.local[it.ID])
	if err != nil || !known {
		return err
	}
	var a ledger.Addition
	a.Supersedes, err = in.records(it.Supersedes)
	if err != nil {
		return err
	}
	a.Because, err = in.records(it.Because)
	if err != nil {
		return err
	}
	a.Evidence, err = in.records(it.Evidence)
	if err != nil {
		return err
	}
	history, err := in.Store.History(r.ID)
	if err != nil {
		return err
	}
	if err := in.Append(ledger.PlanArrival(r, history, a, it.Outcome), in.task.ID); err != nil {
		return err
	}
	if r.Kind == ledger.Effect && it.Outcome == ledger.Done && in.fresh[r.ID] {
		return in.noteIfDoneTwice(r)
	}
	if r.Kind == ledger.Next && it.Status.Live() && r.Status == ledger.Superseded && len(r.ReplacedBy) == 0 {
		return in.restate(r)
	}
	return nil
}

// records returns the ledger's records of the items with some ids, where it has them.
func (in *envelopeImport) records(ids []ledger.Hash) ([]ledger.Record, error) {
	var records []ledger.Record
	for _, id := range ids {
		found, err := in.Store.Lookup(in.local[id])
		if err != nil {
			return nil, err
		}
		records = append(records, found...)
	}
	return records, nil
}

func (in *envelopeImport) noteIfDoneTwice(effect ledger.Record) error {
	attempts, err := in.Store.Attempts(effect.Key)
	if err != nil {
		return err
	}
	alsoDone := func(r ledger.Record) bool { return r.ID != effect.ID && r.Outcome == ledger.Done }
	if slices.ContainsFunc(attempts, alsoDone) {
		in.Note("the effect %q was done both here and there, so it has happened more than once", effect.Entry.Key)
	}
	return nil
}

// restate makes an earlier next step the latest again, if the sender went back to
// it knowing of the one that has displaced it here. A new bundle always does.
func (in *envelopeImport) restate(r ledger.Record) error {
	latest, err := in.Store.Replacements(r)
	if err != nil || len(latest) == 0 {
		return err
	}
	isBundle := len(in.Loose) > 0
	senderKnew := in.local[latest[0].ID] != ""
	if !isBundle && !senderKnew {
		return nil
	}
	in.result.Withdrawn-- // take counted it as withdrawn
	in.result.Added++
	_, err = entries.AddResolved(in.Tx, ledger.Addition{Entry: r.Entry, Restate: true}, in.task)
	return err
}

// withdraw closes what the sender had withdrawn. Only a person can reject an entry, and a
// file cannot speak for one, so a rejection too arrives as a close.
func (in *envelopeImport) withdraw(it envelope.Item) error {
	r, known, err := in.Store.Record(in.local[it.ID])
	if err != nil || !known {
		return err
	}
	if it.Status.Live() || !r.Status.Live() || !r.Kind.IsAuthored() {
		return nil
	}
	if it.Status == ledger.Superseded && !in.fresh[r.ID] { // the link from its successor decides
		return nil
	}
	why := string(it.Status) + " by the sender"
	switch {
	case it.Reason != "" && it.Status == ledger.Closed:
		why = it.Reason
	case it.Reason != "":
		why += ": " + it.Reason
	}
	_, err = closeOnce(in.Tx, r, why)
	return err
}
