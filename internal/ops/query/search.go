package query

import (
	"context"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/fulltext"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Log returns entries, newest first. With [txn.Options.Task] it returns only that
// task's and the project's. It has no default limit.
func Log(ctx context.Context, l *txn.Ledger, f view.Filter) (list []view.Entry, err error) {
	syncer.SuggestSync(ctx, l)
	err = l.Read(ctx, func(tx *txn.Tx) error {
		q, err := view.TaskQuery(tx, f)
		if err != nil {
			return err
		}
		records, err := view.PageOf(tx, q, f.After)
		if err != nil {
			return err
		}
		list, err = view.EntriesOf(tx, records)
		return err
	})
	return list, err
}

// Search returns the entries and the steps of the trail that best answer a
// question in any words and script, 20 by default. The kind "trail" keeps it to
// the trail, and [txn.Options.Task] narrows the entries as for [Log]. It finds
// rejected entries too, and with [view.Filter.All] looks in all text that is stored. What it could
// not rank or return goes to [txn.Options.Notify].
func Search(ctx context.Context, l *txn.Ledger, question string, f view.Filter) (list []view.Entry, err error) {
	if strings.TrimSpace(question) == "" {
		return nil, ledger.Invalidf("there is nothing to search for; give some words")
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		search, err := searchFor(tx, question, f)
		if err != nil {
			return err
		}
		found, err := tx.Store.Search(search)
		if err != nil {
			return err
		}
		list = make([]view.Entry, len(found.Hits))
		for i, hit := range found.Hits {
			if hit.Step != nil {
				list[i] = view.StepEntry(hit.Step.Step, hit.Step.Client)
				continue
			}
			list[i], err = view.EntryOf(tx, *hit.Record)
			if err != nil {
				return err
			}
		}
		switch {
		case found.Bounded:
			tx.Note("some of these words are so common that only their newest matches were ranked; add a rarer word")
		case found.More > 0:
			tx.Note("%d more matched less well; add a word to narrow the search", found.More)
		}
		return nil
	})
	return list, err
}

// searchFor turns a question and a filter into the store's search. Steps have no status or
// authority, so a filter on those, or on a kind of entry, leaves the trail out.
func searchFor(tx *txn.Tx, question string, f view.Filter) (store.Search, error) {
	search := store.Search{Question: question, Limit: 20, Rejected: true}
	search.Thorough = f.All || f.Kind == string(ledger.Receipt)
	if f.Limit > 0 {
		search.Limit = f.Limit
	}
	if f.Kind == "trail" {
		search.Trail = true
		return search, nil
	}
	among, err := view.TaskQuery(tx, f)
	if err != nil {
		return store.Search{}, err
	}
	switch {
	case f.Kind == "" && f.All:
		among.Kinds = append(ledger.Authored(), ledger.Made()...)
	case f.Kind == "":
		among.Kinds = fulltext.Kinds()
	}
	search.Among = among
	search.Trail = f.Kind == "" && f.Status == "" && f.Authority == ""
	return search, nil
}
