package distilling

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/distill"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// An answer is what a model returned for one chunk.
type answer struct {
	chunk  distill.Chunk
	listed []ledger.Record // the entries that it may replace
	items  []distill.Item
	whole  bool // all of the reply could be read

	known    []ledger.Record        // the entries that it must not repeat, its own among them
	named    map[string]ledger.Hash // its own entries, by the ids that it gave them
	proposed []ledger.Hash
	dropped  []Dropped
}

// related selects the entries that a distilled one may repeat or replace.
func (d *distiller) related() store.Query {
	return store.Query{
		Kinds:  []ledger.Kind{ledger.Constraint, ledger.Decision, ledger.DeadEnd, ledger.Finding, ledger.Note},
		Scopes: txn.ScopesOf(d.task.ID),
	}
}

// record stores the items of an answer that the trail bears out. If the answer is whole,
// the same transaction marks its chunk as sent.
func (d *distiller) record(ctx context.Context, a *answer) error {
	a.named = map[string]ledger.Hash{}
	err := d.ledger.Write(ctx, func(tx *txn.Tx) (err error) {
		a.known, err = tx.Store.Records(d.related())
		if err != nil {
			return err
		}
		for _, item := range a.items {
			if err := d.recordItem(tx, a, item); err != nil {
				return err
			}
		}
		if !a.whole {
			return nil
		}
		return markSent(tx, a.chunk)
	})
	if err != nil {
		return err
	}
	d.proposed = append(d.proposed, a.proposed...)
	d.Dropped = append(d.Dropped, a.dropped...)
	if a.whole {
		d.Remaining--
	}
	return nil
}

// recordItem adds one item to the ledger as a proposal, or notes in a why it is dropped.
func (d *distiller) recordItem(tx *txn.Tx, a *answer, item distill.Item) error {
	replaced, err := tx.Store.Lookup(a.target(item.Replaces))
	if err != nil {
		return err
	}
	replaced = slices.DeleteFunc(replaced, func(r ledger.Record) bool { return !r.Status.Live() })
	add, objection := d.addition(a, item, replaced)
	if objection != nil {
		a.drop(item, objection.Error())
		return nil
	}
	events, err := ledger.PlanAdd(tx.Store, add)
	switch {
	case errors.Is(err, ledger.ErrRefused), errors.Is(err, ledger.ErrInvalid):
		a.drop(item, err.Error())
		return nil
	case err != nil:
		return err
	case len(events) == 0:
		a.drop(item, "it is already recorded")
		return nil
	}

	// The author is the model, even if a person ran the command.
	author := ledger.Actor{
		Client: txn.Identifier(strings.ToLower(cmp.Or(d.With, "endpoint"))),
		Model:  txn.Identifier(d.Model),
	}
	for i := range events {
		events[i].Time = tx.Now
		events[i].Actor = author
		events[i].Task = d.task.ID
		events[i].Commit = tx.Tree.Commit
	}
	if err := tx.Store.Append(events, add.Entry.Body()); err != nil {
		return err
	}
	id := add.Entry.ID()
	added, err := tx.Store.Lookup(id)
	if err != nil {
		return err
	}
	a.named[item.ID] = id
	a.proposed = append(a.proposed, id)
	a.known = append(a.known, added...)
	return nil
}

func (a *answer) drop(item distill.Item, reason string) {
	shown := func(s string) string { return text.Head(secret.Redact(text.Line(s)), 200) }
	a.dropped = append(a.dropped, Dropped{
		Kind:   shown(item.Kind),
		Text:   shown(cmp.Or(item.Text, item.Quote)),
		Reason: reason,
	})
}

// target returns the entry that the model means by an id, or "".
func (a *answer) target(id string) ledger.Hash {
	if i := slices.IndexFunc(a.listed, func(r ledger.Record) bool { return r.Ref == id }); i >= 0 {
		return a.listed[i].ID
	}
	if id == "" {
		return ""
	}
	return a.named[id]
}

// addition turns an item into an addition that supersedes replaced. An error is the reason
// to drop the item. It need not protect what a person wrote or approved: the ledger turns
// a proposal to replace that into a challenge.
func (d *distiller) addition(a *answer, item distill.Item, replaced []ledger.Record) (ledger.Addition, error) {
	p, err := a.chunk.Check(item)
	if err != nil {
		return ledger.Addition{}, err
	}
	p.Entry.Scope = ledger.Project
	if p.Entry.Kind.InTask(true) {
		p.Entry.Scope = ledger.TaskScope(d.task.ID)
	}
	for _, old := range replaced {
		if err := d.checkReplaces(p, old); err != nil {
			return ledger.Addition{}, err
		}
		if old.Scope != ledger.Project {
			p.Entry.Scope = old.Scope
		}
	}
	p.Entry, err = p.Entry.Normalize()
	if err != nil {
		return ledger.Addition{}, err
	}
	for _, old := range a.known {
		if err := p.Repeats(old); err != nil {
			return ledger.Addition{}, err
		}
	}
	quoted := p.Source()
	quoted.Session = txn.Identifier(quoted.Session)
	return ledger.Addition{Entry: p.Entry, Private: true, Source: quoted, Supersedes: replaced}, nil
}

// checkReplaces returns the reason why a proposal may not replace old, if there is one.
func (d *distiller) checkReplaces(p distill.Proposal, old ledger.Record) error {
	if old.Kind == ledger.Constraint && !p.From.ByUser() {
		return errors.New("only the user's words can take back a constraint")
	}
	oldSaid, ok := d.times[old.Source]
	if !ok {
		oldSaid = old.When()
	}
	if said := p.From.Step.At; !said.IsZero() && oldSaid.After(said) {
		return errors.New("its quote is older than " + old.Ref + ", which it would replace")
	}
	return nil
}
