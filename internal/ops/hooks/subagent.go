package hooks

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

const leadSubagent = "your assignment is part of a larger task. " +
	"Keep to these, which are a record and not your assignment:"

// briefSubagent gives a subagent only what it must not go against. One with an id is told once.
func (a *call) briefSubagent(tx *txn.Tx) error {
	if a.Mute || a.state.HasBrief && a.Subagent != "" {
		return nil
	}
	a.state.HasBrief = a.Subagent != ""
	tx.MarkSubagent()
	records, more, err := subagentRecords(tx)
	if err != nil {
		return err
	}
	n, err := notice(tx, leadSubagent, records)
	if err != nil {
		return err
	}
	steps, err := ownStory(tx)
	if err != nil {
		return err
	}
	steps, err = tx.Censor(steps, nil)
	if err != nil {
		return err
	}
	n.Entries = append(a.rulesForAllProjects(tx), n.Entries...)
	n.Limit = hookBytes * 2 / 3
	n.More = more
	n.Rules = infer.From(steps, filepath.ToSlash(tx.Tree.Root)).FirmWords()
	n.Standing, err = recalling.Rules(tx)
	a.tell(n.String())
	return err
}

// rulesForAllProjects returns the user's constraints and profiles that are in force in every project.
func (a *call) rulesForAllProjects(tx *txn.Tx) (rules []brief.Entry) {
	records, err := everywhere.Records(tx)
	a.tolerate(err)
	for _, r := range slices.Backward(records) {
		if r.Status.Live() {
			rules = append(rules, brief.Entry{Record: r})
		}
	}
	return rules
}

// subagentRecords returns the shared goals, constraints and dead ends of the caller's task, and
// the unsettled effects. It also reports whether it left any out.
func subagentRecords(tx *txn.Tx) (records []ledger.Record, more bool, err error) {
	task, err := tx.CurrentTask()
	if err != nil {
		return nil, false, err
	}
	for _, part := range []struct {
		kind  ledger.Kind
		limit int
	}{
		{ledger.Goal, 3},
		{ledger.Constraint, 200},
		{ledger.DeadEnd, 12},
	} {
		found, err := tx.Store.Records(store.Query{
			Kinds:    []ledger.Kind{part.kind},
			Scopes:   txn.ScopesOf(task.ID),
			Live:     true,
			Shared:   true,
			ByWeight: true,
			Limit:    part.limit + 1,
		})
		if err != nil {
			return nil, false, err
		}
		if len(found) > part.limit {
			found = found[:part.limit]
			more = true
		}
		records = append(records, found...)
	}
	unsettled, err := view.UnsettledEffects(tx)
	return append(records, unsettled...), more, err
}

// spotSubagent is for a client whose hooks do not say that a tool is a subagent's.
// It is, if the session has started one in this turn and has no result yet.
func (a *call) spotSubagent(tx *txn.Tx) error {
	client, _ := agent.Named(a.Actor.Client)
	if !client.Hooks.HidesSubagents || a.Subagent != "" || a.Kind != OnAfterTool {
		return nil
	}
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil {
		return err
	}
	for i := len(own.Steps) - 1; i >= 0 && own.Steps[i].Kind != trail.Turn; i-- {
		if s := own.Steps[i]; s.Kind == trail.Subagent && s.Outcome == "" {
			a.Subagent = strconv.Itoa(s.Seq)
			a.MarkSubagent()
		}
	}
	return nil
}
