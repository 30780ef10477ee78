package transfer

import (
	"fmt"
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

func receivingBundle(b bundle.Bundle) (*EnvelopeChange, error) {
	r := &EnvelopeChange{}
	var said []string
	for _, e := range b.Entries() {
		e.Scope = ledger.TaskScope(ledger.Sum(nil)) // the longest, so that the size is known now
		normal, err := e.Normalize()
		if err != nil {
			return nil, fmt.Errorf("the %s %q: %w", e.Kind, text.Head(text.Line(e.Text), 40), err)
		}
		r.Loose, said = append(r.Loose, normal), append(said, string(normal.ID()))
	}
	if len(b.UserSaid) > 0 {
		r.Contents.Trail = &envelope.Trail{}
	}
	for _, turn := range b.UserSaid {
		turn = trail.Stored(trail.Step{Kind: trail.Turn, Text: turn}).Text
		r.Contents.Trail.Steps, said = append(r.Contents.Trail.Steps, envelope.Step{Kind: trail.Turn, User: true, Text: turn}), append(said, turn)
	}
	r.Digest = ledger.Hash(ledger.Derive(said...))
	return r, nil
}

// place finds the task of a bundle, and returns its entries as that task's.
func (r *EnvelopeChange) place(tx *txn.Tx) (envelope.Contents, error) {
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
		if e.Scope = ledger.Project; e.Kind.InTask(true) {
			e.Scope = ledger.TaskScope(task.ID)
		}
		if !e.Kind.IsAuthored() {
			return c, ledger.Invalidf("a bundle cannot hold a %s", e.Kind)
		}
		// A bundle that was exported from here has lost some fields on the way.
		same, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{e.Kind}, Scopes: txn.ScopesOf(task.ID), Text: e.Text, Live: true})
		if err != nil {
			return c, err
		}
		if i := slices.IndexFunc(same, func(had ledger.Record) bool { return bundle.Repeats(e, had.Entry) }); i >= 0 {
			e = same[i].Entry
		}
		if it := envelope.NewItem(e); !slices.ContainsFunc(c.Items, func(had envelope.Item) bool { return had.ID == it.ID }) {
			c.Items = append(c.Items, it)
		}
	}
	return c, nil
}

// taskForImport returns the task that the caller names, else the one with the file's goal,
// else the caller's own. A file that is a piece of work by itself gets a new one, unless
// nothing has been done on the caller's.
func taskForImport(tx *txn.Tx, goal string, apart bool) (ledger.Record, error) {
	if !apart || tx.NamedTask() != "" {
		return tx.EnsureTask("", tx.Tree.Branch)
	}
	if goal != "" {
		same, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Goal}, Text: goal})
		if err != nil {
			return ledger.Record{}, err
		}
		for _, goal := range same {
			if task, _, err := tx.Store.Record(goal.Scope.Task()); err != nil || task.Entry.Text != "" {
				return task, err
			}
		}
	}
	own, err := tx.CurrentTask()
	if err != nil {
		return own, err
	}
	goals, err := tx.Store.Count(store.Query{Kinds: []ledger.Kind{ledger.Goal}, Scopes: []ledger.Scope{ledger.TaskScope(own.ID)}, Live: true})
	if err != nil {
		return own, err
	}
	sessions, err := tx.Store.SessionsOf(own.ID)
	if goals > 0 || slices.ContainsFunc(sessions, func(s store.StoredSession) bool { return s.Revision > 0 }) {
		tx.OwnTask = &ledger.Record{}
	}
	if err != nil {
		return own, err
	}
	return tx.EnsureTask("", tx.Tree.Branch)
}
