package place

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A route is a session's way through the project's worktrees.
type route struct {
	roots []string
	last  spot // where its work is
	left  bool // it went on to change another repository
}

func (r *route) visit(at spot) {
	r.note(at)
	r.last, r.left = at, false
}

func (r *route) note(at spot) {
	if root := filepath.ToSlash(at.named); root != "" && !slices.Contains(r.roots, root) {
		r.roots = append(r.roots, root)
	}
}

// follow returns the route of a session. Its work is where it last changed a file, or if it changed none,
// where it last ran a command. A subagent may have a worktree of its own, so it does not move the session.
func (m *Map) follow(start spot, steps []trail.Step) route {
	var r route
	r.visit(start)
	spots := map[string]spot{}
	spotOf := func(dir string) spot {
		if _, known := spots[dir]; !known {
			spots[dir] = m.spotOf(filepath.FromSlash(dir))
		}
		return spots[dir]
	}
	var ran spot
	changed := false
	for _, s := range steps {
		if m.learnAdded(s, spotOf) {
			clear(spots)
		}
		if at := spotOf(s.Dir); at.named != "" {
			r.note(at)
		}
		for _, f := range s.Files {
			at := spotOf(filepath.Dir(f.Path))
			r.note(at)
			if s.Sub || !activity.TookEffect(s) {
				continue
			}
			changed = changed || at.named != "" || at.other && start.named == ""
			r.left = r.left || at.other
			if at.named != "" {
				r.visit(at)
			}
		}
		if s.Kind != trail.Command || s.Sub {
			continue
		}
		if at := spotOf(folderOf(s)); at.named != "" || at.other {
			r.note(at)
			ran = at
		}
	}
	if !changed && ran.named != "" {
		r.visit(ran)
	}
	return r
}

// folderOf returns where a command did its work: where it ran its check, if it changed folder for one.
func folderOf(s trail.Step) string {
	if !strings.Contains(s.Text, "cd ") {
		return s.Dir
	}
	for _, check := range shell.Parse(s.Text, s.Dir).Checks() {
		return check.Dir()
	}
	return s.Dir
}

// learnAdded notes the worktree that a step added to the project, and reports whether there is one.
func (m *Map) learnAdded(s trail.Step, spotOf func(string) spot) bool {
	if s.Kind != trail.Command || !strings.Contains(s.Text, "worktree add") {
		return false
	}
	script := shell.Parse(s.Text, s.Dir)
	dir, adds := script.Runs("git", "worktree", "add")
	if !adds || spotOf(dir).named == "" {
		return false
	}
	for _, argv := range script.Commands() {
		if path := addedPath(argv); path != "" {
			m.learn(filepath.FromSlash(shell.Join(dir, path)))
		}
	}
	return true
}

// addedPath returns the path in the arguments of git worktree add, or "".
func addedPath(argv []string) string {
	at := slices.Index(argv, "worktree")
	if at < 0 || at+1 == len(argv) || argv[at+1] != "add" {
		return ""
	}
	for i := at + 2; i < len(argv); i++ {
		isValue := slices.Contains([]string{"-b", "-B", "--reason"}, argv[i-1])
		if !isValue && !strings.HasPrefix(argv[i], "-") {
			return argv[i]
		}
	}
	return ""
}
