// Package briefing gathers the input of a brief from the ledger, the trail and git.
package briefing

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
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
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

	Gist string `json:"-"` // what it holds, in a few words
}

// Current returns the brief of the caller's task. A fresh agent session, which has
// none, gets what is known of the project. It writes nothing.
func Current(ctx context.Context, l *txn.Ledger, opts BriefOptions) (b Brief, err error) {
	if err := opts.Validate(); err != nil {
		return b, err
	}
	syncer.SuggestSync(ctx, l)
	err = l.Read(ctx, func(tx *txn.Tx) error {
		task, err := tx.ReadTask()
		if err == nil {
			b, err = OfTask(tx, task, opts)
		}
		return err
	})
	return b, err
}

func OfTask(tx *txn.Tx, task ledger.Record, opts BriefOptions) (Brief, error) {
	if !task.Status.Live() && tx.NamedTask() == "" {
		return ForFreshSession(tx, Request{BriefOptions: opts})
	}
	var background sync.WaitGroup
	defer background.Wait()
	b := Request{BriefOptions: opts, Task: task, ID: task.Ref}
	b.status = askStatus(tx, &background) // git works while the trail is loaded
	var err error
	b.Steps, err = TaskSteps(tx, task)
	if err != nil {
		return Brief{}, err
	}
	return Write(tx, b)
}

func (opts BriefOptions) Validate() error {
	if opts.Budget < 0 || opts.MaxBytes != 0 && opts.MaxBytes < 1000 {
		return ledger.Invalidf("a budget is a positive number of tokens, like 2000, and a size limit is at least 1000 bytes")
	}
	return nil
}

// TaskSteps returns the lineage of the session that last worked on a task,
// followed by the caller's own if that is on the task too.
func TaskSteps(tx *txn.Tx, task ledger.Record) ([]trail.Step, error) {
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return nil, err
	}
	var chosen []trail.Session
	caller := tx.CallerPreview().Session
	if i := slices.IndexFunc(sessions, func(s store.StoredSession) bool {
		return s.Key() != caller.Key() && s.Role != trail.Delegated && (s.Path != "" || s.Revision > 0)
	}); i >= 0 {
		chosen = append(chosen, sessions[i].Session)
	}
	own := tx.NamedTask() == "" || slices.ContainsFunc(sessions, func(s store.StoredSession) bool { return s.Key() == caller.Key() })
	if caller.ID != "" && own && !tx.IsSubagent() {
		chosen = append(chosen, caller)
	}
	// Each session as if it were handed over now, to include what the user has added.
	handoffs := []ledger.Entry{{Scope: ledger.TaskScope(task.ID)}}
	for i, found := range chosen {
		s, err := tx.CatchUp(found)
		if err != nil {
			return nil, err
		}
		handoffs = append(handoffs[:i], ledger.Entry{Scope: ledger.TaskScope(task.ID), Session: found.Key(), Through: s.Length()})
	}
	origins := make([]trail.Origin, len(handoffs))
	for i, h := range handoffs {
		if origins[i], err = tx.OriginOf(h); err != nil {
			return nil, err
		}
	}
	return trail.Lineage(txn.Archive{Tx: tx}, origins...)
}

// mostInWholeBrief is how many entries of a kind wholeBrief takes by each measure. The rest
// are counted, and baton log lists them.
const mostInWholeBrief = 300

// Whole returns the brief of a handoff or a task with nothing of the trail left out.
func Whole(tx *txn.Tx, r ledger.Record) (string, error) {
	b := Request{BriefOptions: BriefOptions{Budget: brief.Unlimited}, Task: r, ID: r.Ref}
	var err error
	if r.Kind == ledger.Task {
		b.Steps, err = TaskSteps(tx, r)
	} else if b.Task, _, err = tx.Store.Record(r.Scope.Task()); err == nil {
		var origin trail.Origin
		if origin, err = tx.OriginOf(r.Entry); err == nil {
			b.Steps, err = trail.Lineage(txn.Archive{Tx: tx}, origin)
		}
	}
	if err != nil {
		return "", err
	}
	whole, err := Write(tx, b)
	return whole.Text, err
}

// A Request is the order for one brief.
type Request struct {
	BriefOptions
	Audience  brief.Audience
	Task      ledger.Record
	ID        string
	Steps     []trail.Step
	Shared    bool      // it leaves the clone, so it has no private entries
	Since     time.Time // when a resumed session, or a fresh one's client, was last here
	Compacted bool      // it is for the session that it is made from
	Gaps      brief.Gaps
	Leg       *brief.Leg                      // if the reader is a leg of a relay
	status    func() (worktree.Status, error) // if git has been asked already
}

// Write gathers the three sources, and has the brief written. A resumed session
// that has missed nothing gets none.
func Write(tx *txn.Tx, b Request) (Brief, error) {
	var background sync.WaitGroup
	defer background.Wait()
	git := askGit(tx, &background, b)
	digest := sync.OnceValue(func() infer.Digest {
		return infer.From(b.Steps, filepath.ToSlash(tx.Tree.Root), agent.ScratchFolders()...)
	})
	background.Go(func() { digest() })
	in := brief.Input{
		Audience: b.Audience, Budget: min(cmp.Or(b.Budget, brief.DefaultBudget), brief.Unlimited), Limit: b.MaxBytes, Now: tx.Now,
		Title: b.Task.Text(), ID: b.ID, Source: source(tx, b.Steps),
		Leg: b.Leg, Compacted: b.Compacted, Gaps: b.Gaps,
	}
	var err error
	if b.Audience == brief.Fresh {
		in.Title, in.Since = tx.Name(), b.Since
		if err = unfinished(tx, &in); err != nil {
			return Brief{}, err
		}
	}
	if !b.Shared && b.Audience != brief.Resumed {
		if in.Unsynced, err = view.Unsynced(tx); err != nil {
			return Brief{}, err
		}
	}
	if in.Newer, err = tx.Store.Newer(); err != nil {
		return Brief{}, err
	}
	for _, s := range tx.Loaded {
		in.Partial = in.Partial || len(b.Steps) > 0 && (s.Behind || len(s.Steps) < s.Length())
	}
	if err := candidates(tx, &in, b, func() { in.Git, in.Trail = git(), digest() }); err != nil {
		return Brief{}, err
	}
	if (b.Audience == brief.Resumed || b.Audience == brief.Fresh && tx.IsLimited()) && len(b.Steps) == 0 && in.Empty() && !in.Unsynced {
		return Brief{Task: b.Task.Entry.Text}, nil
	}
	out := brief.Write(in)
	return Brief{Text: out.Text, Tokens: out.Tokens, OverBudget: out.Over, Task: b.Task.Entry.Text, Weaknesses: out.Weaknesses, Gist: out.Gist}, nil
}

func source(tx *txn.Tx, steps []trail.Step) *brief.Source {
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
		if loaded := tx.Loaded[s.Key()]; loaded != nil && loaded.N != 0 {
			source.Sessions = append(source.Sessions, store.SessionRef(loaded.N))
		}
	}
	if last.Dir != "" && !tx.Tree.Owns(last.Dir) {
		source.Elsewhere, source.Branch = last.Dir, last.Branch
	}
	return source
}
