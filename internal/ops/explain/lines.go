package explain

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/worktree"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// margin is how many lines on each side of the target are looked at too. They show
// whether a line was moved, and which edits went into its commit.
const margin = 20

// A line is one of today's file, and what is known of it.
type line struct {
	worktree.BlamedLine
	tie
	number  int
	inquiry *inquiry
	index   int // in the inquiry's file, or -1 if it has no letter or digit
}

// explainLines returns an entry for each origin of the target's lines, and after each the steps that explain it.
func explainLines(tx *txn.Tx, t target) (list []view.Entry, err error) {
	first := max(1, t.from-margin)
	lines, err := trace(tx, t, first, min(len(t.lines), t.to+margin))
	if err != nil {
		return nil, err
	}
	stories := stories{}
	for _, group := range grouped(lines[t.from-first : t.to-first+1]) {
		head := headOf(t, group)
		list = append(list, head)
		if origin := group[0].Origin; origin.Cut {
			tx.Note("this clone's history starts at %.8s, so the lines may be older; git fetch --unshallow gets it all",
				origin.Commit)
		}
		if group[0].edit == nil {
			continue
		}
		step := group[0].edit.step
		around, err := stories.around(tx, step)
		if err != nil {
			return nil, err
		}
		for _, e := range append([]view.Entry{entryOf(step)}, around.explain(t.path, textsOf(t, group))...) {
			e.Explains = head.ID
			list = append(list, e)
		}
	}
	return list, nil
}

// trace ties each line from first to last to a commit and an edit.
func trace(tx *txn.Tx, t target, first, last int) ([]line, error) {
	blamed, err := blame(tx, t, first, last)
	if err != nil {
		return nil, err
	}
	files := editsByFile{}
	inquiries := map[worktree.Origin]*inquiry{}
	for _, b := range blamed[t.from-first : t.to-first+1] {
		if inquiries[b.Origin] != nil {
			continue
		}
		inquiries[b.Origin], err = newInquiry(tx, files, t, b.Origin)
		if err != nil {
			return nil, err
		}
	}
	lines := make([]line, len(blamed))
	for i, b := range blamed {
		lines[i], err = certainLine(b, first+i, inquiries[b.Origin])
		if err != nil {
			return nil, err
		}
	}
	for i, l := range lines {
		if l.inquiry == nil || l.edit != nil {
			continue
		}
		lines[i].tie, err = l.inquiry.likely(l.index)
		if err != nil {
			return nil, err
		}
	}
	return withNeighbours(lines), nil
}

// certainLine returns a line with its tie, if that is certain. q is nil for one whose origin is of no interest.
func certainLine(b worktree.BlamedLine, number int, q *inquiry) (l line, err error) {
	l = line{BlamedLine: b, number: number, inquiry: q, index: -1}
	if q == nil {
		return l, nil
	}
	index, hasDigest := q.file.index(b.Line)
	if !hasDigest {
		return l, nil
	}
	l.index = index
	l.tie, err = q.certain(index)
	return l, err
}

// withNeighbours ties lines by those beside them: one that has no digest, such as a closing
// bracket, and one that no edit has between two that the same edit added.
func withNeighbours(lines []line) []line {
	tied := slices.Clone(lines)
	for i, l := range lines {
		if l.index >= 0 && l.edit != nil {
			continue
		}
		above, below := neighbour(lines, i, -1), neighbour(lines, i, 1)
		switch {
		case l.index >= 0 && (above.edit != below.edit || above.known != view.ByText || below.known != view.ByText):
		case above.known == view.ByText, above.edit != nil && l.edit == nil:
			tied[i].tie = tie{edit: above.edit, known: view.ByAround}
		case below.known == view.ByText:
			tied[i].tie = tie{edit: below.edit, known: view.ByAround}
		}
	}
	return tied
}

// neighbour returns the tie of the nearest line that has one, within a few lines that have the same origin.
func neighbour(lines []line, at, direction int) tie {
	const furthest = 6
	for step := 1; step <= furthest; step++ {
		i := at + step*direction
		if i < 0 || i >= len(lines) || lines[i].Origin != lines[at].Origin {
			break
		}
		if lines[i].index >= 0 && (lines[i].edit != nil || lines[at].index < 0) {
			return lines[i].tie
		}
	}
	return tie{}
}

// grouped puts together the lines of which the same is known. Those that have no digest go with others of
// their edit or their commit, if there are any, as nobody asks about a range for its blank lines.
func grouped(lines []line) (groups [][]line) {
	for _, l := range lines {
		if l.index >= 0 {
			groups = addTo(groups, l, func(other line) bool { return other.edit == l.edit && other.known == l.known })
		}
	}
	for _, l := range lines {
		if l.index < 0 {
			groups = addTo(groups, l, func(other line) bool { return other.edit == l.edit })
		}
	}
	byNumber := func(a, b line) int { return a.number - b.number }
	slices.SortFunc(groups, func(a, b []line) int {
		return byNumber(slices.MinFunc(a, byNumber), slices.MinFunc(b, byNumber))
	})
	return groups
}

// addTo adds a line to a group of its origin whose first line fits, or to a new one. It prefers that of the line above.
func addTo(groups [][]line, l line, fits func(line) bool) [][]line {
	best := -1
	for i, group := range groups {
		if group[0].Origin != l.Origin || !fits(group[0]) {
			continue
		}
		if best < 0 || slices.ContainsFunc(group, func(other line) bool { return other.number == l.number-1 }) {
			best = i
		}
	}
	if best < 0 {
		return append(groups, []line{l})
	}
	groups[best] = append(groups[best], l)
	return groups
}

// headOf returns the entry for a group. It does not quote the lines, which may be secrets.
func headOf(t target, group []line) view.Entry {
	origin := group[0].Origin
	b := &view.Blame{Path: t.path, Lines: spansOf(group), Known: view.ByNone, Author: shown(origin.Author)}
	if group[0].edit != nil {
		b.Known, b.Subagent = group[0].known, group[0].edit.step.Sub
	}
	if origin.Commit != "" && origin.Path != t.path {
		b.Was = origin.Path
	}
	id := fmt.Sprintf("%s:%d", t.path, b.Lines[0].From)
	return view.Entry{
		ID:      id,
		Ref:     id,
		Content: view.Content{Kind: "lines", Text: shown(origin.Subject)},
		Status:  string(ledger.Current),
		Time:    origin.Authored,
		Commit:  origin.Commit,
		Blame:   b,
	}
}

func shown(s string) string { return secret.Redact(text.Line(s)) }

func spansOf(group []line) (spans []view.Span) {
	for _, l := range slices.SortedFunc(slices.Values(group), func(a, b line) int { return a.number - b.number }) {
		if last := len(spans) - 1; last >= 0 && spans[last].To == l.number-1 {
			spans[last].To++
			continue
		}
		spans = append(spans, view.Span{From: l.number, To: l.number})
	}
	return spans
}

// textsOf returns a group's lines, and those just above and below its first.
func textsOf(t target, group []line) (texts excerpt) {
	for _, l := range group {
		texts.own = append(texts.own, t.lines[l.number-1])
	}
	at := group[0].number - 1
	texts.near = t.lines[max(0, at-5):min(len(t.lines), at+4)]
	return texts
}
