package txn

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/worktree"
)

// This file ties a task to its topic branch, and says when merging that has finished the task.

// noteBranch records that a task is being worked on with a branch checked out.
func (tx *Tx) noteBranch(id ledger.Hash, branch string) error {
	return tx.ChangeLocalTask(id, func(local *LocalTask) {
		if !worktree.MayBeTopic(branch) {
			if local.Branch != "" && local.OffBranch.IsZero() {
				local.OffBranch = tx.Now.UTC()
			}
			return
		}
		if local.Branch != branch {
			if local.Branch != "" && !slices.Contains(local.Earlier, local.Branch) {
				local.Earlier = append(local.Earlier, local.Branch)
			}
			local.Branch, local.Start, local.Tip = branch, "", ""
		}
		local.OffBranch = time.Time{}
		local.Birth = tx.Tree.Birth(branch)
		if branch != tx.Tree.Branch {
			return
		}
		local.Tip = tx.Tree.Commit
		if local.Start == "" {
			local.Start = tx.Tree.Commit
		}
	})
}

// edits are the files of the project that a task edited last, and when it last edited one.
type edits struct {
	paths []string
	last  time.Time
}

// mergedTip returns the commit at which a task's branch was merged, or "" if it was not.
func (tx *Tx) mergedTip(branch string, local LocalTask, edited edits) string {
	if tx.Host != nil {
		return ""
	}
	birth := tx.Tree.Birth(branch)
	remade := birth != "" && local.Birth != "" && birth != local.Birth
	if tip := tx.Tree.Merged(tx.Ctx, branch, local.Tip); tip != "" {
		return tip
	}
	// A branch's history goes with it. Then only the files show that its work has arrived.
	if local.Start == "" || !remade && tx.Tree.HasBranch(tx.Ctx, branch) {
		return ""
	}
	return tx.Tree.ChangedOnTrunk(tx.Ctx, branch, local.Start, edited.paths)
}

// endedByMerge reports whether a task's branches were merged, and its work has not gone on since.
func (tx *Tx) endedByMerge(task ledger.Record, branch string, local LocalTask, edited edits) (bool, error) {
	if local.Merged {
		return true, nil
	}
	tip := tx.mergedTip(branch, local, edited)
	if tip == "" || tip == local.Reopened {
		return false, nil
	}
	unmerged := func(earlier string) bool { return earlier != branch && tx.Tree.IsAhead(tx.Ctx, earlier) }
	if slices.ContainsFunc(local.Earlier, unmerged) {
		return false, nil
	}
	committed := tx.Tree.CommitTime(tx.Ctx, tip)
	mayBeUncommitted := branch == tx.Tree.Branch || !edited.last.Before(committed)
	if mayBeUncommitted && tx.anyDirty(edited.paths) {
		return false, nil
	}
	left, err := tx.leftUnfinishedSince(task, committed)
	return !left, err
}

// anyDirty reports whether one of some files has uncommitted changes in this worktree, or may have.
func (tx *Tx) anyDirty(paths []string) bool {
	status, err := tx.Tree.Status(tx.Ctx)
	isDirty := func(path string) bool {
		return slices.ContainsFunc(status.Dirty, func(dirty string) bool {
			return dirty == path || strings.HasSuffix(dirty, "/") && strings.HasPrefix(path, dirty)
		})
	}
	return err != nil || slices.ContainsFunc(paths, isDirty)
}

// leftUnfinishedSince reports whether a task has an open request or a failing check that is later than a commit.
func (tx *Tx) leftUnfinishedSince(task ledger.Record, committed time.Time) (bool, error) {
	steps, err := tx.Glance(task)
	if err != nil {
		return false, err
	}
	digest := infer.From(steps, filepath.ToSlash(tx.Tree.Root))
	asked := func(e *infer.Exchange) bool { return !e.Routine && !e.Request.At.Before(committed) }
	failed := func(run activity.Run) bool { return !run.Faded && run.At.Sub(committed) > time.Second }
	return slices.ContainsFunc(digest.OpenExchanges(), asked) || slices.ContainsFunc(digest.Failing, failed), nil
}

// takeUpAgain makes a task count as unfinished although its branch was merged.
func (tx *Tx) takeUpAgain(task ledger.Record) error {
	life, err := tx.LifeOf(task)
	if err != nil || !life.Merged {
		return err
	}
	delete(tx.lives, task.ID)
	return tx.ChangeLocalTask(task.ID, func(local *LocalTask) {
		local.Merged = false
		local.Start = tx.Tree.Commit
		local.Reopened = tx.Tree.Merged(tx.Ctx, life.Branch, local.Tip)
	})
}

// SetTaskOn makes a task the one last worked on in this worktree and a branch. If it takes the place
// of a task that was merged, that one stays finished whatever is committed on the branch from now on.
func (tx *Tx) SetTaskOn(branch string, task ledger.Record) error {
	before, err := tx.lastTaskOn(branch)
	if err != nil {
		return err
	}
	if before.ID != task.ID && before.Status.Live() && worktree.MayBeTopic(branch) {
		merged, err := tx.IsMerged(before)
		if err != nil {
			return err
		}
		noteMerge := func(local *LocalTask) { local.Merged = merged }
		if err := tx.ChangeLocalTask(before.ID, noteMerge); err != nil {
			return err
		}
	}
	if err := tx.noteBranch(task.ID, branch); err != nil {
		return err
	}
	return tx.Store.SetCurrentTask(tx.Tree.Root, branch, task.ID)
}
