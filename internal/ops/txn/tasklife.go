package txn

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/worktree"
)

// This file says whether a task is work, and whether it has ended without anybody saying so.
// All of that is worked out on each read, and none of it is in the ledger.

// IdleAfter is how long a task may be left alone before other tasks' briefs stop naming it.
const IdleAfter = 14 * 24 * time.Hour

// A LocalTask is what only this clone knows of a task. Its JSON is stored.
type LocalTask struct {
	// Branch is the topic branch that it was last worked on, and Tip that branch's commit at the time.
	// OffBranch is when it was first worked on elsewhere after that.
	Branch    string    `json:"branch,omitempty"`
	Tip       string    `json:"tip,omitempty"`
	OffBranch time.Time `json:"off_branch,omitzero"`
	// Merged says that its branch was merged and has gone on to another task, so git can no longer tell.
	Merged bool `json:"merged,omitzero"`
	// Reopened is the merged commit of its branch at which somebody took it up again.
	Reopened string `json:"reopened,omitempty"`
	// Left gives, for each session that moved on to another task, the last step that it took for this one.
	Left map[string]int `json:"left,omitempty"`
}

func localTaskKey(id ledger.Hash) string { return "task " + string(id) }

// LocalTask returns what only this clone knows of a task.
func (tx *Tx) LocalTask(id ledger.Hash) (local LocalTask, err error) {
	err = tx.Store.LocalState(localTaskKey(id), &local)
	return local, err
}

func (tx *Tx) changeLocalTask(id ledger.Hash, change func(*LocalTask)) error {
	local, err := tx.LocalTask(id)
	if err != nil {
		return err
	}
	change(&local)
	return tx.Store.SetLocalState(localTaskKey(id), local)
}

// noteBranch records that a task is being worked on with a branch checked out.
func (tx *Tx) noteBranch(id ledger.Hash, branch string) error {
	return tx.changeLocalTask(id, func(local *LocalTask) {
		switch {
		case worktree.MayBeTopic(branch):
			local.Branch, local.OffBranch = branch, time.Time{}
			if branch == tx.Tree.Branch {
				local.Tip = tx.Tree.Commit
			}
		case local.Branch != "" && local.OffBranch.IsZero():
			local.OffBranch = tx.Now.UTC()
		}
	})
}

// A Life is how a task is doing.
type Life struct {
	// HasWork says that it was named, that a file was edited or an entry recorded for it, or that
	// more than talk was handed on. Other tasks only hold a session's place, and are not listed.
	HasWork bool
	Branch  string    // the one that it was last worked on, if that is known
	Last    time.Time // when it last had a session or an entry
	Merged  bool      // it is finished, since its branch was merged
	Idle    bool      // it is unfinished, and was left alone for [IdleAfter]
}

// LifeOf works out how a task is doing, once in a transaction. It may ask git.
func (tx *Tx) LifeOf(task ledger.Record) (Life, error) {
	if life, known := tx.lives[task.ID]; known {
		return life, nil
	}
	local, err := tx.LocalTask(task.ID)
	if err != nil {
		return Life{}, err
	}
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return Life{}, err
	}
	edited, lastEdit, err := tx.lastEdits(sessions)
	if err != nil {
		return Life{}, err
	}
	life := Life{HasWork: len(edited) > 0}
	if !life.HasWork {
		life.HasWork, err = tx.hasWork(task)
		if err != nil {
			return Life{}, err
		}
	}
	wentOnElsewhere := !local.OffBranch.IsZero() && lastEdit.After(local.OffBranch)
	if !wentOnElsewhere {
		life.Branch = local.Branch
	}
	if len(sessions) > 0 && sessions[0].Role != trail.Imported && sessions[0].Branch != "HEAD" {
		life.Branch = cmp.Or(life.Branch, sessions[0].Branch)
	}
	life.Last, err = tx.LastWorked(task)
	if task.Status.Live() && !wentOnElsewhere {
		life.Merged = local.Merged || tx.mergedTip(life.Branch, local, edited) != ""
	}
	life.Idle = task.Status.Live() && !life.Merged && tx.Now.Sub(life.Last) > IdleAfter
	tx.lives[task.ID] = life
	return life, err
}

// IsMerged returns [Life.Merged].
func (tx *Tx) IsMerged(task ledger.Record) (bool, error) {
	life, err := tx.LifeOf(task)
	return life.Merged, err
}

