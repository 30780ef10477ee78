package source

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// Save stores the trail of a session, and of the earlier ones that it goes on from, and returns their
// task. It starts a task if there is none. For a zero session it only returns the caller's task, or starts one.
func Save(ctx context.Context, l *txn.Ledger, found trail.Session) (task ledger.Record, err error) {
	if found.ID == "" {
		err = l.Write(ctx, func(tx *txn.Tx) (err error) {
			task, err = tx.EnsureTask("", l.Tree.Branch)
			return err
		})
		return task, err
	}
	var others []store.StoredSession
	err = l.Ingest(ctx, found, func(tx *txn.Tx, s *txn.Session) (err error) {
		if s.Forgotten && s.Key() != tx.CallerSession().Key() {
			return ledger.Refusedf("the session %s was forgotten, so baton does not read it; choose another", s.ID)
		}
		task, err = giveTask(tx, s)
		if err != nil {
			return err
		}
		others, err = tx.Store.SessionsOf(task.ID)
		return err
	})
	if err != nil {
		return task, err
	}
	for _, s := range others {
		if s.Key() == found.Key() || s.Path == "" || !txn.HasUnread(s) {
			continue
		}
		if err := l.Ingest(ctx, s.Session, nil); err != nil {
			l.Notify("the transcript of session %s was not read: %v", s.ID, err)
		}
	}
	return task, nil
}

// giveTask binds a session and its thread to the task that the caller names, else to the thread's, else to a new one.
func giveTask(tx *txn.Tx, s *txn.Session) (ledger.Record, error) {
	thread, err := tx.ThreadOf(s.Session, s.Steps)
	if err != nil {
		return ledger.Record{}, err
	}
	tx.TakeThread(thread)
	task, err := tx.EnsureTask("", cmp.Or(s.Branch, tx.Tree.Branch))
	if err != nil {
		return task, err
	}
	tx.Notes = nil // no remark on a new task, which the brief's first line names
	return task, tx.Bind(task, s.Session)
}

// SaveCurrent saves the caller's own session, or else the one that a person last drove here, and gives
// it its task. It does nothing if the caller is on another task, or the ledger cannot be written.
func SaveCurrent(ctx context.Context, l *txn.Ledger) error {
	found, err := Choose(ctx, l, Choice{Own: l.Actor.Session != ""})
	if err != nil {
		return err
	}
	return saveIfCurrent(ctx, l, found)
}

// SaveOfBranch is [SaveCurrent], but for a person it takes the best session of the branch that is checked out.
// Failing that it takes one of a default branch, if this one has its work, and never another topic's.
func SaveOfBranch(ctx context.Context, l *txn.Ledger) error {
	if l.Actor.Session != "" {
		return SaveCurrent(ctx, l)
	}
	list, err := Candidates(ctx, l, func(string) bool { return true })
	if err != nil {
		return err
	}
	names := append(l.Tree.FormerNames(l.Tree.Branch), l.Tree.Branch)
	best := slices.IndexFunc(list, func(c Candidate) bool { return slices.Contains(names, c.Preview.Branch) })
	if best >= 0 {
		return saveIfCurrent(ctx, l, list[best].Preview.Session)
	}
	best = slices.IndexFunc(list, func(c Candidate) bool { return !l.Tree.IsTopic(ctx, c.Preview.Branch) })
	if best < 0 {
		return nil
	}
	found := list[best].Preview.Session
	isOwn, err := branchHasWorkOf(ctx, l, found)
	if err != nil || !isOwn {
		return err
	}
	return saveIfCurrent(ctx, l, found)
}

// branchHasWorkOf reports whether a topic branch changes a file that the last work of a session edited, and was
// made no later than that. It is true for a branch that is no topic, and for a session that does not say its own.
func branchHasWorkOf(ctx context.Context, l *txn.Ledger, found trail.Session) (has bool, err error) {
	if found.Branch == "" || !l.Tree.IsTopic(ctx, l.Tree.Branch) {
		return true, nil
	}
	err = l.Read(ctx, func(tx *txn.Tx) error {
		s, err := tx.CatchUp(found)
		if err != nil {
			return err
		}
		status, err := tx.Survey.Status()
		committed, left := tx.Tree.OwnChanges(ctx)
		if err != nil || s.Last.Before(left) {
			return err
		}
		changed := slices.Concat(committed, status.Dirty)
		isChanged := func(path string) bool {
			return slices.ContainsFunc(changed, func(top string) bool {
				_, inside := shell.Within(top, path)
				return inside
			})
		}
		for _, e := range infer.From(s.Steps, filepath.ToSlash(tx.Tree.Root)).Live().Exchanges {
			has = has || slices.ContainsFunc(e.Edited(), isChanged)
		}
		return nil
	})
	return has, err
}

func saveIfCurrent(ctx context.Context, l *txn.Ledger, found trail.Session) (err error) {
	if l.Actor.Session == "" {
		found, err = UnlessImported(ctx, l, found)
	}
	if err != nil || found.ID == "" {
		return err
	}
	belongs := false
	err = l.Read(ctx, func(tx *txn.Tx) error {
		own, err := tx.ExistingTask()
		if err != nil {
			return err
		}
		s, err := tx.CatchUp(found)
		if err != nil {
			return err
		}
		sessionTask, err := tx.TaskOfLoaded(s)
		if err != nil {
			return err
		}
		belongs = own.ID == "" || sessionTask.ID == own.ID && own.Status.Live()
		return nil
	})
	if err != nil || !belongs {
		return err
	}
	_, err = Save(ctx, l, found)
	if errors.Is(err, store.ErrReadOnly) {
		return nil // the caller can go on with what is already stored
	}
	return err
}
