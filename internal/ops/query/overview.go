package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// An Overview is where a task stands, with the project's entries that apply to it.
// Its size does not go with the ledger's.
type Overview struct {
	Task        *view.Task     `json:"task,omitempty"` // nil if there is none, and then it is the project's alone
	Goals       view.Selection `json:"goals"`
	Next        view.Selection `json:"next"`
	Todos       view.Selection `json:"todos"` // the open ones
	Constraints view.Selection `json:"constraints"`
	// Checks has those that do not pass first. Passing counts the verified ones.
	Checks  view.Selection `json:"checks"`
	Passing int            `json:"passing"`
	// Claims holds the findings and dead ends by standing. Of those that cite evidence
	// only the newest 500 are weighed, and Unweighed counts the rest.
	Claims    map[string]view.Selection `json:"claims"`
	Unweighed int                       `json:"unweighed"`
	Disputes
	Brief briefing.Brief `json:"brief"` // as [briefing.Current] gives it for the task
}

const (
	overviewRows = 8
	mostWeighed  = 500
)

// OverviewOf returns that of the caller's task or, if it has none that is unfinished,
// of the newest unfinished one.
func OverviewOf(ctx context.Context, l *txn.Ledger) (v Overview, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		task, err := shownTask(tx)
		if err == nil && task.ID != "" {
			v.Task = new(view.Task)
			*v.Task, err = view.TaskOf(tx, task)
		}
		live := tx.OnlyVisible(store.Query{Scopes: txn.ScopesOf(task.ID), Live: true, Limit: overviewRows})
		for kind, s := range map[ledger.Kind]*view.Selection{ledger.Goal: &v.Goals, ledger.Next: &v.Next, ledger.Todo: &v.Todos, ledger.Constraint: &v.Constraints} {
			if live.Kinds = []ledger.Kind{kind}; err == nil {
				*s, err = view.SelectionOf(tx, live)
			}
		}
		if err == nil {
			err = v.addChecks(tx, task.ID)
		}
		if err == nil {
			err = v.addClaims(tx, live)
		}
		if err == nil {
			v.Disputes, err = disputes(tx, live.Scopes)
		}
		if err == nil {
			v.Brief, err = briefing.OfTask(tx, task, briefing.BriefOptions{})
		}
		return err
	})
	return v, err
}

func shownTask(tx *txn.Tx) (ledger.Record, error) {
	task, err := tx.ReadTask()
	if err != nil || task.Status.Live() || tx.NamedTask() != "" {
		return task, err
	}
	newest, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Task}, Live: true, Limit: 1})
	if len(newest) == 0 {
		return ledger.Record{}, err
	}
	return newest[0], err
}

func (v *Overview) addChecks(tx *txn.Tx, task ledger.Hash) error {
	checks, err := view.Checklist(tx, task)
	if err != nil {
		return err
	}
	by, err := byStanding(tx, tx.Visible(checks))
	ordered := slices.Concat(by[ledger.Refuted], by[ledger.Stale], by[ledger.Unconfirmed], by[ledger.Observed], by[ledger.Verified])
	v.Checks.Total, v.Passing = len(ordered), len(by[ledger.Verified])
	if err != nil {
		return err
	}
	v.Checks.Entries, err = view.EntriesOf(tx, ordered[:min(len(ordered), 2*overviewRows)])
	return err
}

func (v *Overview) addClaims(tx *txn.Tx, live store.Query) error {
	live.Kinds, live.Limit = []ledger.Kind{ledger.Finding, ledger.DeadEnd}, mostWeighed
	evidenced := live
	evidenced.Evidenced = true
	weighed, err1 := tx.Store.Records(evidenced)
	cited, err2 := tx.Store.Count(evidenced)
	all, err3 := tx.Store.Count(live)
	live.Limit = overviewRows + len(weighed)
	newest, err4 := tx.Store.Records(live)
	by, err5 := byStanding(tx, weighed)
	if err := cmp.Or(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	v.Claims, v.Unweighed = map[string]view.Selection{}, cited-len(weighed)
	for _, standing := range []ledger.Standing{ledger.Verified, ledger.Stale, ledger.Refuted, ledger.Observed, ledger.Unconfirmed} {
		records, total := by[standing], len(by[standing])
		if standing == ledger.Unconfirmed {
			total += all - cited
			records = append(records, slices.DeleteFunc(newest, func(r ledger.Record) bool { return len(r.Evidence) > 0 })...)
		}
		entries, err := view.EntriesOf(tx, records[:min(len(records), overviewRows)])
		if err != nil {
			return err
		}
		v.Claims[string(standing)] = view.Selection{Entries: entries, Total: total}
	}
	return nil
}

func byStanding(tx *txn.Tx, claims []ledger.Record) (map[ledger.Standing][]ledger.Record, error) {
	by := map[ledger.Standing][]ledger.Record{}
	for _, claim := range claims {
		p, err := view.ProofOf(tx, claim)
		if err != nil {
			return nil, err
		}
		by[p.Standing] = append(by[p.Standing], claim)
	}
	return by, nil
}
