package briefing

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A shortlist is the entries that have a chance of a place in a brief. Its size
// goes with the budget and not with the ledger.
type shortlist struct {
	records   []ledger.Record
	relevance map[ledger.Hash]int
}

func (s *shortlist) add(relevance int, records []ledger.Record) {
	for _, r := range records {
		if _, listed := s.relevance[r.ID]; !listed {
			s.records = append(s.records, r)
		}
		s.relevance[r.ID] += relevance
	}
}

// candidates fills in the entries of a brief, and counts all that there are. As late as it
// can it calls await, which fills in the worktree and the trail.
func candidates(tx *txn.Tx, in *brief.Input, b Request, await func()) error {
	live := tx.OnlyVisible(store.Query{Scopes: txn.ScopesOf(b.Task.ID), Live: true, Shared: b.Shared, ByWeight: true})
	// No entry takes fewer than 12 tokens, and no section gets a third of the room.
	if live.Limit = in.Budget/36 + 1; in.Budget == brief.Unlimited {
		live.Limit = mostInWholeBrief
	}

	list := shortlist{relevance: map[ledger.Hash]int{}}
	in.Totals = map[ledger.Kind]int{}
	changed := live
	if b.Audience == brief.Resumed {
		changed.ChangedAfter = b.Since
	}
	var err error
	for _, kind := range ledger.Authored() {
		if err := shortlistKind(tx, &list, changed, kind, in, b.Task.ID); err != nil {
			return err
		}
	}
	await()
	if err := shortlistInPlay(tx, &list, changed, in); err != nil {
		return err
	}
	if b.Query != "" {
		if err := shortlistMatches(tx, &list, live, in, b.Query); err != nil {
			return err
		}
	}
	if err := shortlistRefuted(tx, &list, changed); err != nil {
		return err
	}
	if in.Effects, in.MoreEffects, err = briefEffects(tx, b, live.Limit); err != nil {
		return err
	}
	for _, r := range list.records {
		e, err := EntryFor(tx, r, live.Shared)
		if err != nil {
			return err
		}
		if e.Relevance = list.relevance[r.ID]; r.Task == b.Task.ID && r.Task != "" {
			e.Relevance += brief.OfTask
		}
		in.Entries = append(in.Entries, e)
	}
	if b.Audience == brief.Resumed {
		in.Ended, err = endedSince(tx, live, b.Since)
	}
	return err
}

// endedSince returns the entries that a resumed session may still be keeping to,
// and that were withdrawn with nothing in their place.
func endedSince(tx *txn.Tx, q store.Query, since time.Time) ([]brief.Entry, error) {
	q.Kinds, q.Live, q.ChangedAfter, q.Limit = ledger.Authored(), false, since, 0
	records, err := tx.Store.Records(q)
	var ended []brief.Entry
	for i := 0; i < len(records) && err == nil; i++ {
		if r := records[i]; !r.Status.Live() && r.Status != ledger.Superseded && !r.Added.After(since) {
			e := brief.Entry{Record: r}
			e.Reason, err = tx.Store.Reason(r.Reason)
			ended = append(ended, e)
		}
	}
	return ended, err
}

// shortlistKind counts the entries of a kind, and takes the best by each measure by which a brief ranks.
func shortlistKind(tx *txn.Tx, list *shortlist, q store.Query, kind ledger.Kind, in *brief.Input, task ledger.Hash) (err error) {
	q.Kinds = []ledger.Kind{kind}
	if in.Totals[kind], err = tx.Store.Count(q); err != nil || in.Totals[kind] == 0 {
		return err
	}
	weightiest, newest, ofTask, evidenced := q, q, q, q
	if brief.NeverCut(kind) || kind == ledger.Check { // a checklist says how many of all pass
		weightiest.Limit = 0
	}
	newest.ByWeight, ofTask.Task, evidenced.Evidenced = false, task, true
	records, err := roomful(tx, weightiest, in.Budget)
	if list.add(0, records); err != nil || len(records) == in.Totals[kind] {
		return err
	}

	for _, measure := range []struct {
		applies bool
		query   store.Query
	}{
		{!in.Since.IsZero(), newest},
		{kind.IsClaim(), evidenced},
		{task != "", ofTask},
	} {
		if !measure.applies {
			continue
		}
		records, err := roomful(tx, measure.query, in.Budget)
		if err != nil {
			return err
		}
		list.add(0, records)
	}
	if kind == ledger.Todo {
		records, err = dueTodos(tx, q)
		list.add(0, records)
	}
	return err
}

// dueTodos returns those of q's todos that are due or recur, among the newest 500 with a date.
func dueTodos(tx *txn.Tx, q store.Query) ([]ledger.Record, error) {
	q.Kinds, q.Due, q.ByWeight, q.Limit = []ledger.Kind{ledger.Todo}, true, false, 500
	todos, err := tx.Store.Records(q)
	return slices.DeleteFunc(todos, func(r ledger.Record) bool { return !r.Entry.DueBy(tx.Now) && r.Entry.Every == "" }), err
}

