package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/words"
)

// candidates is how many of the newest matches of each term are ranked, which
// keeps the cost of a search from growing with the ledger.
const candidates = 1000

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
}

// Found is the answer to a [Search].
type Found struct {
	Hits    []Hit // best first
	More    int   // good matches beyond the limit
	Bounded bool  // a term was so common that older matches were not ranked
}

// A document is row n of the entries, or row -n of the steps.
type document int64

// Search ranks documents by how rare the question's terms in them are. Ties go
// to entries before steps, and then to the newer.
func (tx *Tx) Search(s Search) (Found, error) {
	var found Found
	scores := map[document]float64{}
	var phrases []string
	for _, term := range words.Query(s.Question) {
		phrase := `"` + term.Text + `"`
		if term.Prefix {
			phrase += "*"
		}
		docs, bounded, err := tx.matches(s, phrase)
		if err != nil {
			return found, err
		}
		if len(docs) > 0 {
			phrases, found.Bounded = append(phrases, phrase), found.Bounded || bounded
		}
		for _, d := range docs {
			scores[d] += math.Log(1 + 4*candidates/float64(len(docs)+3))
		}
	}
	if found.Bounded && len(phrases) > 1 {
		// An old document that has every term is the best answer there is.
		docs, _, err := tx.matches(s, strings.Join(phrases, " "))
		if err != nil {
			return found, err
		}
		top := slices.Max(slices.Collect(maps.Values(scores)))
		for _, d := range docs {
			scores[d] = top * 1.25
		}
	}

	ranked := rank(scores)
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

func (tx *Tx) matches(s Search, match string) (docs []document, bounded bool, err error) {
	join, args := s.Among.join()
	for _, status := range []ledger.Status{ledger.Current, ledger.Closed} {
		if table := wordsOf(status); len(s.Among.Kinds) > 0 && (status.Live() || !s.Among.Live) {
			found, err := column[document](tx, `SELECT w.rowid FROM `+table+` w `+join+` `+table+` MATCH ? ORDER BY w.rowid DESC LIMIT ?`,
				slices.Concat(args, []any{match, candidates})...)
			if docs, bounded = append(docs, found...), bounded || len(found) == candidates; err != nil {
				return nil, false, err
			}
		}
	}
	if !s.Trail {
		return docs, bounded, nil
	}
	steps, err := column[document](tx, `SELECT -rowid FROM step_words WHERE step_words MATCH ? ORDER BY rowid DESC LIMIT ?`, match, candidates)
	return append(docs, steps...), bounded || len(steps) == candidates, err
}

// join returns the clause that keeps a table of words to the entries that q selects, as far as the
// start of one more condition. Most searches are among all that has words, and so read no entry.
func (q Query) join() (string, []any) {
	where, args := q.where()
	plain, _ := Query{Kinds: q.Kinds, Live: q.Live}.where()
	if where == plain && !slices.ContainsFunc(Searchable(), func(k ledger.Kind) bool { return !slices.Contains(q.Kinds, k) }) {
		return `WHERE`, nil
	}
	return `CROSS JOIN entries NOT INDEXED ON n = w.rowid WHERE ` + where + ` AND`, args
}

// Searchable returns the kinds of entry that a search can find.
func Searchable() []ledger.Kind {
	return append(slices.Clip(ledger.Authored()), ledger.Effect, ledger.Value)
}

// rank orders documents, and drops those far worse than the best of their sort.
// A step is long and so matches more terms by chance; it counts for less.
func rank(scores map[document]float64) []document {
	best := map[bool]float64{}
	for d := range scores {
		if d < 0 {
			scores[d] *= 0.6
		}
		best[d < 0] = max(best[d < 0], scores[d])
	}
	maps.DeleteFunc(scores, func(d document, score float64) bool { return score < 0.3*best[d < 0] })
	return slices.SortedFunc(maps.Keys(scores), func(a, b document) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(max(b, 0), max(a, 0)), cmp.Compare(a, b))
	})
}

func (tx *Tx) hit(d document) (Hit, error) {
	if d < 0 {
		steps, err := tx.storedSteps(`steps.n = ?`, -d)
		if err != nil || len(steps) == 0 {
			return Hit{}, cmp.Or(err, errDamaged)
		}
		return Hit{Step: &steps[0]}, nil
	}
	records, err := tx.records(`n = ?`, d)
	if err != nil || len(records) == 0 {
		return Hit{}, cmp.Or(err, errDamaged)
	}
	return Hit{Record: &records[0]}, nil
}
