package ops

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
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
func (o *op) candidates(in *brief.Input, b briefing, await func()) error {
	live := o.onlyVisible(store.Query{Scopes: scopesOf(b.task.ID), Live: true, Shared: b.shared, ByWeight: true})
	// No entry takes fewer than 12 tokens, and no section gets a third of the room.
	if live.Limit = in.Budget/36 + 1; in.Budget == brief.Unlimited {
		live.Limit = mostInWholeBrief
	}

	list := shortlist{relevance: map[ledger.Hash]int{}}
	in.Totals = map[ledger.Kind]int{}
	changed := live
	if b.audience == brief.Resumed {
		changed.ChangedAfter = b.since
	}
	var err error
	for _, kind := range ledger.Authored() {
		if err := o.shortlistKind(&list, changed, kind, in, b.task.ID); err != nil {
			return err
		}
	}
	await()
	if err := o.shortlistInPlay(&list, changed, in); err != nil {
		return err
	}
	if b.Query != "" {
		if err := o.shortlistMatches(&list, live, in, b.Query); err != nil {
			return err
		}
	}
	if err := o.shortlistRefuted(&list, changed); err != nil {
		return err
	}
	if in.Effects, in.MoreEffects, err = o.briefEffects(b, live.Limit); err != nil {
		return err
	}
	for _, r := range list.records {
		e, err := o.briefEntry(r, live.Shared)
		if err != nil {
			return err
		}
		if e.Relevance = list.relevance[r.ID]; r.Task == b.task.ID && r.Task != "" {
			e.Relevance += brief.OfTask
		}
		in.Entries = append(in.Entries, e)
	}
	if b.audience == brief.Resumed {
		in.Ended, err = o.endedSince(live, b.since)
	}
	return err
}

// endedSince returns the entries that a resumed session may still be keeping to,
// and that were withdrawn with nothing in their place.
func (o *op) endedSince(q store.Query, since time.Time) ([]brief.Entry, error) {
	q.Kinds, q.Live, q.ChangedAfter, q.Limit = ledger.Authored(), false, since, 0
	records, err := o.tx.Records(q)
	var ended []brief.Entry
	for i := 0; i < len(records) && err == nil; i++ {
		if r := records[i]; !r.Status.Live() && r.Status != ledger.Superseded && !r.Added.After(since) {
			e := brief.Entry{Record: r}
			e.Reason, err = o.tx.Reason(r.Reason)
			ended = append(ended, e)
		}
	}
	return ended, err
}

// shortlistKind counts the entries of a kind, and takes the best by each measure by which a brief ranks.
func (o *op) shortlistKind(list *shortlist, q store.Query, kind ledger.Kind, in *brief.Input, task ledger.Hash) (err error) {
	q.Kinds = []ledger.Kind{kind}
	if in.Totals[kind], err = o.tx.Count(q); err != nil || in.Totals[kind] == 0 {
		return err
	}
	weightiest, newest, ofTask, evidenced := q, q, q, q
	if brief.NeverCut(kind) || kind == ledger.Check { // a checklist says how many of all pass
		weightiest.Limit = 0
	}
	newest.ByWeight, ofTask.Task, evidenced.Evidenced = false, task, true
	records, err := o.roomful(weightiest, in.Budget)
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
		records, err := o.roomful(measure.query, in.Budget)
		if err != nil {
			return err
		}
		list.add(0, records)
	}
	if kind == ledger.Todo {
		records, err = o.dueTodos(q)
		list.add(0, records)
	}
	return err
}

// dueTodos returns those of q's todos that are due or recur, among the newest 500 with a date.
func (o *op) dueTodos(q store.Query) ([]ledger.Record, error) {
	q.Kinds, q.Due, q.ByWeight, q.Limit = []ledger.Kind{ledger.Todo}, true, false, 500
	todos, err := o.tx.Records(q)
	return slices.DeleteFunc(todos, func(r ledger.Record) bool { return !r.Entry.DueBy(o.now) && r.Entry.Every == "" }), err
}

