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
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
)

// hookBytes is below the size at which clients cut a hook's output.
const hookBytes = 9000

// decideAndWriteBrief decides once more, now that the other sessions are saved, and writes the brief that is due.
func (a *call) decideAndWriteBrief(tx *txn.Tx) error {
	if err := a.decide(tx); err != nil || a.briefDue == "" {
		return err
	}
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
	room := hookBytes - len(a.Context)
	if a.Kind == OnPrompt || a.Kind == OnAfterTool {
		room -= brief.RecallBytes
	}
	req.MaxBytes = max(room, 1000)

	var b briefing.Brief
	switch {
	case a.planned != nil:
		b, err = planningBrief(tx, req, a.planned)
	case a.briefDue == OnCompacted:
		b, err = compactedBrief(tx, req)
	case a.briefDue == OnResume && task.ID != "":
		b, err = resumedBrief(tx, req, own)
	default:
		b, err = a.firstBrief(tx, req, own)
	}
	if err != nil {
		return err
	}
	a.brief = &b
	a.arrivals, err = tx.Store.Arrivals()
	return err
}

// sendBrief puts the brief before whatever else the agent is told.
func (a *call) sendBrief() {
	rest := a.Context
	a.Context = a.brief.Text
	a.tell(rest)
	a.Line = loadedLine(*a.brief)
}

// ownStory returns the story of the caller's thread, which ends with the caller's own session.
func ownStory(tx *txn.Tx) ([]trail.Step, error) {
	thread, err := tx.CurrentThread()
	if err != nil {
		return nil, err
	}
	return story.Tell(tx, story.Telling{Thread: thread, End: trail.Origin{Session: tx.CallerSession().Key()}})
}

// compactedBrief gives a session back its own trail, and that of its task.
func compactedBrief(tx *txn.Tx, req briefing.Request) (b briefing.Brief, err error) {
	req.Compacted = true
	req.Steps, err = ownStory(tx)
	if err != nil {
		return b, err
	}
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

// firstBrief returns the brief of the work that a new session goes on with, if anything is known of
// that, and else the brief of the project.
func (a *call) firstBrief(tx *txn.Tx, req briefing.Request, own *txn.Session) (briefing.Brief, error) {
	thread, err := tx.CurrentThread()
	if err != nil {
		return briefing.Brief{}, err
	}
	req.Gaps, err = a.gaps(tx, thread)
	if err != nil {
		return briefing.Brief{}, err
	}
	states, err := briefing.SharedFor(tx, req.Task)
	if err != nil {
		return briefing.Brief{}, err
	}
	if req.Task.Status.Live() || req.Task.ID == "" && len(thread.Unbound)+len(states) > 0 {
		steps, err := ownStory(tx)
		if err != nil {
			return briefing.Brief{}, err
		}
		isOwn := func(s trail.Step) bool { return s.Session.Key() == own.Key() }
		req.Steps = slices.DeleteFunc(steps, func(s trail.Step) bool { return isOwn(s) && s.Kind != trail.Plan })
		recorded, err := tx.Store.Count(store.Query{
			Kinds:  ledger.Authored(),
			Scopes: []ledger.Scope{ledger.TaskScope(req.Task.ID)},
			Live:   true,
		})
		if err != nil {
			return briefing.Brief{}, err
		}
		if recorded+len(states) > 0 || slices.ContainsFunc(req.Steps, func(s trail.Step) bool { return !isOwn(s) }) {
			return briefing.Write(tx, req)
		}
	}
	req.Task, req.ID, req.Steps = ledger.Record{}, "", nil
	return briefing.ForFreshSession(tx, req)
}

// loadedLine tells the person what a brief holds. It is empty if the brief is.
func loadedLine(b briefing.Brief) string {
	switch {
	case b.Text == "":
		return ""
	case b.Task != "" || strings.HasPrefix(b.Text, trail.Heading("", "")):
		gist := cmp.Or(b.Gist, "its record")
		return fmt.Sprintf("baton loaded the task %q: %s (about %d tokens)", b.Heading, gist, b.Tokens)
	}
	return fmt.Sprintf("baton loaded %s (about %d tokens)", cmp.Or(b.Gist, "a note"), b.Tokens)
}
