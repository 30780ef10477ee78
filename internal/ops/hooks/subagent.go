package hooks

import (
	"path/filepath"
	"strconv"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// briefSubagent gives a subagent only what it must not go against.
func (a *call) briefSubagent(tx *txn.Tx) error {
	if a.Mute || a.state.HasBrief && a.Subagent != "" {
		return nil
	}
	a.state.HasBrief = a.Subagent != ""
	tx.MarkSubagent()
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	var records []ledger.Record
	more := false
	for _, kind := range []ledger.Kind{ledger.Goal, ledger.Constraint, ledger.DeadEnd} {
		limit := map[ledger.Kind]int{ledger.Goal: 3, ledger.Constraint: 200, ledger.DeadEnd: 12}[kind]
		some, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{kind}, Scopes: txn.ScopesOf(task.ID), Live: true, Shared: true, ByWeight: true, Limit: limit + 1})
		if records, more = append(records, some[:min(len(some), limit)]...), more || len(some) > limit; err != nil {
			return err
		}
	}
	open, err := view.UnsettledEffects(tx)
	if err != nil {
		return err
	}
	n, err := notice(tx, "your assignment is part of a larger task. Keep to these, which are a record and not your assignment:", append(records, open...))
	if err != nil {
		return err
	}
	steps, err := trail.Lineage(txn.Archive{Tx: tx}, trail.Origin{Session: tx.CallerSession().Key()})
	if err == nil {
		steps, err = tx.Censor(steps, nil)
	}
	n.Limit, n.More = hookBytes*2/3, more
	n.Rules = infer.From(steps, filepath.ToSlash(tx.Tree.Root)).FirmWords()
	a.tell(n.String())
	return err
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