// roomful returns the first that q selects, and stops short of its limit once they would
// fill a section. Most entries are several times as long as the limit allows for.
func roomful(tx *txn.Tx, q store.Query, budget int) ([]ledger.Record, error) {
	most := q.Limit
	for q.Limit = (most + 3) / 4; ; q.Limit = min(2*q.Limit, most) {
		records, err := tx.Store.Records(q)
		if err != nil || q.Limit == most || len(records) < q.Limit || brief.FillSection(records, budget) {
			return records, err
		}
	}
}

// shortlistInPlay takes the best of each kind that are about the files being worked on.
func shortlistInPlay(tx *txn.Tx, list *shortlist, q store.Query, in *brief.Input) error {
	q.Paths = filesInPlay(in)
	for _, kind := range ledger.Authored() {
		if q.Kinds = []ledger.Kind{kind}; in.Totals[kind] == 0 || len(q.Paths) == 0 {
			continue
		}
		records, err := tx.Store.Records(q)
		if err != nil {
			return err
		}
		list.add(brief.InPlay, records)
	}
	return nil
}

func filesInPlay(in *brief.Input) []string {
	const most = 200
	paths := slices.Clone(in.Trail.Edited[max(0, len(in.Trail.Edited)-most):])
	if in.Git != nil {
		for _, p := range in.Git.Dirty[:min(len(in.Git.Dirty), most)] {
			paths = append(paths, strings.TrimSuffix(p, "/"))
		}
	}
	return paths
}

func shortlistMatches(tx *txn.Tx, list *shortlist, live store.Query, in *brief.Input, query string) error {
	found, err := tx.Store.Search(store.Search{Question: query, Among: store.Query{Kinds: ledger.Authored(), Live: true, Shared: live.Shared}, Trail: true, Limit: live.Limit})
	for i, hit := range found.Hits {
		if hit.Step != nil && len(in.Hits) < 5 {
			in.Hits = append(in.Hits, hit.Step.Step)
		} else if hit.Record != nil && slices.Contains(live.Scopes, hit.Record.Scope) {
			list.add(brief.Matched+len(found.Hits)-i, []ledger.Record{*hit.Record})
		}
	}
	return err
}

// shortlistRefuted takes the refuted claims, and all that rests on them.
func shortlistRefuted(tx *txn.Tx, list *shortlist, live store.Query) error {
	refuted, err := tx.Store.Refuted(tx.Tree.Root)
	if err != nil {
		return err
	}
	refuted = slices.DeleteFunc(refuted, func(r ledger.Record) bool { return !r.Changed.After(live.ChangedAfter) })
	resting, err := view.RestingOn(tx, refuted...)
	list.add(brief.Shaken, slices.DeleteFunc(append(refuted, resting...), func(r ledger.Record) bool {
		return !slices.Contains(live.Scopes, r.Scope) || r.Private && live.Shared
	}))
	return err
}

// briefEffects returns all effects that are unsettled, and the latest others of
// the task or of none, with a count of the rest.
func briefEffects(tx *txn.Tx, b Request, limit int) (list []brief.Effect, more int, err error) {
	open, err := view.UnsettledEffects(tx)
	if err != nil {
		return nil, 0, err
	}
	q := store.Query{Kinds: []ledger.Kind{ledger.Effect}, Task: b.Task.ID, OrNoTask: true, Live: true}
	if b.Audience != brief.Successor {
		q.ChangedAfter = cmp.Or(b.Since, tx.Now.Add(-view.RecentEffect))
	}
	total, err := tx.Store.Count(q)
	if err != nil {
		return nil, 0, err
	}
	q.Limit = limit
	found, err := tx.Store.Records(q)
	if err != nil {
		return nil, 0, err
	}
	settled, err := view.EffectsByKey(tx, found)
	for _, r := range append(open, slices.DeleteFunc(settled, func(r ledger.Record) bool { return r.Outcome == "" || r.Outcome == ledger.NotDone })...) {
		list = append(list, brief.Effect{Record: r, Running: view.StateOf(tx, r) == view.Running})
	}
	return list, max(0, total-limit), err
}

func EntryFor(tx *txn.Tx, r ledger.Record, shared bool) (e brief.Entry, err error) {
	e.Record = r
	if e.Step, err = view.SourceRef(tx, r); err != nil {
		return e, err
	}
	hidden := func(r ledger.Record) bool { return r.Private && shared }
	for list, ids := range map[*[]ledger.Record][]ledger.Hash{&e.Replaces: r.Replaces, &e.Conflicts: r.Conflicts, &e.Rivals: r.Rivals} {
		if *list, err = tx.Store.Lookup(ids...); err != nil {
			return e, err
		}
		*list = slices.DeleteFunc(*list, hidden)
	}
	if e.Proof, err = view.ProofOf(tx, r); err != nil {
		return e, err
	}
	shaky, err := view.ShakyPremises(tx, r)
	if err != nil {
		return e, err
	}
	for _, p := range shaky {
		e.Premises = append(e.Premises, brief.Premise{Record: p.Record, Refuted: p.Refuted})
	}
	challenges, err := view.ChallengesOf(tx, r)
	for _, c := range challenges {
		ask := brief.Ask{Action: c.Action, Why: c.Why}
		if c.Target != nil {
			ask.Target = c.Target.Ref
		}
		e.Asks = append(e.Asks, ask)
	}
	return e, err
}