// mergedTip returns the commit at which a task's branch was merged, or "" if it was not. The task
// has gone on since, if somebody took it up again or a file that it edited has uncommitted changes.
func (tx *Tx) mergedTip(branch string, local LocalTask, edited []string) string {
	if tx.Host != nil {
		return ""
	}
	tip := tx.Tree.Merged(tx.Ctx, branch, local.Tip)
	if tip == "" || tip == local.Reopened {
		return ""
	}
	if branch != tx.Tree.Branch {
		return tip
	}
	status, err := tx.Tree.Status(tx.Ctx)
	isDirty := func(path string) bool {
		return slices.ContainsFunc(status.Dirty, func(dirty string) bool {
			return dirty == path || strings.HasSuffix(dirty, "/") && strings.HasPrefix(path, dirty)
		})
	}
	if err != nil || slices.ContainsFunc(edited, isDirty) {
		return ""
	}
	return tip
}

// lastEdits returns the files of the project that some sessions edited last, and when they last edited one.
func (tx *Tx) lastEdits(sessions []store.StoredSession) (paths []string, last time.Time, err error) {
	const enough = 20 // steps
	for _, s := range sessions {
		steps, err := tx.Store.LastChanges(s.N, enough)
		if err != nil {
			return nil, last, err
		}
		for _, step := range steps {
			step.Session = &s.Session
			changed := activity.Changed(step, filepath.ToSlash(tx.Tree.Root))
			if len(changed) > 0 {
				paths = append(paths, changed...)
				last = Later(last, step.At)
			}
		}
		if len(paths) > 0 {
			break
		}
	}
	return paths, last, nil
}

// recordOf reports whether anybody has named a task or recorded anything during it, and whether it was handed on.
func (tx *Tx) recordOf(task ledger.Record) (recorded, handed bool, err error) {
	names, err := tx.GivenNames()
	if err != nil || !task.Private || task.Origin != nil || names[task.ID] != "" {
		return true, false, err
	}
	entries, err := tx.Store.Records(store.Query{Kinds: recordedKinds(), Task: task.ID, Live: true, Limit: 1})
	if err != nil {
		return false, false, err
	}
	handoffs, err := tx.Store.Count(store.Query{
		Kinds:  []ledger.Kind{ledger.Handoff},
		Scopes: []ledger.Scope{ledger.TaskScope(task.ID)},
		Live:   true,
	})
	return len(entries) > 0, handoffs > 0, err
}

// recordedKinds returns the kinds of entry that show work on a task.
func recordedKinds() []ledger.Kind { return append(ledger.Authored(), ledger.Receipt, ledger.Effect) }

// hasWork returns [Life.HasWork] for a task with no edit.
func (tx *Tx) hasWork(task ledger.Record) (bool, error) {
	recorded, handed, err := tx.recordOf(task)
	if err != nil || recorded || !handed {
		return recorded, err
	}
	steps, err := tx.Glance(task)
	return !infer.From(steps, filepath.ToSlash(tx.Tree.Root)).IsMereTalk(), err
}

// LastWorked returns when a task last had a session or an entry.
func (tx *Tx) LastWorked(task ledger.Record) (time.Time, error) {
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return time.Time{}, err
	}
	last := task.Changed
	if len(sessions) > 0 && task.Private { // it may have been started for a session that was long over
		last = time.Time{}
	}
	if len(sessions) > 0 {
		last = Later(last, sessions[0].Seen)
	}
	newest, err := tx.Store.Records(store.Query{Kinds: recordedKinds(), Task: task.ID, Live: true, Limit: 1})
	if len(newest) > 0 {
		last = Later(last, newest[0].Changed)
	}
	return last, err
}

// takeUpAgain makes a task count as unfinished although its branch was merged.
func (tx *Tx) takeUpAgain(task ledger.Record) error {
	life, err := tx.LifeOf(task)
	if err != nil || !life.Merged {
		return err
	}
	delete(tx.lives, task.ID)
	return tx.changeLocalTask(task.ID, func(local *LocalTask) {
		local.Merged = false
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
		if err := tx.changeLocalTask(before.ID, func(local *LocalTask) { local.Merged = merged }); err != nil {
			return err
		}
	}
	if err := tx.noteBranch(task.ID, branch); err != nil {
		return err
	}
	return tx.Store.SetCurrentTask(tx.Tree.Root, branch, task.ID)
}
