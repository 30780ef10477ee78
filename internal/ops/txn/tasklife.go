package txn

import (
	"cmp"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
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
	// Start is the branch's commit when the task came to it, and Birth is its [worktree.Worktree.Birth].
	Start string `json:"start,omitempty"`
	Birth string `json:"birth,omitempty"`
	// Earlier are the topic branches that it was worked on before.
	Earlier []string `json:"earlier,omitempty"`
	// Merged says that its branch was merged and has gone on to another task, so git can no longer tell.
	Merged bool `json:"merged,omitzero"`
	// Reopened is the merged commit of its branch at which somebody took it up again.
	Reopened string `json:"reopened,omitempty"`
	// Left gives, for each session that moved on to another task, the last step that it took for this one.
	Left map[string]int `json:"left,omitempty"`
	// Joined gives, for each session that came from other work, the first step that it took for this task.
	Joined map[string]int `json:"joined,omitempty"`
}

func localTaskKey(id ledger.Hash) string { return "task " + string(id) }

// LocalTask returns what only this clone knows of a task.
func (tx *Tx) LocalTask(id ledger.Hash) (local LocalTask, err error) {
	err = tx.Store.LocalState(localTaskKey(id), &local)
	return local, err
}

// ChangeLocalTask stores what change makes of a [LocalTask].
func (tx *Tx) ChangeLocalTask(id ledger.Hash, change func(*LocalTask)) error {
	local, err := tx.LocalTask(id)
	if err != nil {
		return err
	}
	change(&local)
	return tx.Store.SetLocalState(localTaskKey(id), local)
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
	edited, err := tx.lastEdits(sessions)
	if err != nil {
		return Life{}, err
	}
	wasImported := len(sessions) > 0 && sessions[0].Role == trail.Imported
	life := Life{HasWork: len(edited.paths) > 0 || len(local.Left) > 0 || wasImported}
	if !life.HasWork {
		life.HasWork, err = tx.hasWork(task)
		if err != nil {
			return Life{}, err
		}
	}
	wentOnElsewhere := !local.OffBranch.IsZero() && edited.last.After(local.OffBranch)
	if !wentOnElsewhere {
		life.Branch = local.Branch
	}
	if len(sessions) > 0 && sessions[0].Role != trail.Imported && sessions[0].Branch != "HEAD" {
		life.Branch = cmp.Or(life.Branch, sessions[0].Branch)
	}
	life.Last, err = tx.LastWorked(task)
	if err != nil {
		return Life{}, err
	}
	if task.Status.Live() && !wentOnElsewhere {
		life.Merged, err = tx.endedByMerge(task, life.Branch, local, edited)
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

// lastEdits returns the last edits of the first of some sessions that has any.
func (tx *Tx) lastEdits(sessions []store.StoredSession) (edited edits, err error) {
	const enough = 20 // steps
	for _, s := range sessions {
		steps, err := tx.Store.LastChanges(s.N, enough)
		if err != nil {
			return edited, err
		}
		for _, step := range steps {
			step.Session = &s.Session
			changed := activity.Changed(step, filepath.ToSlash(tx.Tree.Root))
			if len(changed) > 0 {
				edited.paths = append(edited.paths, changed...)
				edited.last = Later(edited.last, step.At)
			}
		}
		if len(edited.paths) > 0 {
			break
		}
	}
	return edited, nil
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
