package hooks

import (
	"cmp"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// This file holds what a session gets by being prompted: a task, and a first turn.

// takeTask gives a session that has been prompted its task, and makes that the
// worktree's. A client that gives its MCP server no session relies on that.
func (a *call) takeTask(tx *txn.Tx) error {
	a.state.Started = ""
	a.state.Stopped = a.Kind == OnStop
	a.changed = true
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil {
		return err
	}
	if !a.writing || a.Kind == OnStop && len(own.Steps) == 0 {
		return nil
	}
	if err := a.savePrompt(tx, own); err != nil {
		return err
	}
	for _, id := range trail.Briefs(a.Prompt) {
		task, err := tx.MarkedTask(id)
		if err != nil {
			return err
		}
		if task.ID != "" {
			tx.OwnTask = &task
		}
	}
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	if task.ID != "" && !task.Status.Live() {
		return nil // it is finished, and only the next entry starts another
	}
	if task.ID == "" && a.onlyGreeted(own) {
		return nil
	}
	_, err = tx.EnsureTask("", tx.Tree.Branch)
	return err
}

// typed returns the words of the prompt, or "" if it is a brief, the client's own, or forced by baton.
func (a *call) typed() string {
	words := text.WithoutTags(a.Prompt, []string{"hook_context"})
	if a.ApprovesPlan || len(trail.Briefs(words)) > 0 || strings.HasPrefix(words, trail.Nudge) {
		return ""
	}
	return words
}

// savePrompt stores the prompt as a turn, if the session has nothing in its transcript yet.
// It skips a command to the client.
func (a *call) savePrompt(tx *txn.Tx, own *txn.Session) error {
	if a.Kind != OnPrompt || !own.IsHookOnly() || own.Forgotten {
		return nil
	}
	words := a.typed()
	if strings.HasPrefix(words, "/") || words == "" {
		return nil
	}
	if own.Client == "" { // it is not stored yet
		own.Session = tx.CallerSession()
	}
	own.Dir = cmp.Or(own.Dir, tx.Opts.Dir)
	own.Branch = cmp.Or(own.Branch, tx.Tree.Branch)
	rec := trail.NewRecorder(&own.Session, own.Steps)
	rec.Clock(tx.Now.Format(time.RFC3339Nano))
	rec.AddOnce(trail.Step{Kind: trail.Turn, Key: txn.HookOnly, Text: words})
	own.Steps = rec.Steps()
	own.Unsaved = rec.Changed()
	own.WasRead = true
	return tx.SaveSession(own)
}
