package place

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
)

// This file decides whether a folder that is gone, and that no ledger knows, was this project.
// Names do not show that, and neither do files or commits as such, which a clone has too.

// trace returns the top of the worktree that a session ran in, and whether that was one of this project's.
func (m *Map) trace(s trail.Session, steps []trail.Step) (root string, ours bool) {
	edits := editsIn(steps)
	root = m.likelyRoot(s.Dir, edits)
	ours = m.refiledIn(s) != "" || m.hasEdit(root, edits) || m.hasCommit(s, steps) || m.hasBranch(s, root, edits)
	return root, ours
}

// An edit is a file that a session wrote between two times.
type edit struct {
	shell.Change
	from, until time.Time
}

// editsIn returns the latest few edits among steps.
func editsIn(steps []trail.Step) []edit {
	const most = 50
	const longestWait = 10 * time.Minute // for the user to allow it
	var edits []edit
	for i, s := range steps {
		until := s.At
		if i+1 < len(steps) && steps[i+1].At.Sub(s.At) < longestWait {
			until = steps[i+1].At
		}
		for _, f := range s.Files {
			if activity.TookEffect(s) && !f.Removed {
				edits = append(edits, edit{Change: f, from: s.At, until: until})
			}
		}
	}
	return edits[max(0, len(edits)-most):]
}

// now returns the file of an edit as this worktree has it, if root was its top. It is nil if there is none.
func (m *Map) now(root string, e edit) (path string, info os.FileInfo) {
	path, inside := shell.Within(root, e.Path)
	if !inside {
		return "", nil
	}
	info, _ = os.Lstat(filepath.Join(m.tree.Root, path))
	return path, info
}

// likelyRoot returns dir, or the folder above it from which most edits lead to a file of this worktree.
func (m *Map) likelyRoot(dir string, edits []edit) string {
	best, most := filepath.Clean(dir), 0
	for root := best; worktree.Gone(root) && root != filepath.Dir(root); root = filepath.Dir(root) {
		n := 0
		for _, e := range edits {
			if _, info := m.now(root, e); info != nil {
				n++
			}
		}
		if n > most {
			best, most = root, n
		}
	}
	return best
}

// hasEdit reports whether a file here was written at the very time at which the session wrote it.
// Moving a folder keeps the times of its files, and cloning does not.
func (m *Map) hasEdit(root string, edits []edit) bool {
	const slack = 2 * time.Second // the coarsest clock of a file system
	var written []string
	for _, e := range edits {
		path, info := m.now(root, e)
		if info == nil || info.ModTime().Before(e.from.Add(-slack)) || info.ModTime().After(e.until.Add(slack)) {
			continue
		}
		if !m.tree.InGit() || m.tree.HeadMoved().After(e.from) {
			return true
		}
		written = append(written, path)
	}
	if len(written) == 0 {
		return false
	}
	// Nothing was committed since, so git must still see the change.
	status, _ := m.tree.Status(m.ctx)
	return slices.ContainsFunc(status.Dirty, func(dirty string) bool {
		return slices.ContainsFunc(written, func(path string) bool {
			_, within := shell.Within(dirty, path)
			return within
		})
	})
}

// hasCommit reports whether a commit that the session made was made in this repository, or was
// merged from the session's own branch. One that was fetched does not count.
func (m *Map) hasCommit(s trail.Session, steps []trail.Step) bool {
	var printed strings.Builder // git commit prints "[branch hash] subject"
	for _, step := range steps {
		if step.Kind == trail.Command && strings.Contains(step.Text, "commit") {
			printed.WriteString(step.Output)
		}
	}
	if printed.Len() == 0 {
		return false
	}
	moves := slices.Concat(m.tree.Reflog(""), m.tree.Reflog(s.Branch))
	return slices.ContainsFunc(moves, func(move worktree.Move) bool {
		madeHere := strings.HasPrefix(move.What, "commit") || strings.HasPrefix(move.What, "merge "+s.Branch+":")
		return madeHere && len(move.To) > 7 && strings.Contains(printed.String(), " "+move.To[:7])
	})
}

// hasBranch reports whether the session ran in a worktree that was removed: its topic branch was made
// in this repository at about its time. Two repositories may get a branch of one name for one job, so the
// files that it changed must be here too. If it changed none, its folder must resemble this one.
func (m *Map) hasBranch(s trail.Session, root string, edits []edit) bool {
	const about = 7 * 24 * time.Hour
	if !worktree.MayBeTopic(s.Branch) {
		return false
	}
	moves := m.tree.Reflog(s.Branch)
	if len(moves) == 0 || moves[0].At.Sub(s.Last).Abs() > about {
		return false
	}
	if made := moves[0].What; !strings.HasPrefix(made, "branch: Created") || strings.HasSuffix(made, "/"+s.Branch) {
		return false // it came from a remote, so other clones have it
	}
	edits = slices.DeleteFunc(slices.Clone(edits), func(e edit) bool { return e.Created })
	if len(edits) == 0 {
		return m.resembles(root)
	}
	return slices.ContainsFunc(edits, func(e edit) bool {
		_, info := m.now(root, e)
		return info != nil
	})
}

// resembles reports whether dir is beside this worktree, or has its name. By itself that proves nothing.
func (m *Map) resembles(dir string) bool {
	return filepath.Dir(dir) == filepath.Dir(m.tree.Root) || filepath.Base(dir) == filepath.Base(m.tree.Root)
}
