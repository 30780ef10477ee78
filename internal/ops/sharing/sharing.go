// Package sharing shares the state of a task with its branch, so that a teammate's session wakes with it.
//
// The trail stays in the clone. What leaves is the text that the person was shown, in an entry that a sync
// sends like any other.
package sharing

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/share"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/unshare"
)

// maxBudget keeps a state within the size of an entry.
const maxBudget = 10_000

// A Share is a task's state as it will leave the clone.
type Share struct {
	Task   string `json:"task"` // its name
	Branch string `json:"branch,omitempty"`
	By     string `json:"by,omitempty"` // the name that teammates see, which is git's user.name
	State  string `json:"state"`        // what the trail says, as it is stored
	// Recorded is the task's entries that are not private, which a sync sends with it.
	Recorded string `json:"recorded,omitempty"`
	// PullRequest is both, as the body of a pull request.
	PullRequest string `json:"pull_request"`
	// Replaces counts the states that this clone shared before, and that are erased when this one is shared.
	Replaces   int      `json:"replaces"`
	ReplacedOn []string `json:"-"` // their branches

	ID     string         `json:"id,omitempty"`     // that of its entry, once it is shared
	Synced *syncer.Synced `json:"synced,omitempty"` // the sync that sent it

	task  ledger.Record
	entry ledger.Entry
}

// Prepare returns the state of the caller's task, and shares nothing. If there is no task, it takes up
// the latest session of the branch. budget is in estimated tokens, and 2,000 by default.
func Prepare(ctx context.Context, l *txn.Ledger, budget int) (s Share, err error) {
	if budget < 0 || budget > maxBudget {
		return s, ledger.Invalidf("the budget of a shared state is at most 10000 tokens; " +
			"baton export writes a task whole")
	}
	if err := source.SaveOfBranch(ctx, l); err != nil {
		return s, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) error { return s.prepare(tx, budget) })
	return s, err
}

var errNothing = ledger.NotFoundf("this branch has no agent session and no entry to share; " +
	"if a task has its work, as that of the branch it was made from may, name it with --task: baton task lists them")

func (s *Share) prepare(tx *txn.Tx, budget int) (err error) {
	s.task, err = tx.ExistingTask()
	if err != nil {
		return err
	}
	if s.task.ID == "" {
		return errNothing
	}
	state, paths, err := stateOf(tx, s.task, budget, withOtherRules)
	if err != nil {
		return err
	}
	recorded, err := briefing.Recorded(tx, s.task)
	if err != nil {
		return err
	}
	if len(state.Sections)+len(recorded.Sections) == 0 {
		return errNothing
	}
	s.entry, err = newEntry(tx, s.task, state)
	if err != nil {
		return err
	}
	earlier, err := s.earlier(tx)
	if err != nil {
		return err
	}
	state = share.Parse(s.entry.Why)
	recorded = recorded.Masked(tx.Secrets.Known().Mask)
	s.Task, s.Branch, s.By, s.Replaces = s.task.Text(), s.entry.Branch, s.entry.By, len(earlier)
	s.State = strings.TrimLeft(state.String(), "\n")
	s.Recorded = strings.TrimLeft(recorded.String(), "\n")
	for _, r := range earlier {
		s.ReplacedOn = append(s.ReplacedOn, r.Entry.Branch)
	}
	s.PullRequest, err = s.pullRequest(tx, budget, recorded.Masked(paths.Mask))
	return err
}

// pullRequest leaves out the rules from a session's other work, since nobody is asked before it is sent.
func (s *Share) pullRequest(tx *txn.Tx, budget int, recorded share.State) (string, error) {
	state, _, err := stateOf(tx, s.task, budget, ownWorkOnly)
	if err != nil {
		return "", err
	}
	masked, err := newEntry(tx, s.task, state)
	state = share.Parse(masked.Why)
	state.Sections = slices.Concat(recorded.Sections, state.Sections)
	return state.PullRequest(), err
}

