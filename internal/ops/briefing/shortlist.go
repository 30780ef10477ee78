package briefing

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/rank"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/past"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A shortlist is the entries that have a chance of a place in a brief. Its size
// depends on the budget, and not on the size of the ledger.
type shortlist struct {
	records   []ledger.Record
	relevance map[ledger.Hash]int
}

// newShortlist picks among the entries that live selects. It also sets in.Totals and
// in.Hits, and calls await before it needs the worktree and the trail.
func newShortlist(tx *txn.Tx, in *brief.Input, req Request, live store.Query, await func()) (*shortlist, error) {
	list := &shortlist{relevance: map[ledger.Hash]int{}}
	unseen := live
	if req.Audience == brief.Resumed {
		unseen.ChangedAfter = req.Since
	}
	in.Totals = map[ledger.Kind]int{}
	for _, kind := range ledger.Authored() {
		if err := list.addKind(tx, in, unseen, kind, req.Task.ID); err != nil {
			return nil, err
		}
	}
	await()
	if err := list.addInPlay(tx, in, unseen); err != nil {
		return nil, err
	}
	if req.Query != "" {
		if err := list.addMatches(tx, in, live, req.Query); err != nil {
			return nil, err
		}
	}
	if err := list.addRefuted(tx, unseen); err != nil {
		return nil, err
	}
	return list, nil
}

// add lists each record once, and raises its relevance by the given amount.
func (s *shortlist) add(relevance int, records ...ledger.Record) {
	for _, r := range records {
		if _, listed := s.relevance[r.ID]; !listed {
			s.records = append(s.records, r)
		}
		s.relevance[r.ID] += relevance
	}
}

// addKind counts the entries of a kind, and adds the first in each order that a brief ranks by.
func (s *shortlist) addKind(tx *txn.Tx, in *brief.Input, q store.Query, kind ledger.Kind, task ledger.Hash) error {
	q.Kinds = []ledger.Kind{kind}
	total, err := tx.Store.Count(q)
	if err != nil {
		return err
	}
	in.Totals[kind] = total
	if total == 0 {
		return nil
	}

	byWeight := q
	if brief.NeverCut(kind) || kind == ledger.Check { // a checklist says how many of all the checks pass
		byWeight.Limit = 0
	}
	records, err := enoughToFill(tx, byWeight, in.Budget)
	if err != nil {
		return err
	}
	s.add(0, records...)
	if len(records) == total {
		return nil
	}

	var others []store.Query
	if !in.Since.IsZero() {
		newest := q
		newest.ByWeight = false
		others = append(others, newest)
	}
	if kind.IsClaim() {
		evidenced := q
		evidenced.Evidenced = true
		others = append(others, evidenced)
	}
	if task != "" {
		ofTask := q
		ofTask.Task = task
		others = append(others, ofTask)
	}
	for _, other := range others {
		records, err := enoughToFill(tx, other, in.Budget)
		if err != nil {
			return err
		}
		s.add(0, records...)
	}
	if kind == ledger.Todo {
		due, err := dueTodos(tx, q)
		if err != nil {
			return err
		}
		s.add(0, due...)
	}
	return nil
}

// dueTodos returns those of q's todos that are due or recur, among the newest 500 with a date.
func dueTodos(tx *txn.Tx, q store.Query) ([]ledger.Record, error) {
	q.Kinds = []ledger.Kind{ledger.Todo}
	q.Due = true
	q.ByWeight = false
	q.Limit = 500
	todos, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	notDue := func(r ledger.Record) bool { return !r.Entry.DueBy(tx.Now) && r.Entry.Every == "" }
	return slices.DeleteFunc(todos, notDue), nil
}

// enoughToFill returns the first records that q selects, and stops short of q's limit once
// they would fill a section. The limit is worked out for the shortest entries, and most are
// several times as long, so it starts with a quarter of it.
func enoughToFill(tx *txn.Tx, q store.Query, budget int) ([]ledger.Record, error) {
	limit := q.Limit
	q.Limit = (limit + 3) / 4
	for {
		records, err := tx.Store.Records(q)
		if err != nil {
			return nil, err
		}
		if q.Limit == limit || len(records) < q.Limit || brief.FillSection(records, budget) {
			return records, nil
		}
		q.Limit = min(2*q.Limit, limit)
	}
}

// addInPlay adds the best entries of each kind that are about the files being worked on.
func (s *shortlist) addInPlay(tx *txn.Tx, in *brief.Input, q store.Query) error {
	q.Paths = filesInPlay(in)
	if len(q.Paths) == 0 {
		return nil
	}
	for _, kind := range ledger.Authored() {
		if in.Totals[kind] == 0 {
			continue
		}
		q.Kinds = []ledger.Kind{kind}
		records, err := tx.Store.Records(q)
		if err != nil {
			return err
		}
		s.add(brief.InPlay, records...)
	}
	return nil
}

// filesInPlay returns the files that were edited last, and those with uncommitted changes.
func filesInPlay(in *brief.Input) []string {
	const limit = 200 // of each
	edited := in.Trail.Edited
	paths := slices.Clone(edited[max(0, len(edited)-limit):])
	if in.Git == nil {
		return paths
	}
	dirty := in.Git.Dirty
	for _, path := range dirty[:min(len(dirty), limit)] {
		paths = append(paths, strings.TrimSuffix(path, "/"))
	}
	return paths
}

// addMatches adds the entries that match a question, and puts the best steps that do in in.Hits.
func (s *shortlist) addMatches(tx *txn.Tx, in *brief.Input, live store.Query, question string) error {
	const maxSteps = 5
	found, err := tx.Store.Search(store.Search{
		Question: question,
		Among:    store.Query{Kinds: ledger.Authored(), Live: true, Shared: live.Shared},
		Limit:    live.Limit,
	})
	if err != nil {
		return err
	}
	for i, r := range found.Records {
		if slices.Contains(live.Scopes, r.Scope) {
			s.add(brief.Matched+len(found.Records)-i, r)
		}
	}
	hits, err := history.Search(tx, rank.Ask(question), past.Filter{}, maxSteps)
	for _, hit := range hits[:min(len(hits), maxSteps)] {
		in.Hits = append(in.Hits, hit.Step)
	}
	return err
}

// addRefuted adds the refuted claims, and all that rests on them.
func (s *shortlist) addRefuted(tx *txn.Tx, q store.Query) error {
	refuted, err := tx.Store.Refuted(tx.Tree.Root)
	if err != nil {
		return err
	}
	refuted = slices.DeleteFunc(refuted, func(r ledger.Record) bool { return !r.Changed.After(q.ChangedAfter) })
	resting, err := view.RestingOn(tx, refuted...)
	if err != nil {
		return err
	}
	for _, r := range slices.Concat(refuted, resting) {
		hidden := r.Private && q.Shared
		if !hidden && slices.Contains(q.Scopes, r.Scope) {
			s.add(brief.Shaken, r)
		}
	}
	return nil
}
