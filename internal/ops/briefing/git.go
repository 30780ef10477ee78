package briefing

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/ops/txn"
)

// askGit starts the git commands that a brief needs, so that they run while the ledger is read.
// The function that it returns waits for them. That gives nil outside git or if git fails, and
// reports whether git ran out of time.
func askGit(tx *txn.Tx, background *sync.WaitGroup, req Request) func() (_ *brief.Git, slow bool) {
	if !tx.Tree.InGit() {
		return func() (*brief.Git, bool) { return nil, false }
	}
	askStatus(tx, background)
	commits := sync.OnceValues(func() ([]activity.Commit, error) {
		if len(req.Steps) == 0 {
			return nil, nil
		}
		return CommitsSince(tx, req.Steps[0].At)
	})
	background.Go(func() { _, _ = commits() })
	// The standing of a claim depends on the state of the files, so that scan starts now too.
	// An error here is met again, and reported, when the claims are read.
	if proved, _ := tx.Store.AnyProved(txn.ScopesOf(req.Task.ID)); proved {
		files := tx.Survey
		files.SharesStatus = true
		background.Go(func() { _, _ = files.Scan() })
	}
	return func() (*brief.Git, bool) {
		s, statusErr := tx.Survey.Status()
		made, logErr := commits()
		if err := cmp.Or(statusErr, logErr); err != nil {
			tx.Note("the brief says nothing of the worktree: %v", err)
			return nil, errors.Is(err, context.DeadlineExceeded)
		}
		return &brief.Git{
			Branch:     tx.Tree.Branch,
			Commit:     tx.Tree.Commit,
			Upstream:   secret.Redact(s.Upstream),
			Ahead:      s.Ahead,
			Behind:     s.Behind,
			Stashes:    s.Stashes,
			Operation:  s.Operation,
			Dirty:      redactAll(s.Dirty),
			Conflicted: redactAll(s.Conflicted),
			Commits:    made,
		}, false
	}
}

// askStatus starts git status, so that the survey has it sooner.
func askStatus(tx *txn.Tx, background *sync.WaitGroup) {
	if status := tx.Survey.Status; tx.Tree.InGit() {
		background.Go(func() { _, _ = status() })
	}
}

// CommitsSince returns the worktree's commits since t, with the secrets removed from their subjects.
func CommitsSince(tx *txn.Tx, t time.Time) (list []activity.Commit, err error) {
	commits, err := tx.Tree.CommitsSince(tx.Ctx, t)
	for _, c := range commits {
		list = append(list, activity.Commit{Hash: c.Hash, Subject: secret.Redact(c.Subject)})
	}
	return list, err
}

func redactAll(names []string) (out []string) {
	for _, name := range names {
		out = append(out, secret.Redact(name))
	}
	return out
}