// newEntry returns the entry that holds a state.
func newEntry(tx *txn.Tx, task ledger.Record, state share.State) (ledger.Entry, error) {
	e := ledger.Entry{
		Kind:   ledger.Handoff,
		Scope:  ledger.TaskScope(task.ID),
		Nonce:  store.Nonce(),
		Text:   "Shared with the branch " + tx.Tree.Branch,
		Why:    state.String(),
		Branch: tx.Tree.Branch,
		By:     text.Head(text.Line(tx.Tree.UserName(tx.Ctx)), 60),
	}
	if tx.Tree.IsTopic(tx.Ctx, e.Branch) && tx.Tree.Commit != "" && !tx.Tree.IsOnTrunk(tx.Ctx, tx.Tree.Commit) {
		e.Tip = tx.Tree.Commit
	}
	e, err := e.Normalize()
	if err != nil {
		return e, fmt.Errorf("cannot share the state; give a smaller --budget: %w", err)
	}
	return tx.WithoutErased(e.Masked(tx.Secrets.Known().Mask))
}

// earlier returns the states that s replaces: this clone's own, of its task or its topic branch.
func (s *Share) earlier(tx *txn.Tx) ([]ledger.Record, error) {
	own, err := tx.Shared().Own()
	isTopic := len(own) > 0 && tx.Tree.IsTopic(tx.Ctx, s.entry.Branch)
	return slices.DeleteFunc(own, func(r ledger.Record) bool {
		return r.Scope != s.entry.Scope && (!isTopic || r.Entry.Branch != s.entry.Branch)
	}), err
}

// Send asks a person whether to share s, and on a yes records it and syncs with a remote, as [syncer.Options.Remote]
// names one. agree is given what else a first sync makes visible, or nil. Without a yes nothing changes.
// If only the sync fails, s has its ID, and the next sync sends it.
func (s *Share) Send(
	ctx context.Context, l *txn.Ledger, remote string, agree func(*syncer.Disclosure) (bool, error),
) error {
	if err := s.checkSendable(l); err != nil {
		return err
	}
	shown, err := syncer.Unagreed(ctx, l, remote)
	if err != nil {
		return fmt.Errorf("nothing was shared: %w. Without a remote, use baton share --pr or baton export", err)
	}
	yes, err := agree(shown)
	if err != nil {
		return err
	}
	if !yes {
		return ledger.Refusedf("nothing was shared")
	}
	if err := l.Write(ctx, s.record); err != nil {
		return err
	}
	s.ID = string(s.entry.ID())
	synced, err := syncer.Sync(ctx, l, syncer.Options{
		Remote: remote,
		Agree:  func(syncer.Disclosure) (bool, error) { return shown != nil, nil },
	})
	if err != nil {
		return fmt.Errorf("the state is recorded, and not sent yet: %w", err)
	}
	s.Synced = &synced
	return l.Read(ctx, noteUnpushed)
}

func (s *Share) checkSendable(l *txn.Ledger) error {
	switch {
	case !l.Actor.Person:
		return ledger.NeedsPerson("share a task's state")
	case !l.Tree.InGit():
		return ledger.Invalidf("this folder is not in git, so it has no branch to share with; use baton export")
	case s.Branch == "":
		return ledger.Invalidf("no branch is checked out to share with; make one with git switch -c NAME")
	case !s.task.Status.Live():
		return ledger.Refusedf("the task %s is finished, so nobody would get it; baton task %s takes it up again",
			s.Task, s.task.Ref)
	}
	return nil
}

func (s *Share) record(tx *txn.Tx) error {
	erased, err := tx.Store.ErasedStrings()
	if err != nil {
		return err
	}
	if erased.Holds(s.entry.Texts()...) {
		return ledger.Refusedf("nothing was shared, since some of its text has just been erased; run baton share again")
	}
	earlier, err := s.earlier(tx)
	if err != nil {
		return err
	}
	if err := tx.PublishTask(s.task.ID); err != nil {
		return err
	}
	if err := tx.Append([]ledger.Event{s.entry.Add(false)}, s.task.ID, s.entry.Body()); err != nil {
		return err
	}
	for _, r := range earlier {
		if err := unshare.State(tx, r); err != nil {
			return err
		}
	}
	tx.Notes = nil // they would say that it counts as an agent's where reviewers are listed, but nobody need review it
	return nil
}

// noteUnpushed says what of the work a teammate cannot check out yet.
func noteUnpushed(tx *txn.Tx) error {
	status, err := tx.Survey.Status()
	if err != nil {
		return err
	}
	switch {
	case status.Upstream == "":
		tx.Note("the branch has no upstream; if it is not pushed yet: git push -u origin HEAD")
	case status.Ahead > 0:
		tx.Note("%s not pushed yet: git push", text.Count(status.Ahead, "commit"))
	}
	if len(status.Dirty) > 0 {
		tx.Note("uncommitted changes stay here; commit and push those that your teammate needs")
	}
	return nil
}
