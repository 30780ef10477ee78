package store

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/store/database"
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

// A document is row n of the entries, or row -n of the steps.
type document int64

func (d document) isStep() bool { return d < 0 }

// Search ranks documents by how rare the question's terms in them are. Ties go
// to entries before steps, and then to the newer.
func (tx *Tx) Search(s Search) (Found, error) {
	var found Found
	scores := map[document]float64{}
	var phrases []string
	terms := words.Query(s.Question)
	scanned, err := tx.scan(s, terms)
	if err != nil {
		return found, err
	}
	for i, term := range terms {
		phrase := `"` + term.Text + `"`
		if term.Prefix {
			phrase += "*"
		}
		docs, bounded, err := tx.matches(s, phrase)
		if err != nil {
			return found, err
		}
		docs, bounded = union(docs, scanned[i]), bounded || len(scanned[i]) >= candidates
		if len(docs) > 0 {
			phrases = append(phrases, phrase)
			found.Bounded = found.Bounded || bounded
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

// matches returns the newest documents that match a full-text query, and whether there may be older ones.
func (tx *Tx) matches(s Search, match string) (docs []document, bounded bool, err error) {
	filter, args := s.wordsFilter()
	for _, table := range s.Among.wordsTables() {
		query := `SELECT w.rowid FROM ` + table + ` w ` + filter + ` ` + table + ` MATCH ?
			ORDER BY w.rowid DESC LIMIT ?`
		found, err := column[document](tx, query, slices.Concat(args, []any{match, candidates})...)
		if err != nil {
			return nil, false, err
		}
		docs = append(docs, found...)
		bounded = bounded || len(found) == candidates
	}
	if !s.Trail {
		return docs, bounded, nil
	}
	const query = `SELECT -rowid FROM step_words WHERE step_words MATCH ? ORDER BY rowid DESC LIMIT ?`
	steps, err := column[document](tx, query, match, candidates)
	return append(docs, steps...), bounded || len(steps) == candidates, err
}

// wordsTables returns the full-text tables in which to look for the entries that q selects.
func (q Query) wordsTables() []string {
	switch {
	case len(q.Kinds) == 0:
		return nil
	case q.Live:
		return []string{liveWords}
	}
	return []string{liveWords, withdrawnWords}
}

// wordsFilter returns the SQL that limits a full-text table, called w, to the entries that s is for. It ends
// in WHERE or AND, for the caller to add a condition. Most searches are among all entries that
// have words, and so need no join.
func (s Search) wordsFilter() (string, []any) {
	q := s.Among
	q.Live = q.Live && !s.Rejected // [liveWords] has just those two
	where, args := q.where()
	onlyByKind, _ := Query{Kinds: q.Kinds}.where()
	omitsAKind := slices.ContainsFunc(Searchable(), func(k ledger.Kind) bool { return !slices.Contains(q.Kinds, k) })
	if where == onlyByKind && !omitsAKind {
		return `WHERE`, nil
	}
	return `CROSS JOIN entries NOT INDEXED ON n = w.rowid WHERE ` + where + ` AND`, args
}

// Searchable returns the kinds of entry that have words in an index.
func Searchable() []ledger.Kind {
	return append(slices.Clip(ledger.Authored()), ledger.Effect, ledger.Value)
}

// rank orders documents. It drops an entry that is far worse than the best entry, and likewise a step.
func rank(scores map[document]float64) []document {
	const (
		stepWeight = 0.6 // a step is long, and so matches more terms by chance
		cutoff     = 0.3 // of the best score
	)
	var bestEntry, bestStep float64
	for d := range scores {
		if d.isStep() {
			scores[d] *= stepWeight
			bestStep = max(bestStep, scores[d])
		} else {
			bestEntry = max(bestEntry, scores[d])
		}
	}
	maps.DeleteFunc(scores, func(d document, score float64) bool {
		if d.isStep() {
			return score < cutoff*bestStep
		}
		return score < cutoff*bestEntry
	})
	return slices.SortedFunc(maps.Keys(scores), func(a, b document) int {
		return cmp.Or(
			cmp.Compare(scores[b], scores[a]),
			cmp.Compare(max(b, 0), max(a, 0)), // entries before steps, and the newer entry first
			cmp.Compare(a, b),                 // the newer step first
		)
	})
}

// hit reads a document. That the index has one which does not exist is damage.
func (tx *Tx) hit(d document) (Hit, error) {
	var (
		hit   Hit
		found bool
		err   error
	)
	if d.isStep() {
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
