package hooks

import (
	"cmp"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// This file is what a session gets by being prompted: a task, and a first turn.

// takeTask gives a session that has been prompted its task, and makes that the
// worktree's. A client that gives its MCP server no session relies on that.
func (a *call) takeTask(tx *txn.Tx) error {
	a.state.Started, a.state.Stopped, a.changed = "", a.Kind == OnStop, true
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil || !a.writing || a.Kind == OnStop && len(own.Steps) == 0 {
		return err
	}
	if err := a.hear(tx, own); err != nil {
		return err
	}
	for _, id := range trail.Briefs(a.Prompt) {
		if task, err := tx.MarkedTask(id); err != nil {
			return err
		} else if task.ID != "" {
			tx.OwnTask = &task
		}
	}
	task, err := tx.CurrentTask()
	if err == nil && (task.ID == "" || task.Status.Live()) { // after a finished one, the next entry starts another
		_, err = tx.EnsureTask("", tx.Tree.Branch)
	}
	return err
}

// hear keeps the prompt of a session that has nothing in its transcript yet.
func (a *call) hear(tx *txn.Tx, own *txn.Session) error {
	words := text.WithoutTags(a.Prompt, []string{"hook_context"})
	if a.Kind != OnPrompt || !own.IsHookOnly() || len(trail.Briefs(words)) > 0 || strings.HasPrefix(words, trail.Nudge) || strings.HasPrefix(words, "/") {
		return nil
	}
	if own.Client == "" {
		own.Session = tx.CallerSession()
	}
	own.Dir, own.Branch = cmp.Or(own.Dir, tx.Opts.Dir), cmp.Or(own.Branch, tx.Tree.Branch)
	rec := trail.NewRecorder(&own.Session, own.Steps)
	rec.Clock(tx.Now.Format(time.RFC3339Nano))
	rec.AddOnce(trail.Step{Kind: trail.Turn, Key: txn.HookOnly, Text: words})
	own.Steps, own.Unsaved, own.WasRead = rec.Steps(), rec.Changed(), true
	return tx.SaveSession(own)
}
