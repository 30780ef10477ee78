package store

import (
	"database/sql"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// This file is the part of a thorough search that needs no index: it reads all that is stored. Indexing each
// receipt and each version of a value would slow every write, for the sake of a question that is seldom asked.

// A scan looks for each of some terms, in the newest rows first.
type scan struct {
	terms []words.Term
	found [][]document // by term, at most [candidates]
}

// scan returns, for each term, the documents that have it in any of their text.
func (tx *Tx) scan(s Search, terms []words.Term) ([][]document, error) {
	found := make([][]document, len(terms))
	if !s.Thorough {
		return found, nil
	}
	entries := scan{terms, found}
	if err := entries.inBodies(tx, s.Among); err != nil || !s.Trail {
		return found, err
	}
	steps := scan{terms, make([][]document, len(terms))}
	err := steps.inSteps(tx)
	for i := range found {
		found[i] = append(found[i], steps.found[i]...)
	}
	return found, err
}

func (sc scan) inBodies(tx *Tx, among Query) error {
	if len(among.Kinds) == 0 {
		return nil
	}
	where, args := among.where()
	query := `SELECT n FROM (SELECT * FROM entries WHERE id = ? LIMIT 1) WHERE ` + where
	return sc.eachRow(tx, `SELECT rowid, data FROM bodies ORDER BY rowid DESC`, func(_ int64, body []byte) error {
		id, texts := ledger.TextsOf(body)
		matched := sc.match(texts)
		if len(matched) == 0 {
			return nil
		}
		d, err := one[document](tx, query, append([]any{id}, args...)...)
		if d != 0 {
			sc.add(d, matched)
		}
		return err
	})
}

func (sc scan) inSteps(tx *Tx) error {
	return sc.eachRow(tx, `SELECT n, data FROM steps ORDER BY n DESC`, func(n int64, data []byte) error {
		var step trail.Step
		if err := decode(data, &step); err != nil {
			return err
		}
		sc.add(document(-n), sc.match(step.Texts()))
		return nil
	})
}

// eachRow calls take for the rows whose JSON may have a term that is still looked for. Most are never parsed.
func (sc scan) eachRow(tx *Tx, query string, take func(n int64, data []byte) error) error {
	return tx.db.Each(query, nil, func(rows *sql.Rows) error {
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

func (sc scan) add(d document, matched []int) {
	for _, i := range matched {
		sc.found[i] = append(sc.found[i], d)
	}
}

// union returns the documents of two lists, each once.
func union(a, b []document) []document {
	if len(b) == 0 {
		return a
	}
	return slices.Compact(slices.Sorted(slices.Values(append(a, b...))))
}
