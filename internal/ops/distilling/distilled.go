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
	whole  bool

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

// keep records what is borne out of an answer, and in the same transaction that
// its chunk is done.
func (d *distiller) keep(ctx context.Context, a answer) error {
	a.named = map[string]ledger.Hash{}
	err := d.ledger.Write(ctx, func(tx *txn.Tx) error {
		known, err := tx.Store.Records(d.related())
		for i := 0; i < len(a.items) && err == nil; i++ {
			known, err = d.consider(tx, &a, a.items[i], known)
		}
		if err != nil || !a.whole {
			return err
		}
		return markSent(tx, a.chunk)
	})
	if err != nil {
		return err
	}
	d.proposed, d.Dropped = append(d.proposed, a.proposed...), append(d.Dropped, a.dropped...)
	if a.whole {
		d.Remaining--
	}
	return nil
}

func markSent(tx *txn.Tx, c distill.Chunk) (err error) {
	done := map[string]sent{}
	for _, p := range c {
		session, piece := sentKey(p)
		if done[session] == nil {
			if done[session], err = loadSent(tx, session); err != nil {
				return err
			}
		}
		done[session][piece] = len(p.Text)
	}
	for session, pieces := range done {
		if err := tx.Store.SetWatch(session, pieces); err != nil {
			return err
		}
	}
	return nil
}

// consider records or drops one item, and returns known with what it recorded.
func (d *distiller) consider(tx *txn.Tx, a *answer, it distill.Item, known []ledger.Record) ([]ledger.Record, error) {
	replaced, err := tx.Store.Lookup(a.target(it.Replaces))
	if err != nil {
		return nil, err
	}
	replaced = slices.DeleteFunc(replaced, func(r ledger.Record) bool { return !r.Status.Live() })
	add, fault := d.addition(a.chunk, it, known, replaced)
	var events []ledger.Event
	if fault == nil {
		if events, fault = ledger.PlanAdd(tx.Store, add); fault != nil && !errors.Is(fault, ledger.ErrRefused) && !errors.Is(fault, ledger.ErrInvalid) {
			return nil, fault
		}
	}
	if len(events) == 0 {
		shown := func(s string) string { return text.Head(secret.Redact(text.Line(s)), 200) }
		reason := cmp.Or(fault, errors.New("it is already recorded")).Error()
		a.dropped = append(a.dropped, Dropped{Kind: shown(it.Kind), Text: shown(cmp.Or(it.Text, it.Quote)), Reason: reason})
		return known, nil
	}
	// The author is the model, even if a person ran the command.
	author := ledger.Actor{Client: txn.Identifier(strings.ToLower(cmp.Or(d.With, "endpoint"))), Model: txn.Identifier(d.Model)}
	for i := range events {
		events[i].Time, events[i].Actor, events[i].Task, events[i].Commit = tx.Now, author, d.task.ID, tx.Tree.Commit
	}
	if err := tx.Store.Append(events, add.Entry.Body()); err != nil {
		return nil, err
	}
	id := add.Entry.ID()
	a.named[it.ID], a.proposed = id, append(a.proposed, id)
	added, err := tx.Store.Lookup(id)
	return append(known, added...), err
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

// addition returns the addition that an item comes to, or why it is dropped. The
// fold sees to it that what a person stands behind is only challenged.
func (d *distiller) addition(c distill.Chunk, it distill.Item, known, replaced []ledger.Record) (add ledger.Addition, fault error) {
	p, fault := c.Check(it)
	if fault != nil {
		return add, fault
	}
	if p.Entry.Scope = ledger.Project; p.Entry.Kind.InTask(true) {
		p.Entry.Scope = ledger.TaskScope(d.task.ID)
	}
	for _, old := range replaced {
		said := old.When()
		if at, ok := d.times[old.Source]; ok {
			said = at
		}
		switch {
		case old.Kind == ledger.Constraint && !p.From.ByUser():
			return add, errors.New("only the user's words can take back a constraint")
		case said.After(p.From.Step.At) && !p.From.Step.At.IsZero():
			return add, errors.New("its quote is older than " + old.Ref + ", which it would replace")
		case old.Scope != ledger.Project:
			p.Entry.Scope = old.Scope
		}
	}
	if p.Entry, fault = p.Entry.Normalize(); fault != nil {
		return add, fault
	}
	for _, old := range known {
		if fault := p.Repeats(old); fault != nil {
			return add, fault
		}
	}
	source := p.Source()
	source.Session = txn.Identifier(source.Session)
	return ledger.Addition{Entry: p.Entry, Private: true, Source: source, Supersedes: replaced}, nil
}
