package evidence

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// ChooseReruns returns the reruns that [Verify] would make with opts, and runs nothing.
// They include those that are refused or lack permission.
func ChooseReruns(tx *txn.Tx, opts VerifyOptions) ([]Rerun, error) {
	if len(opts.IDs) > 0 {
		return namedReruns(tx, opts.IDs)
	}
	task, err := tx.ExistingTask()
	if err != nil {
		return nil, err
	}
	live := tx.OnlyVisible(store.Query{Kinds: ledger.Claims(), Scopes: txn.ScopesOf(task.ID), Live: true})
	reruns, err := allReruns(tx, live)
	if err != nil {
		return nil, err
	}
	if opts.All || len(reruns) == 0 {
		return reruns, nil
	}
	live.Kinds = []ledger.Kind{ledger.Next, ledger.Goal, ledger.Check}
	decisive, err := groundsOf(tx, live)
	if err != nil {
		return nil, err
	}
	ofTask := func(r Rerun) bool { return r.Claim.Task == task.ID || r.Claim.Scope != ledger.Project }
	best := slices.MinFunc(reruns, func(a, b Rerun) int {
		return cmp.Or(
			trueFirst(a.Refusal == "", b.Refusal == ""),
			trueFirst(decisive[a.Claim.ID], decisive[b.Claim.ID]),
			trueFirst(ofTask(a), ofTask(b)),
			trueFirst(a.Permitted, b.Permitted),
			cmp.Compare(a.millis, b.millis),
		)
	})
	return []Rerun{best}, nil
}

// trueFirst is the comparison that sorts true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// allReruns returns a rerun for each claim of q that has a command, oldest first.
func allReruns(tx *txn.Tx, q store.Query) ([]Rerun, error) {
	q.Kinds = []ledger.Kind{ledger.Check}
	checks, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	q.Kinds = ledger.ClaimsButChecks()
	q.Evidenced = true
	others, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	claims := slices.Concat(checks, others)
	slices.SortStableFunc(claims, func(a, b ledger.Record) int { return cmp.Compare(a.Clock, b.Clock) })

	var reruns []Rerun
	for _, claim := range claims {
		testable := len(claim.Evidence) > 0 || claim.Entry.Command != ""
		if !testable || claim.AwaitsSuperseding() {
			continue
		}
		r, err := RerunOf(tx, claim)
		if err != nil {
			return nil, err
		}
		if r.Dir != "" {
			reruns = append(reruns, r)
		}
	}
	return reruns, nil
}

// groundsOf returns all that the entries of q rest on or cite, directly or not.
func groundsOf(tx *txn.Tx, q store.Query) (map[ledger.Hash]bool, error) {
	queue, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	grounds := map[ledger.Hash]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		var fresh []ledger.Hash
		for _, id := range slices.Concat(queue[0].Because, queue[0].Evidence) {
			if !grounds[id] {
				grounds[id] = true
				fresh = append(fresh, id)
			}
		}
		more, err := tx.Store.Lookup(fresh...)
		if err != nil {
			return nil, err
		}
		queue = append(queue, more...)
	}
	return grounds, nil
}

func namedReruns(tx *txn.Tx, ids []string) ([]Rerun, error) {
	var reruns []Rerun
	for _, id := range ids {
		if _, _, isStep := trail.ParseStepRef(id); isStep {
			return nil, ledger.Refusedf("%s is a step of the trail, and those are never run again; use baton run", id)
		}
		claim, err := tx.Store.Resolve(id)
		if err != nil {
			return nil, err
		}
		if !claim.Kind.IsClaim() || !claim.Status.Live() || !tx.MaySee(claim) {
			return nil, ledger.Refusedf("%s is a %s %s; only a live finding, dead end or check can be verified",
				claim.Ref, claim.Status, claim.Kind)
		}
		r, err := RerunOf(tx, claim)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(reruns, func(had Rerun) bool { return had.Claim.ID == claim.ID }) {
			reruns = append(reruns, r)
		}
	}
	return reruns, nil
}
