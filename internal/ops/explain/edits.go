package explain

import (
	"math"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/shell/added"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/txn"
)

// An edit is one step's change to one file.
type edit struct {
	step   trail.Step
	change shell.Change
	from   string // the file's earlier name, if the step renamed it
	text   sequence
}

// editsOn returns the changes that agents made to a file or below a folder, in any worktree.
// It looks in the latest sessions that made any, up to a limit.
func editsOn(tx *txn.Tx, path string, maxSessions int) (edits []*edit, err error) {
	sessions, err := history.Changing(tx, path)
	if err != nil || len(sessions) == 0 {
		return nil, err
	}
	places, err := tx.Places()
	if err != nil {
		return nil, err
	}
	for _, stored := range sessions[:min(len(sessions), maxSessions)] {
		s, err := tx.LoadSession(stored.Key())
		if err != nil {
			return nil, err
		}
		places.Settle(s.Steps)
		for _, step := range s.Steps {
			edits = append(edits, editsIn(step, filepath.ToSlash(tx.Tree.Root), path)...)
		}
	}
	return edits, nil
}

// byTime orders edits. Of one that a fork has a copy of, the original comes last.
func byTime(a, b *edit) int {
	if order := a.step.At.Compare(b.step.At); order != 0 {
		return order
	}
	return len(b.step.Session.ForkOf) - len(a.step.Session.ForkOf)
}

func editsIn(s trail.Step, root, path string) (edits []*edit) {
	if !s.IsToolUse() || len(activity.Changed(s, root)) == 0 {
		return nil
	}
	for i, c := range s.Files {
		name, inProject := activity.Relative(s, root, c.Path)
		_, below := shell.Within(path, name)
		if !inProject || !below && path != "." {
			continue
		}
		e := &edit{step: s, change: c}
		if i > 0 && s.Files[i-1].Removed && !c.Removed && !c.Created && c.Lines.Form() != added.File {
			e.from, _ = activity.Relative(s, root, s.Files[i-1].Path) // a move is noted as a removal, and then a change
		}
		edits = append(edits, e)
	}
	return edits
}

// editsByFile holds the edits of the files that were asked for.
type editsByFile map[string][]*edit

// under returns the edits that put text in a file under any of its names, or in one that an
// agent renamed to those, the oldest first.
func (files editsByFile) under(tx *txn.Tx, names ...string) (all []*edit, err error) {
	for i := 0; i < len(names); i++ {
		if names[i] == "" || slices.Index(names, names[i]) < i {
			continue
		}
		edits, err := files.of(tx, names[i])
		if err != nil {
			return nil, err
		}
		for _, e := range edits {
			names = append(names, e.from)
			onlyRenames := e.from != "" && e.change.Lines == ""
			if !e.change.Removed && !onlyRenames {
				all = append(all, e)
			}
		}
	}
	slices.SortStableFunc(all, byTime)
	return all, nil
}

func (files editsByFile) of(tx *txn.Tx, name string) ([]*edit, error) {
	if edits, known := files[name]; known {
		return edits, nil
	}
	edits, err := editsOn(tx, name, math.MaxInt)
	for _, e := range edits {
		e.text = sequenceOf(e.change.Lines.Digests())
	}
	files[name] = edits
	return edits, err
}
