package query

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// An Overview is where a task stands, with the project's entries that apply to it.
// Its size does not grow with the ledger.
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
	overviewRows = 8   // entries in each list
	maxWeighed   = 500 // claims whose standing is worked out
)

// OverviewOf returns the overview of the work that [briefing.Current] tells of.
func OverviewOf(ctx context.Context, l *txn.Ledger) (v Overview, err error) {
	latest, err := source.LatestIfUnbound(ctx, l)
	if err != nil {
		return v, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) error { return v.fill(tx, latest) })
	return v, err
}

func (v *Overview) fill(tx *txn.Tx, latest trail.Session) error {
	task, err := tx.ExistingTask()
	if err != nil {
		return err
	}
	if !task.Status.Live() && tx.NamedTask() == "" {
		task = ledger.Record{}
	}
	v.Task, err = taskOrNil(tx, task)
	if err != nil {
		return err
	}
	live := tx.OnlyVisible(store.Query{Scopes: txn.ScopesOf(task.ID), Live: true, Limit: overviewRows})
	if err := v.addLists(tx, live); err != nil {
		return err
	}
	if err := v.addChecks(tx, task.ID); err != nil {
		return err
	}
	if err := v.addClaims(tx, live); err != nil {
		return err
	}
	v.Disputes, err = disputes(tx, live.Scopes)
	if err != nil {
		return err
	}
	v.Brief, err = briefing.OfCaller(tx, latest, briefing.Options{})
	return err
}

// taskOrNil returns the public form of a task, or nil for a zero one.
func taskOrNil(tx *txn.Tx, r ledger.Record) (*view.Task, error) {
	if r.ID == "" {
		return nil, nil
	}
	task, err := view.TaskOf(tx, r)
	return &task, err
}

func (v *Overview) addLists(tx *txn.Tx, live store.Query) (err error) {
	lists := map[ledger.Kind]*view.Selection{
		ledger.Goal:       &v.Goals,
		ledger.Next:       &v.Next,
		ledger.Todo:       &v.Todos,
		ledger.Constraint: &v.Constraints,
	}
	for kind, list := range lists {
		live.Kinds = []ledger.Kind{kind}
		*list, err = view.SelectionOf(tx, live)
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *Overview) addChecks(tx *txn.Tx, task ledger.Hash) error {
	checks, err := view.Checklist(tx, task)
	if err != nil {
		return err
	}
	by, err := byStanding(tx, tx.Visible(checks))
	if err != nil {
		return err
	}
	worstFirst := slices.Concat(
		by[ledger.Refuted], by[ledger.Stale], by[ledger.Unconfirmed], by[ledger.Observed], by[ledger.Verified])
	v.Passing = len(by[ledger.Verified])
	v.Checks.Total = len(worstFirst)
	v.Checks.Entries, err = view.EntriesOf(tx, worstFirst[:min(len(worstFirst), 2*overviewRows)])
	return err
}

// addClaims groups the findings and dead ends by standing. It works that out only for those
// that cite evidence, since all others are unconfirmed.
func (v *Overview) addClaims(tx *txn.Tx, claims store.Query) error {
	claims.Kinds = ledger.ClaimsButChecks()
	claims.Limit = maxWeighed
	evidenced := claims
	evidenced.Evidenced = true
	weighed, err := tx.Store.Records(evidenced)
	if err != nil {
		return err
	}
	withEvidence, err := tx.Store.Count(evidenced)
	if err != nil {
		return err
	}
	all, err := tx.Store.Count(claims)
	if err != nil {
		return err
	}
	claims.Limit = overviewRows + len(weighed)
	newest, err := tx.Store.Records(claims)
	if err != nil {
		return err
	}
	bare := slices.DeleteFunc(newest, func(r ledger.Record) bool { return len(r.Evidence) > 0 })
	by, err := byStanding(tx, weighed)
	if err != nil {
		return err
	}

	v.Unweighed = withEvidence - len(weighed)
	v.Claims = map[string]view.Selection{}
	standings := []ledger.Standing{ledger.Verified, ledger.Stale, ledger.Refuted, ledger.Observed, ledger.Unconfirmed}
	for _, standing := range standings {
		records := by[standing]
		total := len(records)
		if standing == ledger.Unconfirmed {
			records = append(records, bare...)
			total += all - withEvidence
		}
		shown, err := view.EntriesOf(tx, records[:min(len(records), overviewRows)])
		if err != nil {
			return err
		}
		v.Claims[string(standing)] = view.Selection{Entries: shown, Total: total}
	}
	return nil
}

// byStanding groups claims by their standing, and keeps their order.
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
