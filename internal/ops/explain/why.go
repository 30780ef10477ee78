// Package explain answers baton why: how a file, a folder or some lines came to be as they are.
package explain

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Why returns what explains a file or a folder: the entries that are on it, on
// a folder above it or on a file in it, and then the latest turns of the user
// that led an agent to change it.
func Why(ctx context.Context, l *txn.Ledger, path string, f view.Filter) (list []view.Entry, err error) {
	q, err := f.ToQuery()
	if err != nil {
		return nil, err
	}
	rel, err := l.RelativePath(path)
	if err != nil {
		return nil, err
	}
	q.Paths = []string{rel}
	err = l.Read(ctx, func(tx *txn.Tx) (err error) {
		list, err = view.Find(tx, tx.OnlyVisible(q))
		if err != nil {
			return err
		}
		if f.Kind != "" {
			return nil
		}
		turns, err := turnsBehind(tx, filepath.ToSlash(filepath.Join(l.Tree.Root, rel)))
		list = append(list, turns...)
		return err
	})
	return list, err
}

// turnsBehind returns the requests that led to the latest edits of a path, each once.
func turnsBehind(tx *txn.Tx, path string) ([]view.Entry, error) {
	const maxEdits, maxTurns = 200, 5
	edits, err := tx.Store.StepsOn(path, maxEdits)
	if err != nil {
		return nil, err
	}
	var turns []view.Entry
	for _, edit := range edits {
		s, err := tx.LoadSession(edit.SessionKey)
		if err != nil {
			return turns, err
		}
		turn, found := requestBehind(edit.Step, s.Steps)
		if !found || slices.ContainsFunc(turns, func(e view.Entry) bool { return e.ID == turn.Ref }) {
			continue
		}
		turns = append(turns, view.StepEntry(turn, s.Client))
		if len(turns) == maxTurns {
			break
		}
	}
	return turns, nil
}

// requestBehind returns the last turn before an edit that asks for something. A bare
// "go ahead" does not, nor does a remark in the middle of the agent's work.
func requestBehind(edit trail.Step, steps []trail.Step) (trail.Step, bool) {
	for _, step := range slices.Backward(steps[:min(edit.Seq, len(steps))]) {
		if step.Kind == trail.Turn && !step.MidTurn && !prose.IsGoAhead(step.Text) && !step.At.After(edit.At) {
			return step, true
		}
	}
	return trail.Step{}, false
}
