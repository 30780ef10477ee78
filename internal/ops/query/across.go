package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/baton/baton/internal/core/rank"
	"github.com/baton/baton/internal/local/store/past"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// An Across is one [Search] of several ledgers, whose results are ranked together. First each ledger is
// given to [Across.Count], and then each to [Across.Search]. Neither reads a transcript.
type Across struct {
	search search
	corpus *rank.Corpus

	named, entries, holding []Found
	hits                    []*foundHit
	more                    int
}

// A Found is a result of an [Across].
type Found struct {
	view.Entry
	In *txn.Ledger

	covers float64 // of an entry: the weight of the terms that it has
}

type foundHit struct {
	history.Hit
	in *txn.Ledger
}

// NewAcross checks a question and a filter. A path in that is relative to each ledger's working directory.
func NewAcross(l *txn.Ledger, question string, f view.Filter) (*Across, error) {
	path := f.Path
	f.Path = ""
	s, err := newSearch(l, question, f)
	if err != nil {
		return nil, err
	}
	s.Path = path
	if f.Kind != "trail" {
		_, err = f.ToQuery()
	}
	return &Across{search: s, corpus: rank.NewCorpus(question)}, err
}

// Count notes how common the words are in a ledger.
func (a *Across) Count(ctx context.Context, l *txn.Ledger) error {
	return l.Read(ctx, func(tx *txn.Tx) error {
		exchanges, err := tx.Store.Past().Select(past.Filter{})
		if err != nil {
			return err
		}
		return a.corpus.Add(exchanges)
	})
}

// Search adds what a ledger has to the results.
func (a *Across) Search(ctx context.Context, l *txn.Ledger) error {
	s := a.search
	if s.Path != "" {
		path, err := l.RelativePath(s.Path)
		if err != nil {
			return nil //nolint:nilerr // the path is in another project
		}
		s.Path = path
	}
	return l.WithoutNotes().Read(ctx, func(tx *txn.Tx) error {
		hits, err := s.steps(tx, a.corpus.Ask())
		if err != nil {
			return err
		}
		records, more, err := s.records(tx)
		if err != nil {
			return err
		}
		entries, err := view.EntriesOf(tx, records)
		if err != nil {
			return err
		}
		a.more += more
		for _, e := range s.named(tx) {
			a.named = append(a.named, Found{Entry: e, In: l})
		}
		q := a.corpus.Weighed()
		for i, e := range entries {
			a.entries = append(a.entries, Found{Entry: e, In: l, covers: coverageOf(q, records[i], e)})
		}
		for _, hit := range hits {
			if hit.Score == 0 { // it is from [history.Holding]
				a.holding = append(a.holding, Found{Entry: hit.Entry(), In: l})
				continue
			}
			a.hits = append(a.hits, &foundHit{hit, l})
		}
		return nil
	})
}

// Results returns the best results, in the order of [Search], and tells l if there are more.
func (a *Across) Results(l *txn.Ledger) []Found {
	hits := rank.Merge(a.hits, func(h *foundHit) *rank.Match { return &h.Match })
	slices.SortStableFunc(a.entries, func(a, b Found) int { return cmp.Compare(b.covers, a.covers) })
	slices.SortStableFunc(a.holding, func(a, b Found) int { return b.Time.Compare(a.Time) })
	list := a.named
	var weaker []Found
	for _, e := range a.entries {
		if len(hits) > 0 && isWeaker(e.covers, hits[0].Match) {
			weaker = append(weaker, e)
			continue
		}
		list = append(list, e)
	}
	for _, hit := range hits {
		list = append(list, Found{Entry: hit.Entry(), In: hit.in})
	}
	seen := map[[2]string]bool{}
	list = slices.DeleteFunc(slices.Concat(list, a.holding, weaker), func(f Found) bool {
		key := [2]string{f.In.StoreDir, f.ID}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	if more := a.more + max(0, len(list)-a.search.Limit); more > 0 {
		l.Notify(moreMatched, more)
	}
	return list[:min(len(list), a.search.Limit)]
}
