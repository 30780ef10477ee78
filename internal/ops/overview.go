package ops

import (
	"cmp"
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// An Overview is where a task stands, with the project's entries that apply to it.
// Its size does not go with the ledger's.
type Overview struct {
	Task        *Task     `json:"task,omitempty"` // nil if there is none, and then it is the project's alone
	Goals       Selection `json:"goals"`
	Next        Selection `json:"next"`
	Todos       Selection `json:"todos"` // the open ones
	Constraints Selection `json:"constraints"`
	// Checks has those that do not pass first. Passing counts the verified ones.
	Checks  Selection `json:"checks"`
	Passing int       `json:"passing"`
	// Claims holds the findings and dead ends by standing. Of those that cite evidence
	// only the newest 500 are weighed, and Unweighed counts the rest.
	Claims    map[string]Selection `json:"claims"`
	Unweighed int                  `json:"unweighed"`
	Disputes
	Brief Brief `json:"brief"` // as [Ledger.Brief] gives it for the task
}

const (
	overviewRows = 8
	mostWeighed  = 500
)

// Overview returns that of the caller's task or, if it has none that is unfinished,
// of the newest unfinished one.
func (l *Ledger) Overview(ctx context.Context) (v Overview, err error) {
	err = l.read(ctx, func(o *op) error {
		task, err := o.shownTask()
		if err == nil && task.ID != "" {
			v.Task = new(Task)
			*v.Task, err = o.describe(task)
		}
		live := o.onlyVisible(store.Query{Scopes: scopesOf(task.ID), Live: true, Limit: overviewRows})
		for kind, s := range map[ledger.Kind]*Selection{ledger.Goal: &v.Goals, ledger.Next: &v.Next, ledger.Todo: &v.Todos, ledger.Constraint: &v.Constraints} {
			if live.Kinds = []ledger.Kind{kind}; err == nil {
				*s, err = o.selection(live)
			}
		}
		if err == nil {
			err = v.addChecks(o, task.ID)
		}
		if err == nil {
			err = v.addClaims(o, live)
		}
		if err == nil {
			v.Disputes, err = o.disputes(live.Scopes)
		}
		if err == nil {
			v.Brief, err = o.taskBrief(task, BriefOptions{})
		}
		return err
	})
	return v, err
}

func (o *op) shownTask() (ledger.Record, error) {
	task, err := o.readTask()
	if err != nil || task.Status.Live() || o.namedTask() != "" {
		return task, err
	}
	newest, err := o.tx.Records(store.Query{Kinds: []ledger.Kind{ledger.Task}, Live: true, Limit: 1})
	if len(newest) == 0 {
		return ledger.Record{}, err
	}
	return newest[0], err
}

func (v *Overview) addChecks(o *op, task ledger.Hash) error {
	checks, err := o.checklist(task)
	if err != nil {
		return err
	}
	by, err := o.byStanding(o.visible(checks))
	ordered := slices.Concat(by[ledger.Refuted], by[ledger.Stale], by[ledger.Unconfirmed], by[ledger.Observed], by[ledger.Verified])
	v.Checks.Total, v.Passing = len(ordered), len(by[ledger.Verified])
	v.Checks.Entries, err = o.entries(ordered[:min(len(ordered), 2*overviewRows)], err)
	return err
}

func (v *Overview) addClaims(o *op, live store.Query) error {
	live.Kinds, live.Limit = []ledger.Kind{ledger.Finding, ledger.DeadEnd}, mostWeighed
	evidenced := live
	evidenced.Evidenced = true
	weighed, err1 := o.tx.Records(evidenced)
	cited, err2 := o.tx.Count(evidenced)
	all, err3 := o.tx.Count(live)
	live.Limit = overviewRows + len(weighed)
	newest, err4 := o.tx.Records(live)
	by, err5 := o.byStanding(weighed)
	if err := cmp.Or(err1, err2, err3, err4, err5); err != nil {
		return err
	}
	v.Claims, v.Unweighed = map[string]Selection{}, cited-len(weighed)
	for _, standing := range []ledger.Standing{ledger.Verified, ledger.Stale, ledger.Refuted, ledger.Observed, ledger.Unconfirmed} {
		records, total := by[standing], len(by[standing])
		if standing == ledger.Unconfirmed {
			total += all - cited
			records = append(records, slices.DeleteFunc(newest, func(r ledger.Record) bool { return len(r.Evidence) > 0 })...)
		}
		entries, err := o.entries(records[:min(len(records), overviewRows)], nil)
		if err != nil {
			return err
		}
		v.Claims[string(standing)] = Selection{entries, total}
	}
	return nil
}

func (o *op) byStanding(claims []ledger.Record) (map[ledger.Standing][]ledger.Record, error) {
	by := map[ledger.Standing][]ledger.Record{}
	for _, claim := range claims {
		p, err := o.proof(claim)
		if err != nil {
			return nil, err
		}
		by[p.Standing] = append(by[p.Standing], claim)
	}
	return by, nil
}
