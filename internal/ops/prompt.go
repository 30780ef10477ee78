package ops

import (
	"cmp"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file is what a session gets by being prompted: a task, and a first turn.

// takeTask gives a session that has been prompted its task, and makes that the
// worktree's. A client that gives its MCP server no session relies on that.
func (a *attendance) takeTask(o *op) error {
	a.watch.Started, a.watch.Stopped, a.changed = "", a.Event == OnStop, true
	own, err := o.session(o.callerSession().Key())
	if err != nil || !a.writing || a.Event == OnStop && len(own.steps) == 0 {
		return err
	}
	if err := a.hear(o, own); err != nil {
		return err
	}
	for _, id := range trail.Briefs(a.Prompt) {
		if task, err := o.markedTask(id); err != nil {
			return err
		} else if task.ID != "" {
			o.own = &task
		}
	}
	task, err := o.currentTask()
	if err == nil && (task.ID == "" || task.Status.Live()) { // after a finished one, the next entry starts another
		_, err = o.ensureTask("", o.tree.Branch)
	}
	return err
}

// hear keeps the prompt of a session that has nothing in its transcript yet.
func (a *attendance) hear(o *op, own *session) error {
	words := text.WithoutTags(a.Prompt, []string{"hook_context"})
	if a.Event != OnPrompt || !own.heardOnly() || len(trail.Briefs(words)) > 0 || strings.HasPrefix(words, trail.Nudge) || strings.HasPrefix(words, "/") {
		return nil
	}
	if own.Client == "" {
		own.Session = o.callerSession()
	}
	own.Dir, own.Branch = cmp.Or(own.Dir, o.opts.Dir), cmp.Or(own.Branch, o.tree.Branch)
	rec := trail.NewRecorder(&own.Session, own.steps)
	rec.Clock(o.now.Format(time.RFC3339Nano))
	rec.AddOnce(trail.Step{Kind: trail.Turn, Key: heard, Text: words})
	own.steps, own.unsaved, own.read = rec.Steps(), rec.Changed(), true
	return o.save(own)
}
