package store

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/store/fulltext"
)

// A Hit is an entry or a step of the trail that matched a search.
type Hit struct {
	Record *ledger.Record
	Step   *StoredStep
}

// A Search is a question to the store.
type Search struct {
	Question string
	Among    Query // the entries to find; with no kinds, none
	Trail    bool  // find steps of the trail
	Limit    int
	// Rejected finds rejected entries too, even if Among is for live ones.
	Rejected bool
	// Thorough also looks in all text that no index has: receipts, values, reasons, results, and every member
	// of a step. It reads the whole store.
	Thorough bool
}

// Found is the answer to a [Search].
type Found struct {
	Hits    []Hit // best first
	More    int   // good matches beyond the limit
	Bounded bool  // a term was so common that older matches were not ranked
}

// Search answers a question, in the order that [fulltext.Search] gives.
func (tx *Tx) Search(s Search) (Found, error) {
	scope := fulltext.Scope{Tables: s.Among.wordsTables(), Trail: s.Trail, Thorough: s.Thorough}
	scope.Filter.SQL, scope.Filter.Args = s.wordsFilter()
	scope.Entries.SQL, scope.Entries.Args = s.Among.where()
	ranked, bounded, err := fulltext.Search(tx.db, s.Question, scope)
	if err != nil {
		return Found{}, err
	}
	found := Found{Bounded: bounded}
	found.More = max(0, len(ranked)-s.Limit)
	for _, d := range ranked[:len(ranked)-found.More] {
		hit, err := tx.hit(d)
		if err != nil {
			return found, err
		}
		found.Hits = append(found.Hits, hit)
	}
	return found, nil
}

// wordsTables returns the full-text tables in which to look for the entries that q selects.
func (q Query) wordsTables() []string {
	switch {
	case len(q.Kinds) == 0:
		return nil
	case q.Live:
		return []string{fulltext.LiveTable}
	}
	return []string{fulltext.LiveTable, fulltext.WithdrawnTable}
}

// wordsFilter returns the SQL that limits a full-text table, called w, to the entries that s is for. It ends
// in WHERE or AND, for the caller to add a condition. Most searches are among all entries that
// have words, and so need no join.
func (s Search) wordsFilter() (string, []any) {
	q := s.Among
	q.Live = q.Live && !s.Rejected // [fulltext.LiveTable] has just those two
	where, args := q.where()
	onlyByKind, _ := Query{Kinds: q.Kinds}.where()
	omitted := func(k ledger.Kind) bool { return !slices.Contains(q.Kinds, k) }
	if where == onlyByKind && !slices.ContainsFunc(fulltext.Kinds(), omitted) {
		return `WHERE`, nil
	}
	return `CROSS JOIN entries NOT INDEXED ON n = w.rowid WHERE ` + where + ` AND`, args
}

// hit reads a document. That the index has one which does not exist is damage.
func (tx *Tx) hit(d fulltext.Document) (Hit, error) {
	var (
		hit   Hit
		found bool
		err   error
	)
	if d.IsStep() {
		hit.Step = new(StoredStep)
		*hit.Step, found, err = first(tx.shownSteps(`steps.n = ?`, -d))
	} else {
		hit.Record = new(ledger.Record)
		*hit.Record, found, err = first(tx.records(`n = ?`, d))
	}
	if err != nil {
		return Hit{}, err
	}
	if !found {
		return Hit{}, database.ErrDamaged
	}
	return hit, nil
}
