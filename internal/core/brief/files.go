package brief

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/brief/page"
	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/text"
)

// fileSection lists the session's edits by folder, and apart from them what else is
// uncommitted.
func (w writer) fileSection() []*page.Item {
	var dirty []string
	if w.Git != nil {
		dirty = w.Git.Dirty
	}
	covers := func(dirtyPath, edited string) bool {
		return dirtyPath == edited || strings.HasSuffix(dirtyPath, "/") && strings.HasPrefix(edited, dirtyPath)
	}
	here := w.Source.here()
	known := here && w.Git != nil // else only the trail can say what was committed
	var uncommitted, settled []string
	for _, p := range w.Trail.Edited {
		isDirty := slices.ContainsFunc(dirty, func(d string) bool { return covers(d, p) })
		if known && isDirty || !known && slices.Contains(w.Trail.SinceCommit, p) {
			uncommitted = append(uncommitted, p)
		} else {
			settled = append(settled, p)
		}
	}
	mine := slices.Concat(w.Trail.Edited, w.Trail.Removed)
	others := slices.DeleteFunc(slices.Clone(dirty), func(d string) bool {
		return here && slices.ContainsFunc(mine, func(p string) bool { return covers(d, p) })
	})

	uncommittedLead, settledLead := "Edited, with no commit seen since", "Edited before the last commit"
	if known {
		uncommittedLead, settledLead = "Edited, uncommitted", "Edited, with nothing left to commit"
	}
	othersLead := "Uncommitted, not by an edit seen in this work"
	if w.Audience == Resumed {
		othersLead = "Uncommitted from before, or by others"
	} else if w.Source == nil {
		othersLead = "Uncommitted"
	}
	return slices.Concat(
		fileList(page.Essential+0.3, uncommittedLead, uncommitted),
		fileList(page.Essential+0.1, settledLead, settled),
		fileList(page.Useful, "Removed", w.Trail.Removed),
		fileList(page.Useful, "Edited outside the project", w.Trail.Outside),
		fileList(page.Useful, othersLead, others))
}

// fileList returns one item for paths, of which the last matter most. Its
// shorter forms count the files that they leave out.
func fileList(first page.Worth, lead string, paths []string) []*page.Item {
	if len(paths) == 0 {
		return nil
	}
	var forms []page.Form
	for i, n := range []int{5, 12, 20, 30, 45, 70, quote.All} {
		line := "- " + lead + ": " + byFolder(paths[max(0, len(paths)-n):])
		if n < len(paths) {
			line += "; " + text.Count(len(paths)-n, "more file")
		}
		forms = append(forms, page.At(first-page.Worth(i)/5, line))
	}
	it := page.NewItem("file", forms...)
	it.Count = len(paths)
	return []*page.Item{it}
}

func byFolder(paths []string) string {
	folders := map[string][]string{}
	for _, p := range slices.Sorted(slices.Values(paths)) {
		dir, _ := path.Split(strings.TrimSuffix(p, "/"))
		folders[dir] = append(folders[dir], p[len(dir):])
	}
	var groups []string
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		switch files := folders[dir]; {
		case dir == "":
			groups = append(groups, quote.Names(files, quote.All))
		case len(files) == 1:
			groups = append(groups, quote.Name(dir+files[0]))
		default:
			groups = append(groups, quote.Name(dir)+"{"+quote.Names(files, quote.All)+"}")
		}
	}
	return strings.Join(groups, "; ")
}
