package ops

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// BriefOptions shape a brief.
type BriefOptions struct {
	// Budget is in estimated tokens: 2,000 by default, and 5,000 for a first prompt. The
	// recorded goal, current constraints, the next step and effects in doubt may exceed it.
	Budget int
	// MaxBytes, if not 0, is for a reader that would cut a longer text. The brief
	// then keeps to it whatever it costs, and opens by saying what is missing.
	MaxBytes int
	// Query puts what matches these words first.
	Query string
}

// A Brief is what the next agent is told, in Markdown.
type Brief struct {
	Text       string `json:"brief"`          // in Markdown
	Tokens     int    `json:"tokens"`         // an estimate
	OverBudget bool   `json:"over_budget"`    // what is never cut did not fit
	Task       string `json:"task,omitempty"` // its name
	// Weaknesses says what a successor will miss in it, and how to mend that.
	Weaknesses []string `json:"weaknesses,omitempty"`

	gist string `json:"-"` // what it holds, in a few words
}

// Brief returns the brief of the caller's task. A fresh agent session, which has
// none, gets what is known of the project. It writes nothing.
func (l *Ledger) Brief(ctx context.Context, opts BriefOptions) (b Brief, err error) {
	if err := opts.validate(); err != nil {
		return b, err
	}
	l.suggestSync(ctx)
	err = l.read(ctx, func(o *op) error {
		task, err := o.readTask()
		if err == nil {
			b, err = o.taskBrief(task, opts)
		}
		return err
	})
	return b, err
}

func (o *op) taskBrief(task ledger.Record, opts BriefOptions) (Brief, error) {
	if !task.Status.Live() && o.namedTask() == "" {
		return o.freshBrief(briefing{BriefOptions: opts})
	}
	var background sync.WaitGroup
	defer background.Wait()
	b := briefing{BriefOptions: opts, task: task, id: task.Ref}
	b.status = o.askStatus(&background) // git works while the trail is loaded
	var err error
	b.steps, err = o.taskSteps(task)
	if err != nil {
		return Brief{}, err
	}
	return o.brief(b)
}

func (opts BriefOptions) validate() error {
	if opts.Budget < 0 || opts.MaxBytes != 0 && opts.MaxBytes < 1000 {
		return ledger.Invalidf("a budget is a positive number of tokens, like 2000, and a size limit is at least 1000 bytes")
	}
	return nil
}

// taskSteps returns the lineage of the session that last worked on a task,
// followed by the caller's own if that is on the task too.
func (o *op) taskSteps(task ledger.Record) ([]trail.Step, error) {
	sessions, err := o.tx.SessionsOf(task.ID)
	if err != nil {
		return nil, err
	}
	var chosen []trail.Session
	caller := o.callerGlimpse().Session
	if i := slices.IndexFunc(sessions, func(s store.StoredSession) bool {
		return s.Key() != caller.Key() && s.Role != trail.Delegated && (s.Path != "" || s.Revision > 0)
	}); i >= 0 {
		chosen = append(chosen, sessions[i].Session)
	}
	own := o.namedTask() == "" || slices.ContainsFunc(sessions, func(s store.StoredSession) bool { return s.Key() == caller.Key() })
	if caller.ID != "" && own && !o.isSubagent() {
		chosen = append(chosen, caller)
	}
	// Each session as if it were handed over now, to include what the user has added.
	handoffs := []ledger.Entry{{Scope: ledger.TaskScope(task.ID)}}
	for i, found := range chosen {
		s, err := o.catchUp(found)
		if err != nil {
			return nil, err
		}
		handoffs = append(handoffs[:i], ledger.Entry{Scope: ledger.TaskScope(task.ID), Session: found.Key(), Through: s.length()})
	}
	origins := make([]trail.Origin, len(handoffs))
	for i, h := range handoffs {
		if origins[i], err = o.originOf(h); err != nil {
			return nil, err
		}
	}
	return trail.Lineage(archive{o}, origins...)
}

// mostInWholeBrief is how many entries of a kind wholeBrief takes by each measure. The rest
// are counted, and baton log lists them.
const mostInWholeBrief = 300

