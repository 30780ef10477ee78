package store

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/store/fulltext"
)

// A Search is a question about entries.
type Search struct {
	Question string
	Among    Query // the entries to find; with no kinds, none
	Limit    int
	// Rejected finds rejected entries too, even if Among is for live ones.
	Rejected bool
	// Thorough also looks in all text that no index has: receipts, values, reasons and results.
	// It reads all bodies.
	Thorough bool
}

// Found is the answer to a [Search].
type Found struct {
	Records []ledger.Record // best first
	More    int             // good matches beyond the limit
	Bounded bool            // a term was so common that older matches were not ranked
}

// Search answers a question, in the order that [fulltext.Search] gives.
func (tx *Tx) Search(s Search) (Found, error) {
	scope := fulltext.Scope{Tables: s.Among.wordsTables(), Thorough: s.Thorough}
	scope.Filter.SQL, scope.Filter.Args = s.wordsFilter()
	scope.Entries.SQL, scope.Entries.Args = s.Among.where()
	ranked, bounded, err := fulltext.Search(tx.db, s.Question, scope)
	if err != nil {
		return Found{}, err
	}
	found := Found{Bounded: bounded}
	found.More = max(0, len(ranked)-s.Limit)
	for _, d := range ranked[:len(ranked)-found.More] {
		r, exists, err := first(tx.records(`n = ?`, d))
		if err != nil {
			return found, err
		}
		if !exists {
			return found, database.ErrDamaged // the index has an entry that does not exist
		}
		found.Records = append(found.Records, r)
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

// CountWith returns how many live entries have a word, up to a limit.
func (tx *Tx) CountWith(word string, limit int) (int, error) {
	return fulltext.Count(tx.db, word, limit)
}
