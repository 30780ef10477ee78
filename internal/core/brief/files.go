package brief

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
)

// files lists the session's edits by folder, and apart from them what else is
// uncommitted.
func (w writer) files() []*item {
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
		fileList(essential+0.3, uncommittedLead, uncommitted),
		fileList(essential+0.1, settledLead, settled),
		fileList(useful, "Removed", w.Trail.Removed),
		fileList(useful, "Edited outside the project", w.Trail.Outside),
		fileList(useful, othersLead, others))
}

// fileList returns one item for paths, of which the last matter most. Its
// shorter forms count the files that they leave out.
func fileList(first worth, lead string, paths []string) []*item {
	if len(paths) == 0 {
		return nil
	}
	var forms []form
	for i, n := range []int{5, 12, 20, 30, 45, 70, all} {
		line := "- " + lead + ": " + byFolder(paths[max(0, len(paths)-n):])
		if n < len(paths) {
			line += "; " + text.Count(len(paths)-n, "more file")
		}
		forms = append(forms, form{first - worth(i)/5, line})
	}
	it := newItem("file", forms...)
	it.count = len(paths)
	return []*item{it}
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
			groups = append(groups, names(files, all))
		case len(files) == 1:
			groups = append(groups, name(dir+files[0]))
		default:
			groups = append(groups, name(dir)+"{"+names(files, all)+"}")
		}
	}
	return strings.Join(groups, "; ")
}
