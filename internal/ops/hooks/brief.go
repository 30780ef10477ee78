package hooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
)

// hookBytes is below the size at which clients cut a hook's output.
const hookBytes = 9000

// sendBrief writes the brief that is due, and puts it before whatever else the agent is told.
func (a *call) sendBrief(tx *txn.Tx) error {
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil {
		return err
	}
	req := briefing.Request{Task: task, ID: task.Ref}
	req.Budget = a.settings.Hooks.Budget
	req.MaxBytes = max(hookBytes-len(a.Context), 1000)

	var b briefing.Brief
	switch {
	case a.briefDue == OnCompacted:
		b, err = a.compactedBrief(tx, req, own)
	case a.briefDue == OnResume && task.ID != "":
		b, err = resumedBrief(tx, req, own)
	default:
		b, err = a.firstBrief(tx, req)
	}
	if err != nil {
		return err
	}
	a.Context = strings.TrimSuffix(b.Text+"\n"+a.Context, "\n")
	if b.Text == "" {
		a.Context = strings.TrimPrefix(a.Context, "\n")
	}
	a.Line = loadedLine(b)
	return nil
}

// compactedBrief gives a session back its own trail, and what it had inherited.
func (a *call) compactedBrief(tx *txn.Tx, req briefing.Request, own *txn.Session) (briefing.Brief, error) {
	steps, err := trail.Lineage(txn.Archive{Tx: tx}, trail.Origin{Session: own.Key()})
	if err != nil {
		return briefing.Brief{}, err
	}
	req.Steps = steps
	req.Compacted = true
	req.ID = cmp.Or(a.marker, req.ID)
	return briefing.Write(tx, req)
}

// resumedBrief tells a session what others have done on its task since it last worked.
func resumedBrief(tx *txn.Tx, req briefing.Request, own *txn.Session) (briefing.Brief, error) {
	steps, err := briefing.TaskSteps(tx, req.Task)
	if err != nil {
		return briefing.Brief{}, err
	}
	req.Audience = brief.Resumed
	req.Since = cmp.Or(own.Last, own.Seen)
	req.Steps = slices.DeleteFunc(steps, func(s trail.Step) bool {
		return s.Session.Key() == own.Key() || !s.At.After(req.Since)
	})
	return briefing.Write(tx, req)
}

// firstBrief returns the brief of the task that a new session takes, if anything is known of
// that task, and else the brief of the project.
func (a *call) firstBrief(tx *txn.Tx, req briefing.Request) (briefing.Brief, error) {
	gaps, err := a.gaps(tx, req.Task.ID)
	if err != nil {
		return briefing.Brief{}, err
	}
	req.Gaps = gaps
	if req.Task.Status.Live() {
		steps, err := briefing.TaskSteps(tx, req.Task)
		if err != nil {
			return briefing.Brief{}, err
		}
		own := tx.CallerSession().Key()
		req.Steps = slices.DeleteFunc(steps, func(s trail.Step) bool { return s.Session.Key() == own })
		recorded, err := tx.Store.Count(store.Query{
			Kinds:  ledger.Authored(),
			Scopes: []ledger.Scope{ledger.TaskScope(req.Task.ID)},
			Live:   true,
		})
		if err != nil {
			return briefing.Brief{}, err
		}
		if recorded > 0 || len(req.Steps) > 0 {
			return briefing.Write(tx, req)
		}
	}
	req.Task, req.ID = ledger.Record{}, ""
	return briefing.ForFreshSession(tx, req)
}

// loadedLine tells the person what a brief holds. It is empty if the brief is.
func loadedLine(b briefing.Brief) string {
	switch {
	case b.Text == "":
		return ""
	case b.Task != "":
		gist := cmp.Or(b.Gist, "its record")
		return fmt.Sprintf("baton loaded the task %s: %s (about %d tokens)", b.Task, gist, b.Tokens)
	}
	return fmt.Sprintf("baton loaded %s (about %d tokens)", cmp.Or(b.Gist, "a note"), b.Tokens)
}
