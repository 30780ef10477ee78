package transfer

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
)

// This file takes in a delegate's envelope as the answer to the todo that waits for it.

// delegatedTodo returns the todo with the given id, if this ledger has one and the envelope
// answers it. The delegate may work in this very clone, and be the one who imports the
// request, which has no work of the delegate's in it and is no answer.
func (in *envelopeImport) delegatedTodo(id ledger.Hash) (ledger.Record, error) {
	todo, _, err := in.Store.Record(id)
	if err != nil {
		return ledger.Record{}, err
	}
	answers := slices.ContainsFunc(in.items, func(it envelope.Item) bool {
		return it.OfTask || it.ID == in.task.ID && it.Status == ledger.Closed
	})
	if todo.Kind != ledger.Todo || !answers {
		return ledger.Record{}, nil
	}
	return todo, nil
}

// answer gives the todo the delegate's results as evidence, and closes it if the
// delegate finished, or has results and nothing outstanding.
func (in *envelopeImport) answer(c envelope.Contents) error {
	work := in.delegatesWork()
	if err := evidence.Cite(in.Tx, in.todo.ID, work.results...); err != nil {
		return err
	}
	switch {
	case !in.todo.Status.Live():
		return nil
	case !c.Finished() && len(work.outstanding) > 0:
		in.Note("the todo %s stays open, since the delegate has not finished: %s is outstanding",
			in.todo.Ref, work.outstanding[0])
		return nil
	case !c.Finished() && !work.conclusive:
		in.Note("the todo %s stays open, since the delegate has neither finished nor recorded a result", in.todo.Ref)
		return nil
	case !work.verified:
		in.Note("no receipt backs the delegate's answer, so read it; if the work is not done, add the todo again")
	}
	if in.task.Status.Live() {
		if err := entries.ApplyVerdict(in.Tx, in.task.ID, "", ledger.OpClose); err != nil {
			return err
		}
	}
	why := "the delegate answered, in an envelope that " + txn.Identifier(in.Signer) + " signed"
	return entries.ApplyVerdict(in.Tx, in.todo.ID, why, ledger.OpClose)
}

// A delegatesWork is what a delegate's envelope says of the subtask.
type delegatesWork struct {
	results     []ledger.Hash // the entries that the delegate wrote, by their ids here
	conclusive  bool          // one of them is a finding, a check or an effect that is done
	verified    bool          // one of them has a receipt that holds
	outstanding []string      // what is left to do, in words
}

func (in *envelopeImport) delegatesWork() delegatesWork {
	var work delegatesWork
	for _, it := range in.items {
		if !it.Status.Live() {
			continue
		}
		e, _ := it.Entry() // take has checked it
		if isOutstanding(it, e.Kind) {
			what := fmt.Sprintf("the %s %q", e.Kind, text.Head(text.Line(e.Text), 60))
			work.outstanding = append(work.outstanding, what)
			continue
		}
		id := in.local[it.ID]
		if !it.OfTask || id == "" || e.Kind == ledger.Receipt || e.Kind == ledger.Task || e.Kind == ledger.Goal {
			continue
		}
		work.results = append(work.results, id)
		if e.Kind == ledger.Finding || e.Kind == ledger.Check || it.Outcome == ledger.Done {
			work.conclusive = true
		}
		if it.Standing == ledger.Verified {
			work.verified = true
		}
	}
	return work
}

// isOutstanding reports whether a live item shows that work is left.
func isOutstanding(it envelope.Item, kind ledger.Kind) bool {
	switch kind {
	case ledger.Todo, ledger.Next:
		return true
	case ledger.Effect:
		return it.OfTask && it.Outcome == ""
	case ledger.Check:
		return it.Standing != ledger.Verified
	case ledger.Finding:
		return it.OfTask && it.Standing == ledger.Refuted
	default:
		return false
	}
}
