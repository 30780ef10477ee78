package fulltext

import (
	"database/sql"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/store/database"
)

// This file is the part of a thorough search that needs no index: it reads all that is stored. Indexing each
// receipt and each version of a value would slow every write, for the sake of a question that is seldom asked.

// A scan looks for each of some terms, in the newest rows first.
type scan struct {
	terms []words.Term
	found [][]Document // by term, at most [candidates]
}

// scanAll returns, for each term, the documents that have it in any of their text.
func scanAll(db *database.Tx, s Scope, terms []words.Term) ([][]Document, error) {
	found := make([][]Document, len(terms))
	if !s.Thorough {
		return found, nil
	}
	return found, scan{terms, found}.inBodies(db, s)
}

func (sc scan) inBodies(db *database.Tx, s Scope) error {
	if len(s.Tables) == 0 {
		return nil
	}
	query := `SELECT n FROM (SELECT * FROM entries WHERE id = ? LIMIT 1) WHERE ` + s.Entries.SQL
	return sc.eachRow(db, `SELECT rowid, data FROM bodies ORDER BY rowid DESC`, func(_ int64, body []byte) error {
		id, texts := ledger.TextsOf(body)
		matched := sc.match(texts)
		if len(matched) == 0 {
			return nil
		}
		var d Document
		_, err := db.Row(query, append([]any{id}, s.Entries.Args...), &d)
		if d != 0 {
			sc.add(d, matched)
		}
		return err
	})
}

// eachRow calls take for the rows whose JSON may have a term that is still looked for. Most are never parsed.
func (sc scan) eachRow(db *database.Tx, query string, take func(n int64, data []byte) error) error {
	return db.Each(query, nil, func(rows *sql.Rows) error {
		var n int64
		var data sql.RawBytes
		if err := rows.Scan(&n, &data); err != nil {
			return err
		}
		folded := words.Fold(string(data))
		for i, term := range sc.terms {
			if len(sc.found[i]) < candidates && strings.Contains(folded, term.Text) {
				return take(n, data)
			}
		}
		return nil
	})
}

// match returns the indexes of the terms that texts have.
func (sc scan) match(texts []string) (matched []int) {
	all := strings.Join(texts, "\n")
	for i, term := range sc.terms {
		if len(sc.found[i]) < candidates && term.In(all) {
			matched = append(matched, i)
		}
	}
	return matched
}

func (sc scan) add(d Document, matched []int) {
	for _, i := range matched {
		sc.found[i] = append(sc.found[i], d)
	}
}

// union returns the documents of two lists, each once.
func union(a, b []Document) []Document {
	if len(b) == 0 {
		return a
	}
	return slices.Compact(slices.Sorted(slices.Values(append(a, b...))))
}
