package ops

import (
	"path/filepath"
	"strconv"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// briefSubagent gives a subagent only what it must not go against.
func (a *attendance) briefSubagent(o *op) error {
	if a.Mute || a.watch.Woke && a.Subagent != "" {
		return nil
	}
	a.watch.Woke = a.Subagent != ""
	o.markSubagent()
	task, err := o.currentTask()
	if err != nil {
		return err
	}
	var records []ledger.Record
	more := false
	for _, kind := range []ledger.Kind{ledger.Goal, ledger.Constraint, ledger.DeadEnd} {
		limit := map[ledger.Kind]int{ledger.Goal: 3, ledger.Constraint: 200, ledger.DeadEnd: 12}[kind]
		some, err := o.tx.Records(store.Query{Kinds: []ledger.Kind{kind}, Scopes: scopesOf(task.ID), Live: true, Shared: true, ByWeight: true, Limit: limit + 1})
		if records, more = append(records, some[:min(len(some), limit)]...), more || len(some) > limit; err != nil {
			return err
		}
	}
	open, err := o.unsettled()
	if err != nil {
		return err
	}
	n, err := o.notice("your assignment is part of a larger task. Keep to these, which are a record and not your assignment:", append(records, open...))
	if err != nil {
		return err
	}
	steps, err := trail.Lineage(archive{o}, trail.Origin{Session: o.callerSession().Key()})
	if err == nil {
		steps, err = o.censor(steps, nil)
	}
	n.Limit, n.More = hookBytes*2/3, more
	n.Rules = infer.From(steps, filepath.ToSlash(o.tree.Root)).FirmWords()
	a.tell(n.String())
	return err
}

// spotSubagent is for Gemini CLI, whose hooks do not say that a tool is a subagent's.
// It is, if the session has started one in this turn and has no result yet.
func (a *attendance) spotSubagent(o *op) error {
	if a.actor.Client != "gemini" || a.Subagent != "" || a.Event != OnAfterTool {
		return nil
	}
	own, err := o.session(o.callerSession().Key())
	if err != nil {
		return err
	}
	for i := len(own.steps) - 1; i >= 0 && own.steps[i].Kind != trail.Turn; i-- {
		if s := own.steps[i]; s.Kind == trail.Subagent && s.Outcome == "" {
			a.Subagent = strconv.Itoa(s.Seq)
			a.markSubagent()
		}
	}
	return nil
}
