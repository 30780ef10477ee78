package briefing

import (
	"sync"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
)

// askGit starts the git commands that a brief needs, so that they run while the ledger is
// read. The function that it returns waits for them. That gives nil outside git, or if git fails.
func askGit(tx *txn.Tx, background *sync.WaitGroup, req Request) func() *brief.Git {
	if !tx.Tree.InGit() {
		return func() *brief.Git { return nil }
	}
	status := req.status
	if status == nil {
		status = askStatus(tx, background)
	}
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
		files.Status = status
		background.Go(func() { _, _ = files.Scan() })
	}
	const failed = "the brief says nothing of the worktree: %v"
	return func() *brief.Git {
		s, err := status()
		if err != nil {
			tx.Note(failed, err)
			return nil
		}
		made, err := commits()
		if err != nil {
			tx.Note(failed, err)
			return nil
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
		}
	}
}

// askStatus starts git status, and returns a function that waits for it. Outside git it returns nil.
func askStatus(tx *txn.Tx, background *sync.WaitGroup) func() (worktree.Status, error) {
	if !tx.Tree.InGit() {
		return nil
	}
	status := sync.OnceValues(func() (worktree.Status, error) { return tx.Tree.Status(tx.Ctx) })
	background.Go(func() { _, _ = status() })
	return status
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
