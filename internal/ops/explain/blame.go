package explain

import (
	"path"
	"slices"

	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
)

// blame returns the origins of the target's lines from first to last. It follows lines that were moved,
// and not those that were copied: whoever wrote the first such line did not write the second.
func blame(tx *txn.Tx, t target, first, last int) ([]worktree.BlamedLine, error) {
	known, err := nameInGit(tx, t)
	if err != nil {
		return nil, err
	}
	lines, err := tx.Tree.Blame(tx.Ctx, t.path, known, first, last, false)
	if err != nil {
		return nil, err
	}
	followed, err := tx.Tree.Blame(tx.Ctx, t.path, known, first, last, true)
	if err != nil {
		return nil, err
	}
	now := map[string]version{t.path: versionOf(t.lines)}
	for start, end := 0, 0; start < len(lines); start = end {
		origin := followed[start].Origin
		for end < len(lines) && followed[end].Origin == origin && followed[end].Line-followed[start].Line == end-start {
			end++
		}
		if slices.Equal(lines[start:end], followed[start:end]) {
			continue
		}
		if _, read := now[origin.Path]; !read {
			source, _ := linesOf(tx.Ledger, origin.Path) // a file that is gone has kept no line
			now[origin.Path] = versionOf(source)
		}
		if wasMoved(now[t.path], first+start, first+end-1, now[origin.Path], origin.Path == t.path) {
			copy(lines[start:end], followed[start:end])
		}
	}
	return lines, nil
}

// nameInGit returns the name under which git has the target's file. For one that is not tracked, that is of a missing
// file with which it shares half of its lines, as after mv. It compares only a few, first those of the same base name.
func nameInGit(tx *txn.Tx, t target) (string, error) {
	const mostCompared = 20
	tracked, err := tx.Tree.CanBlame(tx.Ctx, t.path)
	if err != nil || tracked {
		return t.path, err
	}
	missing, err := tx.Tree.Missing(tx.Ctx)
	if err != nil {
		return "", err
	}
	namesakes := slices.DeleteFunc(slices.Clone(missing), func(o worktree.Origin) bool {
		return path.Base(o.Path) != path.Base(t.path)
	})
	missing = append(namesakes, missing...)
	now := versionOf(t.lines)
	for _, o := range missing[:min(len(missing), mostCompared)] {
		content, err := tx.Tree.ContentOf(tx.Ctx, o)
		if err != nil {
			return "", err
		}
		then := versionOf(splitLines(decode(content)))
		if now.hasHalfOf(then.sequence) && then.hasHalfOf(now.sequence) {
			return o.Path, nil
		}
	}
	return t.path, nil
}

// wasMoved reports whether most of a file's lines from first to last are nowhere else in it, nor in their source.
func wasMoved(file version, first, last int, source version, sameFile bool) bool {
	var block run
	block.start, _ = file.index(first)
	block.end, _ = file.index(last + 1)
	balance := 0
	for i := block.start; i < block.end; i++ {
		d := file.digests[i]
		if len(file.places[d]) == 1 && (sameFile || len(source.places[d]) == 0) {
			balance += len(file.texts[i])
		} else {
			balance -= len(file.texts[i])
		}
	}
	return balance > 0
}
