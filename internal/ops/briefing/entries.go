package briefing

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// addEntries fills in the entries and effects of a brief, and counts all that there are.
// It calls await, which fills in the worktree and the trail, as late as it can, so that
// those are worked out while the ledger is read.
func addEntries(tx *txn.Tx, in *brief.Input, req Request, await func()) error {
	live := tx.OnlyVisible(store.Query{
		Scopes:   append(txn.ScopesOf(req.Task.ID), req.scopes...),
		Live:     true,
		Shared:   req.Shared,
		ByWeight: true,
	})
	live.Limit = sectionLimit(in.Budget)
	list, err := newShortlist(tx, in, req, live, await)
	if err != nil {
		return err
	}
	in.Effects, in.MoreEffects, err = briefEffects(tx, req, live.Limit)
	if err != nil {
		return err
	}
	for _, r := range list.records {
		e, err := EntryFor(tx, r, live.Shared)
		if err != nil {
			return err
		}
		e.Relevance = list.relevance[r.ID]
		if r.Task != "" && r.Task == req.Task.ID {
			e.Relevance += brief.OfTask
		}
		in.Entries = append(in.Entries, e)
	}
	if req.Audience == brief.Resumed {
		in.Ended, err = endedSince(tx, live, req.Since)
		return err
	}
	in.Rejected, err = rejectedRulings(tx, live)
	return err
}

// rejectedRulings returns the latest rulings within the scopes and the limit of q that a person turned down.
func rejectedRulings(tx *txn.Tx, q store.Query) ([]brief.Rejection, error) {
	records, err := tx.Store.Rejected(q.Limit)
	if err != nil {
		return nil, err
	}
	var list []brief.Rejection
	for _, r := range records {
		if !r.Kind.IsRuling() || !slices.Contains(q.Scopes, r.Scope) || q.Shared && r.Private || r.Entry.Text == "" {
			continue
		}
		rejection, err := view.RejectionOf(tx, r)
		if err != nil {
			return nil, err
		}
		list = append(list, forBrief(rejection))
	}
	return list, nil
}

func forBrief(r *view.Rejection) brief.Rejection {
	who := "The user"
	if r.Unconfirmed != nil && !r.Unconfirmed.Counts {
		who = "Somebody"
	}
	return brief.Rejection{
		Who:         who,
		Ref:         r.Entry.Ref,
		Kind:        r.Entry.Kind,
		Text:        r.Entry.Text,
		Reason:      r.Reason,
		Unconfirmed: r.Unconfirmed.Phrase(),
	}
}

// addVerdicts fills in the verdicts that a reader must know of, beside the one that gave e its status.
func addVerdicts(tx *txn.Tx, e *brief.Entry, shared bool) error {
	unconfirmed, err := view.UnconfirmedOf(tx, e.Record)
	if err != nil {
		return err
	}
	e.Unconfirmed = unconfirmed.Phrase()
	old, err := view.RejectedLike(tx, e.Record, shared)
	if old != nil {
		e.Repeats = new(forBrief(old))
	}
	return err
}

// sectionLimit returns the most entries that one section of a brief can hold.
func sectionLimit(budget int) int {
	if budget == brief.Unlimited {
		return wholeBriefLimit
	}
	// No entry takes fewer than 12 tokens, and no section gets a third of the budget.
	return budget/(12*3) + 1
}

// wholeBriefLimit is how many entries of a kind [Whole] takes in each order that a brief
// ranks by. The rest are only counted, and baton log lists them.
const wholeBriefLimit = 300

// endedSince returns the entries that a resumed session may still be following: those
// that it could have seen, and that were withdrawn since with nothing in their place.
func endedSince(tx *txn.Tx, q store.Query, since time.Time) ([]brief.Entry, error) {
	q.Kinds = ledger.Authored()
	q.Live = false
	q.ChangedAfter = since
	q.Limit = 0
	records, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	var ended []brief.Entry
	for _, r := range records {
		if r.Status.Live() || r.Status == ledger.Superseded || r.Added.After(since) {
			continue
		}
		reason, err := tx.Store.Reason(r.Reason)
		if err != nil {
			return nil, err
		}
		ended = append(ended, brief.Entry{Record: r, Reason: reason})
	}
	return ended, nil
}

// briefEffects returns all effects that are unsettled, then the latest settled ones of
// the task or of no task, and a count of those beyond the limit.
func briefEffects(tx *txn.Tx, req Request, limit int) (list []brief.Effect, more int, err error) {
	records, err := view.UnsettledEffects(tx)
	if err != nil {
		return nil, 0, err
	}
	q := store.Query{Kinds: []ledger.Kind{ledger.Effect}, Task: req.Task.ID, OrNoTask: true, Live: true}
	if req.Audience != brief.Successor {
		q.ChangedAfter = cmp.Or(req.Since, tx.Now.Add(-view.RecentEffect))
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
	latest, err := view.EffectsByKey(tx, found)
	if err != nil {
		return nil, 0, err
	}
	for _, r := range latest {
		if r.Outcome != "" && r.Outcome != ledger.NotDone {
			records = append(records, r)
		}
	}
	for _, r := range records {
		list = append(list, brief.Effect{Record: r, Running: view.EffectState(tx, r) == view.Running})
	}
	return list, max(0, total-limit), nil
}

// EntryFor returns a record with all that a brief says about it. With shared, the private
// entries that it replaces or contends with are left out.
func EntryFor(tx *txn.Tx, r ledger.Record, shared bool) (e brief.Entry, err error) {
	e.Record = r
	e.Step, err = view.SourceRef(tx, r)
	if err != nil {
		return e, err
	}
	e.Replaces, err = linked(tx, r.Replaces, shared)
	if err != nil {
		return e, err
	}
	e.Conflicts, err = linked(tx, r.Conflicts, shared)
	if err != nil {
		return e, err
	}
	e.Rivals, err = linked(tx, r.Rivals, shared)
	if err != nil {
		return e, err
	}
	e.Proof, err = view.ProofOf(tx, r)
	if err != nil {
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
	if err != nil {
		return e, err
	}
	for _, c := range challenges {
		ask := brief.Ask{Who: c.Asker(), Action: c.Action, Why: c.Why}
		if c.Target != nil {
			ask.Target = c.Target.Ref
		}
		e.Asks = append(e.Asks, ask)
	}
	err = addVerdicts(tx, &e, shared)
	return e, err
}

// linked returns the records with the given ids. With shared, it leaves out the private ones.
func linked(tx *txn.Tx, ids []ledger.Hash, shared bool) ([]ledger.Record, error) {
	records, err := tx.Store.Lookup(ids...)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(records, func(r ledger.Record) bool { return shared && r.Private }), nil
}