// wholeBrief returns the brief of a handoff or a task with nothing of the trail left out.
func (o *op) wholeBrief(r ledger.Record) (string, error) {
	b := briefing{BriefOptions: BriefOptions{Budget: brief.Unlimited}, task: r, id: r.Ref}
	var err error
	if r.Kind == ledger.Task {
		b.steps, err = o.taskSteps(r)
	} else if b.task, _, err = o.tx.Record(r.Scope.Task()); err == nil {
		var origin trail.Origin
		if origin, err = o.originOf(r.Entry); err == nil {
			b.steps, err = trail.Lineage(archive{o}, origin)
		}
	}
	if err != nil {
		return "", err
	}
	whole, err := o.brief(b)
	return whole.Text, err
}

// A briefing is the order for one brief.
type briefing struct {
	BriefOptions
	audience  brief.Audience
	task      ledger.Record
	id        string
	steps     []trail.Step
	shared    bool      // it leaves the clone, so it has no private entries
	since     time.Time // when a resumed session, or a fresh one's client, was last here
	compacted bool      // it is for the session that it is made from
	gaps      brief.Gaps
	leg       *brief.Leg                      // if the reader is a leg of a relay
	status    func() (worktree.Status, error) // if git has been asked already
}

// brief gathers the three sources, and has the brief written. A resumed session
// that has missed nothing gets none.
func (o *op) brief(b briefing) (Brief, error) {
	var background sync.WaitGroup
	defer background.Wait()
	git := o.askGit(&background, b)
	digest := sync.OnceValue(func() infer.Digest { return infer.From(b.steps, filepath.ToSlash(o.tree.Root)) })
	background.Go(func() { digest() })
	in := brief.Input{
		Audience: b.audience, Budget: min(cmp.Or(b.Budget, brief.DefaultBudget), brief.Unlimited), Limit: b.MaxBytes, Now: o.now,
		Title: b.task.Text(), ID: b.id, Source: o.source(b.steps),
		Leg: b.leg, Compacted: b.compacted, Gaps: b.gaps,
	}
	var err error
	if b.audience == brief.Fresh {
		in.Title, in.Since = o.Name(), b.since
		if err = o.unfinished(&in); err != nil {
			return Brief{}, err
		}
	}
	if !b.shared && b.audience != brief.Resumed {
		if in.Unsynced, err = o.unsynced(); err != nil {
			return Brief{}, err
		}
	}
	if in.Newer, err = o.tx.Newer(); err != nil {
		return Brief{}, err
	}
	for _, s := range o.sessions {
		in.Partial = in.Partial || len(b.steps) > 0 && (s.behind || len(s.steps) < s.length())
	}
	if err := o.candidates(&in, b, func() { in.Git, in.Trail = git(), digest() }); err != nil {
		return Brief{}, err
	}
	if (b.audience == brief.Resumed || b.audience == brief.Fresh && o.isLimited()) && len(b.steps) == 0 && in.Empty() && !in.Unsynced {
		return Brief{Task: b.task.Entry.Text}, nil
	}
	out := brief.Write(in)
	return Brief{Text: out.Text, Tokens: out.Tokens, OverBudget: out.Over, Task: b.task.Entry.Text, Weaknesses: out.Weaknesses, gist: out.Gist}, nil
}

func (o *op) source(steps []trail.Step) *brief.Source {
	var sessions []*trail.Session
	for _, s := range slices.Backward(steps) {
		if s.Session.Client != trail.Aside && !slices.Contains(sessions, s.Session) {
			sessions = append(sessions, s.Session)
		}
	}
	if len(sessions) == 0 {
		return nil
	}
	last := sessions[0]
	source := &brief.Source{Title: agent.Title(last.Client), Last: last.Last, Earlier: len(sessions) - 1, Delegated: last.Role == trail.Delegated, Imported: last.Role == trail.Imported}
	for _, s := range slices.Backward(sessions) {
		if loaded := o.sessions[s.Key()]; loaded != nil && loaded.N != 0 {
			source.Sessions = append(source.Sessions, store.SessionRef(loaded.N))
		}
	}
	if last.Dir != "" && !o.tree.Owns(last.Dir) {
		source.Elsewhere, source.Branch = last.Dir, last.Branch
	}
	return source
}
