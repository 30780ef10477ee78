package view

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// A Filter narrows a look-up. Its zero value is for all live entries.
type Filter struct {
	Kind      string // of this kind only; also task, handoff, receipt, effect or value
	Key       string // only the versions of the value with this key, earlier ones too
	All       bool   // withdrawn entries too
	Status    string // with this [Entry.Status] only, live or not
	Authority string // with this [Entry.Authority] only
	Standing  string // only claims with this [Entry.Standing]
	Limit     int    // 0 for the look-up's default
	// After is, where the order is by age, the id of the last entry of the page before.
	After string

	// The rest narrows only a search.

	Client       string    // by this agent, or in its sessions
	Since, Until time.Time // from then on; before then
	Path         string    // about this file or folder, or from work that changed it
}

// The values that a filter's Status and Authority may have.
var (
	statuses = []ledger.Status{
		ledger.Current, ledger.Proposed, ledger.Superseded, ledger.Closed, ledger.Rejected, ledger.Redacted,
	}
	authorities = []ledger.Authority{ledger.ByUser, ledger.ByApproval, ledger.ByAgent}
)

// ToQuery checks the filter, and returns the query for it. That ignores After, and may select
// entries that the caller must not see: [TaskQuery] leaves those out.
func (f Filter) ToQuery() (store.Query, error) {
	q := store.Query{
		Kinds:     ledger.Authored(),
		Live:      !f.All && f.Status == "",
		Limit:     f.Limit,
		Status:    ledger.Status(f.Status),
		Authority: ledger.Authority(f.Authority),
	}
	if q.Status != "" && !slices.Contains(statuses, q.Status) {
		return q, ledger.Invalidf("unknown status %q; use current, proposed, superseded, closed, rejected or redacted",
			f.Status)
	}
	if q.Authority != "" && !slices.Contains(authorities, q.Authority) {
		return q, ledger.Invalidf("unknown authority %q; use user, approved or agent", f.Authority)
	}
	if f.Standing != "" && !slices.Contains(Standings(), f.Standing) {
		return q, ledger.Invalidf("unknown standing %q; use one of: %s", f.Standing, strings.Join(Standings(), ", "))
	}
	kind := ledger.Kind(f.Kind)
	switch {
	case f.Standing != "" && kind == "":
		q.Kinds = ledger.ClaimsButChecks()
	case f.Key != "":
		if kind != "" && kind != ledger.Value {
			return q, ledger.Invalidf("only values are listed by key; drop the kind")
		}
		q.Kinds = []ledger.Kind{ledger.Value}
		q.Key = f.Key
		q.Live = false
	case kind.IsMade():
		q.Kinds = []ledger.Kind{kind}
	case kind != "":
		authored, err := ledger.ParseKind(f.Kind)
		if err != nil {
			return q, ledger.Invalidf("unknown kind %q; use one of: %s", f.Kind, strings.Join(ListedKinds(), ", "))
		}
		q.Kinds = []ledger.Kind{authored}
	}
	return q, nil
}

// Standings returns those that a claim can have, the worst first.
func Standings() (list []string) {
	all := []ledger.Standing{ledger.Refuted, ledger.Stale, ledger.Unconfirmed, ledger.Observed, ledger.Verified}
	for _, s := range all {
		list = append(list, string(s))
	}
	return list
}

// WithStanding returns the records that pass the filter's Standing, which no query can test.
func (f Filter) WithStanding(tx *txn.Tx, records []ledger.Record) (kept []ledger.Record, err error) {
	if f.Standing == "" {
		return records, nil
	}
	for _, r := range records {
		proof, err := ProofOf(tx, r)
		if err != nil {
			return nil, err
		}
		if r.Kind.IsClaim() && string(proof.Standing) == f.Standing {
			kept = append(kept, r)
		}
	}
	return kept, nil
}

// TaskQuery returns the query of a filter, narrowed to what the caller may see. If [txn.Options]
// names a task, it is also narrowed to the entries of that task and of the project.
func TaskQuery(tx *txn.Tx, f Filter) (store.Query, error) {
	q, err := f.ToQuery()
	if err != nil {
		return q, err
	}
	q = tx.OnlyVisible(q)
	if tx.Opts.Task == "" {
		return q, nil
	}
	task, err := tx.ExistingTask()
	if err != nil {
		return q, err
	}
	q.Scopes = txn.ScopesOf(task.ID)
	return q, nil
}

// PageOf returns the entries that q selects, starting after the one whose id is after.
// If after is empty, it starts with the first.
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
	Entries []Entry `json:"entries"` // the newest few
	Total   int     `json:"total"`   // how many there are in all
}

// SelectionOf returns the entries that q selects, and how many there are without its limit.
func SelectionOf(tx *txn.Tx, q store.Query) (Selection, error) {
	entries, err := Find(tx, q)
	if err != nil {
		return Selection{}, err
	}
	total, err := tx.Store.Count(q)
	return Selection{Entries: entries, Total: total}, err
}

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
