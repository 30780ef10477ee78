package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file gives a bundle, which has no ids and no task, the form of an envelope.

func (im *importer) bundle(ctx context.Context, r io.Reader) (Imported, error) {
	data, err := io.ReadAll(io.LimitReader(r, bundle.MaxSize+1))
	if err != nil {
		return Imported{}, err
	}
	b, warnings, err := bundle.Parse(string(data))
	if errors.Is(err, bundle.ErrNone) {
		return Imported{}, errUnknownContent
	}
	if err != nil {
		return Imported{}, err
	}
	change, err := bundleChange(b)
	if err != nil {
		return Imported{}, err
	}
	for _, w := range warnings {
		im.Notify("%s", w)
	}
	return im.receive(ctx, change)
}

// bundleChange returns the import of a bundle. Its digest is of what the bundle says, so a
// copy with other formatting is known as the same.
func bundleChange(b bundle.Bundle) (*EnvelopeChange, error) {
	r := &EnvelopeChange{}
	var said []string
	for _, e := range b.Entries() {
		e.Scope = ledger.TaskScope(ledger.Sum(nil)) // the longest, so that the size is known now
		normal, err := e.Normalize()
		if err != nil {
			return nil, fmt.Errorf("the %s %q: %w", e.Kind, text.Head(text.Line(e.Text), 40), err)
		}
		r.Loose = append(r.Loose, normal)
		said = append(said, string(normal.ID()))
	}
	var steps []envelope.Step
	for _, turn := range b.UserSaid {
		turn = trail.Stored(trail.Step{Kind: trail.Turn, Text: turn}).Text
		steps = append(steps, envelope.Step{Kind: trail.Turn, User: true, Text: turn})
		said = append(said, turn)
	}
	if len(steps) > 0 {
		r.Contents.Trail = &envelope.Trail{Steps: steps}
	}
	r.Digest = ledger.Hash(ledger.Derive(said...))
	return r, nil
}

// bundleContents finds the task of a bundle, and returns its entries as that task's.
func (r *EnvelopeChange) bundleContents(tx *txn.Tx) (envelope.Contents, error) {
	goal := ""
	if i := slices.IndexFunc(r.Loose, func(e ledger.Entry) bool { return e.Kind == ledger.Goal }); i >= 0 {
		goal = r.Loose[i].Text
	}
	task, err := taskForImport(tx, goal, goal != "")
	if err != nil {
		return envelope.Contents{}, err
	}
	c := envelope.Contents{Task: task.ID, Items: []envelope.Item{envelope.NewItem(task.Entry)}, Trail: r.Contents.Trail}
	for _, e := range r.Loose {
		if !e.Kind.IsAuthored() {
			return c, ledger.Invalidf("a bundle cannot hold a %s", e.Kind)
		}
		e.Scope = ledger.Project
		if e.Kind.InTask(true) {
			e.Scope = ledger.TaskScope(task.ID)
		}
		// A bundle that was exported from here has lost some fields on the way.
		q := store.Query{Kinds: []ledger.Kind{e.Kind}, Scopes: txn.ScopesOf(task.ID), Text: e.Text, Live: true}
		same, err := tx.Store.Records(q)
		if err != nil {
			return c, err
		}
		if i := slices.IndexFunc(same, func(had ledger.Record) bool { return bundle.Repeats(e, had.Entry) }); i >= 0 {
			e = same[i].Entry
		}
		it := envelope.NewItem(e)
		if !slices.ContainsFunc(c.Items, func(had envelope.Item) bool { return had.ID == it.ID }) {
			c.Items = append(c.Items, it)
		}
	}
	return c, nil
}
