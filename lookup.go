package baton

import (
	"context"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/view"
)

// A Filter narrows a look-up. Its zero value is for the live entries of the kinds that can be
// added. With [Options.Task], a look-up has only that task's entries and the project's.
type Filter struct {
	Kind  string // of this kind only; also task, handoff, receipt or effect
	All   bool   // withdrawn entries too
	Limit int    // 0 for the look-up's default
}

func (f Filter) internal() view.Filter { return view.Filter{Kind: f.Kind, All: f.All, Limit: f.Limit} }

// Show returns the entry with an id, or an unambiguous prefix of one.
func (l *Ledger) Show(ctx context.Context, id string) (Entry, error) {
	opened, err := ops.Open(ctx, l.opts)
	if err != nil {
		return Entry{}, err
	}
	d, err := query.Show(ctx, opened, id)
	return entryOf(d.Entry), err
}

// Log returns entries, newest first. It has no default limit.
func (l *Ledger) Log(ctx context.Context, f Filter) ([]Entry, error) {
	opened, err := ops.Open(ctx, l.opts)
	if err != nil {
		return nil, err
	}
	list, err := query.Log(ctx, opened, f.internal())
	return entriesOf(list), err
}

// Search returns what best answers a question in any language, 20 entries by
// default. Steps of the agents' sessions are among them, with the kind "trail".
func (l *Ledger) Search(ctx context.Context, question string, f Filter) ([]Entry, error) {
	opened, err := ops.Open(ctx, l.opts)
	if err != nil {
		return nil, err
	}
	list, err := query.Search(ctx, opened, question, f.internal())
	return entriesOf(list), err
}
