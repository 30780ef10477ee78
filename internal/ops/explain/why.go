// Package explain answers baton why: how a file, a folder or some lines came to be as they are.
//
// For a line, git says in which commit it came, and so by when it was written. The digests that
// the trail keeps of each edit say which one added it. So it does not matter who made the commit,
// or what became of that.
package explain

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Why returns what explains a file or a folder: the entries that are on it, on a folder above it
// or on a file in it, and then the latest turns of the user that led an agent to change it.
// It first reads the project's sessions that have not been read.
//
// For PATH:LINE, PATH:LINE:COLUMN or PATH:FROM-TO it returns an entry of the kind "lines" for each origin
// of those lines, each followed by the steps that explain it, and then the entries on the file.
// With [view.Filter.Kind] it returns only such entries.
func Why(ctx context.Context, l *txn.Ledger, where string, f view.Filter) (list []view.Entry, err error) {
	q, err := f.ToQuery()
	if err != nil {
		return nil, err
	}
	t, err := targetOf(l, where)
	if err != nil {
		return nil, err
	}
	q.Paths = []string{t.path}
	read := history.Reading(l)
	if f.Kind != "" {
		read = l.Read
	}
	err = read(ctx, func(tx *txn.Tx) error {
		list, err = view.Find(tx, tx.OnlyVisible(q))
		if err != nil || f.Kind != "" {
			return err
		}
		if t.lines == nil {
			turns, err := turnsBehind(tx, t.path)
			list = append(list, turns...)
			return err
		}
		origins, err := explainLines(tx, t)
		list = append(origins, list...)
		return err
	})
	return list, err
}

// turnsBehind returns the requests that led to the latest edits of a path, each once.
func turnsBehind(tx *txn.Tx, path string) (turns []view.Entry, err error) {
	const maxEdits, maxTurns = 200, 5
	edits, err := latestEdits(tx, path)
	if err != nil {
		return nil, err
	}
	stories := stories{}
	for _, e := range slices.Backward(edits[max(0, len(edits)-maxEdits):]) {
		around, err := stories.around(tx, e.step)
		if err != nil {
			return nil, err
		}
		turn, found := around.request()
		// A fork has a copy of the turn, with another id.
		isListed := func(e view.Entry) bool { return e.Time.Equal(turn.At) && e.Text == turn.Words() }
		if !found || slices.ContainsFunc(turns, isListed) {
			continue
		}
		turns = append(turns, entryOf(turn))
		if len(turns) == maxTurns {
			break
		}
	}
	return turns, nil
}

// latestEdits returns the edits of the last few sessions that changed a path, the oldest first. They include
// those from before a commit renamed the file.
func latestEdits(tx *txn.Tx, path string) ([]*edit, error) {
	const maxSessions = 20
	edits, err := editsOn(tx, path, maxSessions)
	if err != nil {
		return nil, err
	}
	renames, err := tx.Tree.Renames(tx.Ctx, path)
	if err != nil {
		return nil, err
	}
	for _, r := range renames {
		earlier, err := editsOn(tx, r.From, maxSessions)
		if err != nil {
			return nil, err
		}
		edits = append(edits, slices.DeleteFunc(earlier, func(e *edit) bool { return e.step.At.After(r.At) })...)
	}
	slices.SortStableFunc(edits, byTime)
	return edits, nil
}
