package view

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Filter narrows a look-up. Its zero value is for all live entries.
type Filter struct {
	Kind      string // of this kind only; also task, handoff, receipt, effect or value
	Key       string // only the versions of the [values.Value] with this key, earlier ones too
	All       bool   // withdrawn entries too
	Status    string // with this [Entry.Status] only, live or not
	Authority string // with this [Entry.Authority] only
	Limit     int    // 0 for the look-up's default
	// After is, where the order is by age, the id of the last entry of the page before.
	After string
}

func (f Filter) ToQuery() (q store.Query, err error) {
	q = store.Query{
		Kinds: ledger.Authored(), Live: !f.All && f.Status == "", Limit: f.Limit,
		Status: ledger.Status(f.Status), Authority: ledger.Authority(f.Authority),
	}
	switch kind := ledger.Kind(f.Kind); {
	case !slices.Contains([]ledger.Status{"", ledger.Current, ledger.Proposed, ledger.Superseded, ledger.Closed, ledger.Rejected, ledger.Redacted}, q.Status):
		err = ledger.Invalidf("unknown status %q; use current, proposed, superseded, closed, rejected or redacted", f.Status)
	case !slices.Contains([]ledger.Authority{"", ledger.ByUser, ledger.ByApproval, ledger.ByAgent}, q.Authority):
		err = ledger.Invalidf("unknown authority %q; use user, approved or agent", f.Authority)
	case f.Key != "" && kind != "" && kind != ledger.Value:
		err = ledger.Invalidf("only values are listed by key; drop the kind")
	case f.Key != "":
		q.Kinds, q.Key, q.Live = []ledger.Kind{ledger.Value}, f.Key, false
	case kind.IsMade():
		q.Kinds = []ledger.Kind{kind}
	case kind != "":
		if kind, err = ledger.ParseKind(f.Kind); err != nil {
			err = ledger.Invalidf("unknown kind %q; use one of: %s", f.Kind, strings.Join(ListedKinds(), ", "))
		}
		q.Kinds = []ledger.Kind{kind}
	}
	return q, err
}

// TaskQuery returns the query of a filter, kept to what the caller may see and to
// the task that [txn.Options] names, with the project.
func TaskQuery(tx *txn.Tx, f Filter) (store.Query, error) {
	q, err := f.ToQuery()
	q = tx.OnlyVisible(q)
	if err != nil || tx.Opts.Task == "" {
		return q, err
	}
	task, err := tx.ReadTask()
	q.Scopes = txn.ScopesOf(task.ID)
	return q, err
}

// PageOf returns the entries that q selects, from the one that follows the id after.
func PageOf(tx *txn.Tx, q store.Query, after string) ([]ledger.Record, error) {
	last, found, err := tx.Store.Record(ledger.Hash(after))
	if err != nil {
		return nil, err
	}
	if after != "" && !found {
		return nil, ledger.Invalidf("after is not the next of an earlier page; start again without it")
	}
	return tx.Store.RecordsAfter(q, last)
}

// A Selection is the newest few of some entries, and how many there are.
type Selection struct {
	Entries []Entry `json:"entries"`
	Total   int     `json:"total"`
}

func SelectionOf(tx *txn.Tx, q store.Query) (s Selection, err error) {
	if s.Entries, err = Find(tx, q); err == nil {
		s.Total, err = tx.Store.Count(q)
	}
	return s, err
}

// This file lists the names that operations take, for front ends to offer.

// Kinds returns the kinds of entry that can be added.
func Kinds() []string { return kindNames(ledger.Authored()) }

// ListedKinds returns the kinds that a [Filter] takes.
func ListedKinds() []string { return append(Kinds(), kindNames(ledger.Made())...) }

func kindNames(kinds []ledger.Kind) (names []string) {
	for _, k := range kinds {
		names = append(names, string(k))
	}
	return names
}
