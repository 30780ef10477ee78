package briefing

import (
	"cmp"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/strike"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge/formats"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Request says what one brief is made from, and who will read it.
type Request struct {
	Options
	Audience  brief.Audience
	Task      ledger.Record // zero for a brief of the project alone
	ID        string        // the short id in the brief's marker: of the handoff, or of the task
	Steps     []trail.Step  // the trail that it tells of
	Shared    bool          // it leaves the clone, so it has no private entries
	Exported  bool          // it goes into a file of an export, so it has nothing that is for all projects
	Since     time.Time     // when a resumed session, or a fresh one's client, was last here
	Compacted bool          // it is for the session that it is made from
	ListTasks bool          // it names the other unfinished tasks, as a fresh session's always does
	Gaps      brief.Gaps
	Leg       *brief.Leg // if the reader is a leg of a relay

	places map[string]place.Place // of the sessions of Steps, by key
	scopes []ledger.Scope         // of the other tasks whose shared states it shows
}

// Write gathers what the ledger, the trail and git know, and returns the brief. Its text
// is empty if there is nothing to tell a session that is resumed or starting.
func Write(tx *txn.Tx, req Request) (Brief, error) {
	b, err := write(tx, req)
	known := tx.Secrets.Known() // an entry or a commit may be older than a secret's place in a .env file
	b.Text, b.Heading = known.Mask(b.Text), known.Mask(b.Heading)
	return b, err
}

// Gather returns the state that a brief is made from. Unlike the brief's text, it may hold what is secret or erased.
func Gather(tx *txn.Tx, req Request) (brief.Input, error) {
	places, err := tx.Settle(req.Steps)
	if err != nil {
		return brief.Input{}, err
	}
	req.places = places
	var background sync.WaitGroup
	defer background.Wait()
	git := askGit(tx, &background, req)
	strikes, err := recalling.Strikes(tx)
	if err != nil {
		return brief.Input{}, err
	}
	steps, struckWords := strikes.FromSteps(req.Steps)
	digest := sync.OnceValue(func() infer.Digest {
		return infer.From(steps, filepath.ToSlash(tx.Tree.Root), agent.ScratchFolders()...)
	})
	background.Go(func() { digest() })

	in, err := newInput(tx, req)
	if err != nil {
		return in, err
	}
	await := func() {
		in.Git, in.GitSlow = git()
		in.Trail = digest()
		in.Trail.Lessons, in.Struck = strikes.FromLessons(in.Trail.Lessons)
		in.Struck = strike.Joined(append(struckWords, in.Struck...))
	}
	if err := addShared(tx, &in, &req); err != nil {
		return in, err
	}
	if err := addEntries(tx, &in, req, await); err != nil {
		return in, err
	}
	addEverywhere(tx, &in, req)
	name, err := tx.NameOf(req.Task)
	in.Title = headingOf(tx, req, name, in)
	return in, err
}

func write(tx *txn.Tx, req Request) (Brief, error) {
	in, err := Gather(tx, req)
	if err != nil {
		return Brief{}, err
	}
	name, err := tx.NameOf(req.Task)
	if err != nil {
		return Brief{}, err
	}
	mayBeEmpty := req.Audience == brief.Resumed || (req.Audience == brief.Fresh && tx.IsLimited())
	if mayBeEmpty && len(req.Steps) == 0 && in.Empty() && !in.Unsynced && !in.Unreadable {
		return Brief{Task: name, State: in}, nil
	}
	out := brief.Write(in)
	erased, err := tx.Store.ErasedStrings() // git's names, and words added to a handoff, have not passed the store
	if err != nil {
		return Brief{}, err
	}
	in.Title = erased.Mask(in.Title)
	if in.Git != nil {
		for i, path := range in.Git.Dirty {
			in.Git.Dirty[i] = erased.Mask(path)
		}
	}
	return Brief{
		Text:       erased.Mask(out.Text),
		Tokens:     out.Tokens,
		OverBudget: out.Over,
		Task:       name,
		Heading:    in.Title,
		Weaknesses: out.Weaknesses,
		Gist:       out.Gist,
		State:      in,
	}, nil
}

// headingOf returns what a brief's first line calls the work: the task's name, unless baton made that up.
// Then it is a title from the work, which may be private and so is not for a brief that is shared.
func headingOf(tx *txn.Tx, req Request, name string, in brief.Input) string {
	switch {
	case req.Audience == brief.Fresh:
		return tx.ProjectName()
	case req.Shared:
		return req.Task.Text()
	case req.Task.ID != "" && !tx.IsMadeUp(req.Task, name):
		return name
	}
	goal := ""
	if i := slices.IndexFunc(in.Entries, func(e brief.Entry) bool { return e.Kind == ledger.Goal }); i >= 0 {
		goal = infer.ShortTitle(in.Entries[i].Text())
	}
	if len(in.Shared) > 0 {
		goal = cmp.Or(goal, infer.ShortTitle(in.Shared[0].Title))
	}
	return cmp.Or(goal, in.Trail.Title(), name, tx.ProjectName())
}

// newInput returns the input of a brief, still without its entries, trail and worktree.
func newInput(tx *txn.Tx, req Request) (in brief.Input, err error) {
	in = brief.Input{
		Audience:  req.Audience,
		Budget:    min(cmp.Or(req.Budget, brief.DefaultBudget), brief.Unlimited),
		Limit:     req.MaxBytes,
		Now:       tx.Now,
		ID:        req.ID,
		Source:    sourceOf(tx, req.Steps, req.places),
		Leg:       req.Leg,
		Compacted: req.Compacted,
		Gaps:      req.Gaps,
	}
	if req.Audience == brief.Fresh {
		in.Since = req.Since
		if err := addDue(tx, &in); err != nil {
			return in, err
		}
	}
	if req.Audience == brief.Fresh || req.ListTasks {
		if err := addUnfinished(tx, &in); err != nil {
			return in, err
		}
	}
	if !req.Shared && req.Audience != brief.Resumed {
		in.Unsynced, err = view.Unsynced(tx)
		if err != nil {
			return in, err
		}
	}
	if !req.Shared {
		in.Standing, err = standingFor(tx, req)
		if err != nil {
			return in, err
		}
	}
	in.Partial = len(req.Steps) > 0 && loadedInPart(tx)
	in.Newer, err = tx.Store.Newer()
	return in, err
}

// standingFor returns the standing rules. A resumed session gets only those that are new to it.
func standingFor(tx *txn.Tx, req Request) ([]recall.Rule, error) {
	rules, err := recalling.Rules(tx)
	return slices.DeleteFunc(rules, func(r recall.Rule) bool {
		isNew := r.At.After(req.Since) || r.Later != nil && r.Later.At.After(req.Since)
		return req.Audience == brief.Resumed && !isNew
	}), err
}

// loadedInPart reports whether tx has read only a part of some session.
func loadedInPart(tx *txn.Tx) bool {
	for _, s := range tx.Loaded {
		if s.Behind || len(s.Steps) < s.Length() {
			return true
		}
	}
	return false
}

// sourceOf describes the sessions that steps come from. It returns nil if there are none.
func sourceOf(tx *txn.Tx, steps []trail.Step, places map[string]place.Place) *brief.Source {
	var sessions []*trail.Session // the latest first
	for _, s := range slices.Backward(steps) {
		if s.Session.Client != trail.AddedToBrief && !slices.Contains(sessions, s.Session) {
			sessions = append(sessions, s.Session)
		}
	}
	if len(sessions) == 0 {
		return nil
	}
	last := sessions[0]
	source := &brief.Source{
		Title:     cmp.Or(formats.Named(last.Client).Title, agent.Title(last.Client)),
		Last:      last.Last,
		Earlier:   len(sessions) - 1,
		Delegated: last.Role == trail.Delegated,
		Imported:  last.Role == trail.Imported,
	}
	for _, s := range slices.Backward(sessions) {
		if loaded := tx.Loaded[s.Key()]; loaded != nil && loaded.N != 0 {
			source.Sessions = append(source.Sessions, trail.SessionRef(loaded.N))
		}
	}
	if dir := cmp.Or(places[last.Key()].Tree, last.Dir); dir != "" && !tx.Tree.Owns(dir) {
		source.Elsewhere = dir
		source.Branch = last.Branch
	}
	return source
}
