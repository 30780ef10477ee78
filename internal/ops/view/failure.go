package view

import (
	"cmp"
	"path/filepath"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// failedSince returns the id of a step or a receipt in which the command of a receipt has failed
// after it, in the same folder, or "". The command may have been part of a longer line there.
func failedSince(tx *txn.Tx, passed ledger.Record) (string, error) {
	run := passed.Entry.Run
	if run.ExpectExit != 0 {
		return "", nil
	}
	failures, err := failuresAfter(tx, passed)
	if err != nil || len(failures) == 0 {
		return "", err
	}
	claim := shell.Parse(tx.Secrets.Known().Mask(passed.Entry.Text), folderOf(tx, run))
	for _, s := range failures {
		if tx.Scripts.Of(s).ShowsFailureOf(claim, s.Ending(), sameFolder) {
			return cmp.Or(s.Ref, "a transcript"), nil
		}
	}
	return "", nil
}

// failuresAfter returns the commands that may have failed after a receipt: in transcripts, whether
// or not they are saved yet, and in this worktree's other receipts.
func failuresAfter(tx *txn.Tx, passed ledger.Record) ([]trail.Step, error) {
	failures, err := tx.Store.FailedSteps(passed.Added, tx.Now)
	if err != nil {
		return nil, err
	}
	for _, session := range tx.Loaded {
		for _, s := range session.Unsaved {
			if s.MayHaveFailed() && s.At.After(passed.Added) && !s.At.After(tx.Now) {
				failures = append(failures, s)
			}
		}
	}
	receipts, err := tx.Store.UnmetAfter(passed.ID, tx.Tree.Root)
	for _, r := range receipts {
		run := r.Entry.Run
		if run == nil || run.Files == "" { // it was redacted, or interrupted
			continue
		}
		s := trail.Step{Kind: trail.Command, Text: r.Entry.Text, Dir: folderOf(tx, run), Ref: r.Ref, Outcome: trail.OK}
		s.Finish(run.Exit, run.Output)
		s.Tested = s.Tested || run.HiddenExit != 0 && !run.CutOff() || run.SaidFail
		failures = append(failures, s)
	}
	return failures, err
}

func folderOf(tx *txn.Tx, run *ledger.Run) string {
	return shell.Join(filepath.ToSlash(tx.Tree.Root), run.Dir)
}

// sameFolder reports whether two paths lead to one folder.
func sameFolder(a, b string) bool {
	if a == b {
		return true
	}
	realA, errA := filepath.EvalSymlinks(a)
	realB, errB := filepath.EvalSymlinks(b)
	return errA == nil && errB == nil && realA == realB
}
