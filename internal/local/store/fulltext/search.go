// Package fulltext says which words of an entry are indexed and where, and finds and ranks the rows that
// answer a question. Package store writes the indexes, and reads the rows that are found.
package fulltext

import (
	"cmp"
	"database/sql"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/store/database"
)

// candidates is how many of the newest matches of each term are ranked, which
// keeps the cost of a search from growing with the ledger.
const candidates = 1000

// A Document is a row of the entries.
type Document int64

// A Scope says where to search.
type Scope struct {
	// Tables are the full-text tables in which to look for entries. With none, no entry is found.
	Tables []string
	// Filter limits such a table, called w, to the entries to find. It ends in WHERE or AND.
	Filter Clause
	// Entries selects the entries to find from their own table, for a thorough search.
	Entries  Clause
	Thorough bool // also read all the text that no index has
}

// A Clause is a piece of SQL and its arguments.
type Clause struct {
	SQL  string
	Args []any
}

// Search ranks documents by how rare the question's terms in them are. Ties go to the newer.
// It also reports whether a term was so common that older matches were not ranked.
func Search(db *database.Tx, question string, s Scope) ([]Document, bool, error) {
	anyBounded := false
	scores := map[Document]float64{}
	var phrases []string
	terms := words.Query(question)
	scanned, err := scanAll(db, s, terms)
	if err != nil {
		return nil, false, err
	}
	for i, term := range terms {
		phrase := `"` + term.Text + `"`
		if term.Prefix {
			phrase += "*"
		}
		docs, bounded, err := matches(db, s, phrase)
		if err != nil {
			return nil, false, err
		}
		docs, bounded = union(docs, scanned[i]), bounded || len(scanned[i]) >= candidates
		if len(docs) > 0 {
			phrases = append(phrases, phrase)
			anyBounded = anyBounded || bounded
		}
		for _, d := range docs {
			scores[d] += math.Log(1 + 4*candidates/float64(len(docs)+3))
		}
	}
	if anyBounded && len(phrases) > 1 {
		// An old document that has every term is the best answer there is.
		docs, _, err := matches(db, s, strings.Join(phrases, " "))
		if err != nil {
			return nil, false, err
		}
		top := slices.Max(slices.Collect(maps.Values(scores)))
		for _, d := range docs {
			scores[d] = top * 1.25
		}
	}
	return rank(scores), anyBounded, nil
}

// matches returns the newest documents that match a full-text query, and whether there may be older ones.
func matches(db *database.Tx, s Scope, match string) (docs []Document, bounded bool, err error) {
	for _, table := range s.Tables {
		query := `SELECT w.rowid FROM ` + table + ` w ` + s.Filter.SQL + ` ` + table + ` MATCH ?
			ORDER BY w.rowid DESC LIMIT ?`
		found, err := selected(db, query, slices.Concat(s.Filter.Args, []any{match, candidates})...)
		if err != nil {
			return nil, false, err
		}
		docs = append(docs, found...)
		bounded = bounded || len(found) == candidates
	}
	return docs, bounded, nil
}

// Count returns how many live entries have a term of [words.Index], up to a limit.
func Count(db *database.Tx, term string, limit int) (n int, err error) {
	const query = `SELECT count(*) FROM (SELECT 1 FROM ` + LiveTable + ` WHERE ` + LiveTable + ` MATCH ? LIMIT ?)`
	_, err = db.Row(query, []any{`"` + term + `"`, limit}, &n)
	return n, err
}

// selected returns the documents that a query selects.
func selected(db *database.Tx, query string, args ...any) (docs []Document, err error) {
	err = db.Each(query, args, func(rows *sql.Rows) error {
		docs = append(docs, 0)
		return rows.Scan(&docs[len(docs)-1])
	})
	return docs, err
}

// rank orders documents, and drops those that are far worse than the best.
func rank(scores map[Document]float64) []Document {
	const cutoff = 0.3 // of the best score
	best := 0.0
	for _, score := range scores {
		best = max(best, score)
	}
	maps.DeleteFunc(scores, func(_ Document, score float64) bool { return score < cutoff*best })
	return slices.SortedFunc(maps.Keys(scores), func(a, b Document) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(b, a))
	})
}
