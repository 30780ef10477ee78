package ops

import (
	"sync"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/local/worktree"
)

// askGit has git work on a brief's questions while the ledger is read. The function that
// it returns waits for the state of the checkout. If git fails, the brief goes without.
func (o *op) askGit(background *sync.WaitGroup, b briefing) func() *brief.Git {
	if !o.tree.InGit() {
		return func() *brief.Git { return nil }
	}
	status := b.status
	if status == nil {
		status = o.askStatus(background)
	}
	commits := sync.OnceValues(func() ([]activity.Commit, error) {
		if len(b.steps) == 0 {
			return nil, nil
		}
		return o.commitsSince(b.steps[0].At)
	})
	background.Go(func() { _, _ = commits() })
	if proved, _ := o.tx.AnyProved(scopesOf(b.task.ID)); proved { // an error comes again with the claims
		files := o.files
		files.status = status
		background.Go(func() { _, _ = files.scan() })
	}
	return func() *brief.Git {
		s, err := status()
		var made []activity.Commit
		if err == nil {
			made, err = commits()
		}
		if err != nil {
			o.note("the brief says nothing of the worktree: %v", err)
			return nil
		}
		return &brief.Git{
			Branch: o.tree.Branch, Commit: o.tree.Commit, Upstream: secret.Redact(s.Upstream), Ahead: s.Ahead, Behind: s.Behind,
			Stashes: s.Stashes, Operation: s.Operation, Dirty: redactAll(s.Dirty), Conflicted: redactAll(s.Conflicted), Commits: made,
		}
	}
}

// askStatus starts git status, and returns a function that waits for it. Outside git it returns nil.
func (o *op) askStatus(background *sync.WaitGroup) func() (worktree.Status, error) {
	if !o.tree.InGit() {
		return nil
	}
	status := sync.OnceValues(func() (worktree.Status, error) { return o.tree.Status(o.ctx) })
	background.Go(func() { _, _ = status() })
	return status
}

func (o *op) commitsSince(t time.Time) (list []activity.Commit, err error) {
	commits, err := o.tree.CommitsSince(o.ctx, t)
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