// roomful returns the first that q selects, and stops short of its limit once they would
// fill a section. Most entries are several times as long as the limit allows for.
func (o *op) roomful(q store.Query, budget int) ([]ledger.Record, error) {
	most := q.Limit
	for q.Limit = (most + 3) / 4; ; q.Limit = min(2*q.Limit, most) {
		records, err := o.tx.Records(q)
		if err != nil || q.Limit == most || len(records) < q.Limit || brief.FillSection(records, budget) {
			return records, err
		}
	}
}

// shortlistInPlay takes the best of each kind that are about the files being worked on.
func (o *op) shortlistInPlay(list *shortlist, q store.Query, in *brief.Input) error {
	q.Paths = filesInPlay(in)
	for _, kind := range ledger.Authored() {
		if q.Kinds = []ledger.Kind{kind}; in.Totals[kind] == 0 || len(q.Paths) == 0 {
			continue
		}
		records, err := o.tx.Records(q)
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

func (o *op) shortlistMatches(list *shortlist, live store.Query, in *brief.Input, query string) error {
	found, err := o.tx.Search(store.Search{Question: query, Among: store.Query{Kinds: ledger.Authored(), Live: true, Shared: live.Shared}, Trail: true, Limit: live.Limit})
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
func (o *op) shortlistRefuted(list *shortlist, live store.Query) error {
	refuted, err := o.tx.Refuted(o.tree.Root)
	if err != nil {
		return err
	}
	refuted = slices.DeleteFunc(refuted, func(r ledger.Record) bool { return !r.Changed.After(live.ChangedAfter) })
	resting, err := o.restingOn(refuted...)
	list.add(brief.Shaken, slices.DeleteFunc(append(refuted, resting...), func(r ledger.Record) bool {
		return !slices.Contains(live.Scopes, r.Scope) || r.Private && live.Shared
	}))
	return err
}

// briefEffects returns all effects that are unsettled, and the latest others of
// the task or of none, with a count of the rest.
func (o *op) briefEffects(b briefing, limit int) (list []brief.Effect, more int, err error) {
	open, err := o.unsettled()
	if err != nil {
		return nil, 0, err
	}
	q := store.Query{Kinds: []ledger.Kind{ledger.Effect}, Task: b.task.ID, OrNoTask: true, Live: true}
	if b.audience != brief.Successor {
		q.ChangedAfter = cmp.Or(b.since, o.now.Add(-recentEffect))
	}
	total, err := o.tx.Count(q)
	if err != nil {
		return nil, 0, err
	}
	q.Limit = limit
	settled, err := o.byKey(o.tx.Records(q))
	for _, r := range append(open, slices.DeleteFunc(settled, func(r ledger.Record) bool { return r.Outcome == "" || r.Outcome == ledger.NotDone })...) {
		list = append(list, brief.Effect{Record: r, Running: o.stateOf(r) == running})
	}
	return list, max(0, total-limit), err
}

func (o *op) briefEntry(r ledger.Record, shared bool) (e brief.Entry, err error) {
	e.Record = r
	if e.Step, err = o.sourceRef(r); err != nil {
		return e, err
	}
	hidden := func(r ledger.Record) bool { return r.Private && shared }
	for list, ids := range map[*[]ledger.Record][]ledger.Hash{&e.Replaces: r.Replaces, &e.Conflicts: r.Conflicts, &e.Rivals: r.Rivals} {
		if *list, err = o.tx.Lookup(ids...); err != nil {
			return e, err
		}
		*list = slices.DeleteFunc(*list, hidden)
	}
	if e.Proof, err = o.proof(r); err != nil {
		return e, err
	}
	shaky, err := o.shakyPremises(r)
	if err != nil {
		return e, err
	}
	for _, p := range shaky {
		e.Premises = append(e.Premises, brief.Premise{Record: p.Record, Refuted: p.refuted})
	}
	challenges, err := o.challenges(r)
	for _, c := range challenges {
		ask := brief.Ask{Action: c.Action, Why: c.Why}
		if c.Target != nil {
			ask.Target = c.Target.Ref
		}
		e.Asks = append(e.Asks, ask)
	}
	return e, err
}
