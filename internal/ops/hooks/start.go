package hooks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
)

// This file decides when a session gets a brief from a hook, and which.

// hookBytes is below the size at which clients cut a hook's output.
const hookBytes = 9000

// start answers the event by which a client says that a session begins, or goes on.
func (a *call) start(tx *txn.Tx) error {
	w, event := &a.state, a.Kind
	if w.Started == event && tx.Now.Sub(w.StartedAt) < time.Minute || event == OnStart && w.HasBrief {
		return nil
	}
	w.Started, w.StartedAt = event, tx.Now.UTC()
	if event == OnAttach {
		event = map[bool]string{false: OnStart, true: OnCompacted}[w.HasBrief]
	}
	return a.due(tx, event)
}

// briefIfDue is for the clients that have no event at a start, or after a compaction.
func (a *call) briefIfDue(tx *txn.Tx) error {
	if a.Mute {
		return nil
	}
	switch {
	case !a.state.HasBrief:
		return a.due(tx, OnStart)
	case a.state.Lost:
		return a.due(tx, OnCompacted)
	case a.state.Summary < 0:
		return nil
	}
	compacted, err := tx.Store.CompactedAfter(tx.CallerSession().Key(), a.state.Summary)
	if !compacted {
		return err
	}
	return a.due(tx, OnCompacted)
}

// loseBrief notes a compaction. A client that announces them needs no watch for
// summaries, which would only brief it twice.
func (a *call) loseBrief(*txn.Tx) error {
	a.state.Lost, a.state.Summary, a.state.Started = true, -1, ""
	return nil
}

// due claims a brief for the session, unless it was started with one.
func (a *call) due(tx *txn.Tx, event string) (err error) {
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil {
		return err
	}
	w := &a.state
	if w.Summary >= 0 {
		w.Summary = own.Length()
	}
	if a.Kind == OnCompacted {
		w.Summary = -1
	}
	if event != OnResume || !w.HasBrief { // what came during its last turn is still news
		if w.Arrivals, err = tx.Store.Arrivals(); err != nil {
			return err
		}
	}
	w.HasBrief, w.Lost, a.briefDue = true, false, event
	if event == OnResume {
		w.Resumed = cmp.Or(own.Last, own.Seen)
		w.Briefed = tx.Now.UTC()
	}
	if event == OnCompacted {
		w.Warned = slices.DeleteFunc(w.Warned, func(what string) bool { return what == ofContext })
		return a.handToItself(tx, own)
	}
	handed, err := a.wasHanded(tx)
	if handed {
		a.briefDue = ""
	}
	if err != nil || !a.writing {
		return err
	}
	_, err = tx.WorkingTask()
	return err
}

// wasHanded reports whether the session has just been given a brief in its prompt.
// The variable of a handoff lasts as long as the client's process, so it counts
// only for the first session that meets it.
func (a *call) wasHanded(tx *txn.Tx) (bool, error) {
	if len(trail.Briefs(a.Prompt)) > 0 {
		return true, nil
	}
	handoff, err := tx.MarkedRecord(tx.Env.Get(txn.HandoffVar))
	if err != nil || handoff.ID == "" {
		return false, err
	}
	var taker string
	if err := tx.Store.Watch(string(handoff.ID), &taker); err != nil || taker != "" && taker != a.watchKey() {
		a.Env = append(slices.Clone(a.Env), txn.HandoffVar+"=")
		return false, err
	}
	task, err := tx.MarkedTask(handoff.Ref)
	if tx.OwnTask = &task; err == nil && a.writing {
		err = tx.Store.SetWatch(string(handoff.ID), a.watchKey())
	}
	return true, err
}

// handToItself records a compaction as a handoff, so that its marker leads back to
// this very session, and not to the last that worked on its task.
func (a *call) handToItself(tx *txn.Tx, own *txn.Session) error {
	if a.marker = ""; !a.writing {
		a.changed = true
		return nil
	}
	task, err := tx.CurrentTask()
	if err == nil && task.ID == "" {
		task, err = tx.EnsureTask("", tx.Tree.Branch)
	}
	if err != nil {
		return err
	}
	e := ledger.Entry{
		Kind: ledger.Handoff, Scope: ledger.TaskScope(task.ID), Text: "From a session to itself, after a compaction", Nonce: store.Nonce(),
		Session: tx.CallerSession().Key(), Through: own.Length(),
	}
	a.marker = e.ID().Short()
	return tx.Append([]ledger.Event{e.Add(true)}, task.ID, e.Body())
}

// sendBrief writes the brief that is due.
func (a *call) sendBrief(tx *txn.Tx) error {
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	own, err := tx.LoadSession(tx.CallerSession().Key())
	if err != nil {
		return err
	}
	b := briefing.Request{BriefOptions: briefing.BriefOptions{Budget: a.settings.Hooks.Budget, MaxBytes: max(hookBytes-len(a.Context), 1000)}, Task: task, ID: task.Ref}
	var out briefing.Brief
	switch {
	case a.briefDue == OnCompacted:
		b.Compacted, b.ID = true, cmp.Or(a.marker, task.Ref)
		if b.Steps, err = trail.Lineage(txn.Archive{Tx: tx}, trail.Origin{Session: own.Key()}); err == nil {
			out, err = briefing.Write(tx, b)
		}
	case a.briefDue == OnResume && task.ID != "":
		b.Audience, b.Since = brief.Resumed, cmp.Or(own.Last, own.Seen)
		if b.Steps, err = briefing.TaskSteps(tx, task); err == nil {
			b.Steps = slices.DeleteFunc(b.Steps, func(s trail.Step) bool { return s.Session.Key() == own.Key() || !s.At.After(b.Since) })
			out, err = briefing.Write(tx, b)
		}
	default:
		out, err = a.firstBrief(tx, b)
	}
	a.Context, a.Line = strings.TrimSuffix(out.Text+"\n"+a.Context, "\n"), loaded(out)
	if out.Text == "" {
		a.Context = strings.TrimPrefix(a.Context, "\n")
	}
	return err
}

// firstBrief is that of the task which a new session takes, if anything is known of
// it, and else that of the project.
func (a *call) firstBrief(tx *txn.Tx, b briefing.Request) (_ briefing.Brief, err error) {
	if b.Gaps, err = a.gaps(tx, b.Task.ID); err != nil {
		return briefing.Brief{}, err
	}
	recorded := 0
	if b.Task.Status.Live() {
		if b.Steps, err = briefing.TaskSteps(tx, b.Task); err != nil {
			return briefing.Brief{}, err
		}
		b.Steps = slices.DeleteFunc(b.Steps, func(s trail.Step) bool { return s.Session.Key() == tx.CallerSession().Key() })
		recorded, err = tx.Store.Count(store.Query{Kinds: ledger.Authored(), Scopes: []ledger.Scope{ledger.TaskScope(b.Task.ID)}, Live: true})
	}
	if err != nil || recorded+len(b.Steps) > 0 {
		out, briefErr := briefing.Write(tx, b)
		return out, cmp.Or(err, briefErr)
	}
	b.Task, b.ID = ledger.Record{}, ""
	return briefing.ForFreshSession(tx, b)
}

func loaded(b briefing.Brief) string {
	switch {
	case b.Text == "":
		return ""
	case b.Task != "":
		return fmt.Sprintf("baton loaded the task %s: %s (about %d tokens)", b.Task, cmp.Or(b.Gist, "its record"), b.Tokens)
	}
	return fmt.Sprintf("baton loaded %s (about %d tokens)", cmp.Or(b.Gist, "a note"), b.Tokens)
}
