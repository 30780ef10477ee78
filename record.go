package baton

import (
	"context"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/view"
)

// A Draft is an entry to add.
type Draft struct {
	Content
	// Project or Task sets the scope, in place of the kind's default. A task of that
	// name is started if there is none.
	Project bool
	Task    string
	// Private keeps the entry in this clone.
	Private bool
	// These are ids, or their prefixes: the entries that it replaces, depends on, and is supported by.
	Supersedes, Because, Evidence []string
	// Reopen brings the entry back if it was closed.
	Reopen bool
}

// Add records an entry. Without [Draft.Reopen] it is idempotent, and so is safe to retry.
// Adding an entry that was superseded or rejected fails with [ErrRefused], unless the
// draft supersedes what replaced it.
func (l *Ledger) Add(ctx context.Context, d Draft) (Entry, error) {
	opened, err := ops.Open(ctx, l.opts)
	if err != nil {
		return Entry{}, err
	}
	e, _, err := entries.Add(ctx, opened, entries.Draft{
		Content:    view.Content(d.Content),
		Project:    d.Project,
		Task:       d.Task,
		Private:    d.Private,
		Supersedes: d.Supersedes,
		Because:    d.Because,
		Evidence:   d.Evidence,
		Reopen:     d.Reopen,
	})
	return entryOf(e), err
}

// CloseEntry withdraws an entry that is done or no longer holds. If a person wrote or
// approved it and it is not a todo, it stays as it is, and is [Entry.Challenged].
func (l *Ledger) CloseEntry(ctx context.Context, id, why string) (Entry, error) {
	opened, err := ops.Open(ctx, l.opts)
	if err != nil {
		return Entry{}, err
	}
	e, err := entries.Close(ctx, opened, id, why)
	return entryOf(e), err
}
