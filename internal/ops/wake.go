package ops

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
)

// This file decides when a session gets a brief from a hook, and which.

// hookBytes is below the size at which clients cut a hook's output.
const hookBytes = 9000

// start answers the event by which a client says that a session begins, or goes on.
func (a *attendance) start(o *op) error {
	w, event := &a.watch, a.Event
	if w.Started == event && o.now.Sub(w.StartedAt) < time.Minute || event == OnStart && w.Woke {
		return nil
	}
	w.Started, w.StartedAt = event, o.now.UTC()
	if event == OnAttach {
		event = map[bool]string{false: OnStart, true: OnCompacted}[w.Woke]
	}
	return a.due(o, event)
}

// wakeIfDue is for the clients that have no event at a start, or after a compaction.
func (a *attendance) wakeIfDue(o *op) error {
	if a.Mute {
		return nil
	}
	switch {
	case !a.watch.Woke:
		return a.due(o, OnStart)
	case a.watch.Lost:
		return a.due(o, OnCompacted)
	case a.watch.Summary < 0:
		return nil
	}
	compacted, err := o.tx.CompactedAfter(o.callerSession().Key(), a.watch.Summary)
	if !compacted {
		return err
	}
	return a.due(o, OnCompacted)
}

// loseBrief notes a compaction. A client that announces them needs no watch for
// summaries, which would only brief it twice.
func (a *attendance) loseBrief(*op) error {
	a.watch.Lost, a.watch.Summary, a.watch.Started = true, -1, ""
	return nil
}

// due claims a brief for the session, unless it was started with one.
func (a *attendance) due(o *op, event string) (err error) {
	own, err := o.session(o.callerSession().Key())
	if err != nil {
		return err
	}
	w := &a.watch
	if w.Summary >= 0 {
		w.Summary = own.length()
	}
	if a.Event == OnCompacted {
		w.Summary = -1
	}
	if event != OnResume || !w.Woke { // what came during its last turn is still news
		if w.Arrivals, err = o.tx.Arrivals(); err != nil {
			return err
		}
	}
	w.Woke, w.Lost, a.waking = true, false, event
	if event == OnResume {
		w.Resumed = cmp.Or(own.Last, own.Seen)
		w.Briefed = o.now.UTC()
	}
	if event == OnCompacted {
		w.Warned = slices.DeleteFunc(w.Warned, func(what string) bool { return what == ofContext })
		return a.handToItself(o, own)
	}
	handed, err := a.wasHanded(o)
	if handed {
		a.waking = ""
	}
	if err != nil || !a.writing {
		return err
	}
	_, err = o.workingTask()
	return err
}

// wasHanded reports whether the session has just been given a brief in its prompt.
// The variable of a handoff lasts as long as the client's process, so it counts
// only for the first session that meets it.
func (a *attendance) wasHanded(o *op) (bool, error) {
	if len(trail.Briefs(a.Prompt)) > 0 {
		return true, nil
	}
	handoff, err := o.marked(o.env.Get(handoffVar))
	if err != nil || handoff.ID == "" {
		return false, err
	}
	var taker string
	if err := o.tx.Watch(string(handoff.ID), &taker); err != nil || taker != "" && taker != a.watchKey() {
		a.env = append(slices.Clone(a.env), handoffVar+"=")
		return false, err
	}
	task, err := o.markedTask(handoff.Ref)
	if o.own = &task; err == nil && a.writing {
		err = o.tx.SetWatch(string(handoff.ID), a.watchKey())
	}
	return true, err
}

// handToItself records a compaction as a handoff, so that its marker leads back to
// this very session, and not to the last that worked on its task.
func (a *attendance) handToItself(o *op, own *session) error {
	if a.marker = ""; !a.writing {
		a.changed = true
		return nil
	}
	task, err := o.currentTask()
	if err == nil && task.ID == "" {
		task, err = o.ensureTask("", o.tree.Branch)
	}
	if err != nil {
		return err
	}
	e := ledger.Entry{
		Kind: ledger.Handoff, Scope: ledger.TaskScope(task.ID), Text: "From a session to itself, after a compaction", Nonce: store.Nonce(),
		Session: o.callerSession().Key(), Through: own.length(),
	}
	a.marker = e.ID().Short()
	return o.append([]ledger.Event{e.Add(true)}, task.ID, e.Body())
}

// wake writes the brief that is due.
func (a *attendance) wake(o *op) error {
	task, err := o.currentTask()
	if err != nil {
		return err
	}
	own, err := o.session(o.callerSession().Key())
	if err != nil {
		return err
	}
	b := briefing{BriefOptions: BriefOptions{Budget: a.settings.Hooks.Budget, MaxBytes: max(hookBytes-len(a.Context), 1000)}, task: task, id: task.Ref}
	var out Brief
	switch {
	case a.waking == OnCompacted:
		b.compacted, b.id = true, cmp.Or(a.marker, task.Ref)
		if b.steps, err = trail.Lineage(archive{o}, trail.Origin{Session: own.Key()}); err == nil {
			out, err = o.brief(b)
		}
	case a.waking == OnResume && task.ID != "":
		b.audience, b.since = brief.Resumed, cmp.Or(own.Last, own.Seen)
		if b.steps, err = o.taskSteps(task); err == nil {
			b.steps = slices.DeleteFunc(b.steps, func(s trail.Step) bool { return s.Session.Key() == own.Key() || !s.At.After(b.since) })
			out, err = o.brief(b)
		}
	default:
		out, err = a.firstBrief(o, b)
	}
	a.Context, a.Line = strings.TrimSuffix(out.Text+"\n"+a.Context, "\n"), loaded(out)
	if out.Text == "" {
		a.Context = strings.TrimPrefix(a.Context, "\n")
	}
	return err
}

// firstBrief is that of the task which a new session takes, if anything is known of
// it, and else that of the project.
func (a *attendance) firstBrief(o *op, b briefing) (_ Brief, err error) {
	if b.gaps, err = a.gaps(o, b.task.ID); err != nil {
		return Brief{}, err
	}
	recorded := 0
	if b.task.Status.Live() {
		if b.steps, err = o.taskSteps(b.task); err != nil {
			return Brief{}, err
		}
		b.steps = slices.DeleteFunc(b.steps, func(s trail.Step) bool { return s.Session.Key() == o.callerSession().Key() })
		recorded, err = o.tx.Count(store.Query{Kinds: ledger.Authored(), Scopes: []ledger.Scope{ledger.TaskScope(b.task.ID)}, Live: true})
	}
	if err != nil || recorded+len(b.steps) > 0 {
		out, briefErr := o.brief(b)
		return out, cmp.Or(err, briefErr)
	}
	b.task, b.id = ledger.Record{}, ""
	return o.freshBrief(b)
}

func loaded(b Brief) string {
	switch {
	case b.Text == "":
		return ""
	case b.Task != "":
		return fmt.Sprintf("baton loaded the task %s: %s (about %d tokens)", b.Task, cmp.Or(b.gist, "its record"), b.Tokens)
	}
	return fmt.Sprintf("baton loaded %s (about %d tokens)", cmp.Or(b.gist, "a note"), b.Tokens)
}
