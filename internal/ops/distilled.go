package ops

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
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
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
func (d *distilling) related() store.Query {
	return store.Query{
		Kinds:  []ledger.Kind{ledger.Constraint, ledger.Decision, ledger.DeadEnd, ledger.Finding, ledger.Note},
		Scopes: scopesOf(d.task.ID),
	}
}

// keep records what is borne out of an answer, and in the same transaction that
// its chunk is done.
func (d *distilling) keep(ctx context.Context, a answer) error {
	a.named = map[string]ledger.Hash{}
	err := d.ledger.write(ctx, func(o *op) error {
		known, err := o.tx.Records(d.related())
		for i := 0; i < len(a.items) && err == nil; i++ {
			known, err = d.consider(o, &a, a.items[i], known)
		}
		if err != nil || !a.whole {
			return err
		}
		return o.markSent(a.chunk)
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

func (o *op) markSent(c distill.Chunk) (err error) {
	done := map[string]sent{}
	for _, p := range c {
		session, piece := sentKey(p)
		if done[session] == nil {
			if done[session], err = o.sent(session); err != nil {
				return err
			}
		}
		done[session][piece] = len(p.Text)
	}
	for session, pieces := range done {
		if err := o.tx.SetWatch(session, pieces); err != nil {
			return err
		}
	}
	return nil
}

// consider records or drops one item, and returns known with what it recorded.
func (d *distilling) consider(o *op, a *answer, it distill.Item, known []ledger.Record) ([]ledger.Record, error) {
	replaced, err := o.tx.Lookup(a.target(it.Replaces))
	if err != nil {
		return nil, err
	}
	replaced = slices.DeleteFunc(replaced, func(r ledger.Record) bool { return !r.Status.Live() })
	add, fault := d.addition(a.chunk, it, known, replaced)
	var events []ledger.Event
	if fault == nil {
		if events, fault = ledger.PlanAdd(o.tx, add); fault != nil && !errors.Is(fault, ledger.ErrRefused) && !errors.Is(fault, ledger.ErrInvalid) {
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
	author := ledger.Actor{Client: identifier(strings.ToLower(cmp.Or(d.With, "endpoint"))), Model: identifier(d.Model)}
	for i := range events {
		events[i].Time, events[i].Actor, events[i].Task, events[i].Commit = o.now, author, d.task.ID, o.tree.Commit
	}
	if err := o.tx.Append(events, add.Entry.Body()); err != nil {
		return nil, err
	}
	id := add.Entry.ID()
	a.named[it.ID], a.proposed = id, append(a.proposed, id)
	added, err := o.tx.Lookup(id)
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
func (d *distilling) addition(c distill.Chunk, it distill.Item, known, replaced []ledger.Record) (add ledger.Addition, fault error) {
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
	source.Session = identifier(source.Session)
	return ledger.Addition{Entry: p.Entry, Private: true, Source: source, Supersedes: replaced}, nil
}

// quotedStep returns the step that r was distilled from. It is the zero step if
// there is none, or it has been pruned.
func (o *op) quotedStep(r ledger.Record) (trail.Step, error) {
	if r.Source.Session == "" {
		return trail.Step{}, nil
	}
	s, err := o.session(r.Source.Session)
	if err != nil {
		return trail.Step{}, err
	}
	if i := slices.IndexFunc(s.steps, func(step trail.Step) bool { return step.Seq == r.Source.Step }); i >= 0 {
		return s.steps[i], nil
	}
	return trail.Step{}, nil
}

// noteQuoters names the entries that keep words of a step which is being erased.
// They are left to the person, who may have approved and shared them.
func (o *op) noteQuoters(step trail.Step) error {
	records, err := o.tx.Records(store.Query{Kinds: ledger.Authored()})
	source := ledger.Source{Session: step.Session.Key(), Step: step.Seq}
	for _, r := range records {
		if r.Source == source && r.Status != ledger.Redacted {
			o.note("the %s %s was distilled from this step, and still quotes it; to erase that too: baton redact %[2]s", r.Kind, r.Ref)
		}
	}
	return err
}
