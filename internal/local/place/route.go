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
	roots   []string
	last    spot // where its work is
	left    bool // it went on to change another repository
	above   bool // it began above the project
	changed bool // its changes have settled where its work is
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

// follow returns the route of a session. Its work is where it last changed a file, or if it changed none, where
// it last ran a command that does more than look. A subagent may have a worktree of its own, so it moves nothing.
func (m *Map) follow(start spot, steps []trail.Step) route {
	r := route{above: start.named == ""}
	r.visit(start)
	for _, s := range steps {
		m.learnAdded(s)
		cwd := m.spotOf(filepath.FromSlash(s.Dir))
		r.note(cwd)
		for _, f := range s.Files {
			at := m.spotOf(filepath.Dir(filepath.FromSlash(f.Path)))
			r.note(at)
			if !s.Sub && activity.TookEffect(s) {
				r.change(at, cwd)
			}
		}
	}
	var ran spot
	for _, s := range slices.Backward(steps) {
		if r.changed || ran.named != "" || ran.other {
			break
		}
		if s.Kind == trail.Command && !s.Sub {
			ran = m.spotOf(filepath.FromSlash(workedIn(s)))
		}
	}
	if ran.named != "" {
		r.visit(ran)
	}
	return r
}

// change follows the change of a file, which was made from cwd.
func (r *route) change(at, cwd spot) {
	switch {
	case at.other:
		r.left = true
		r.changed = r.changed || r.above
	case at.named == "":
	case at.main && r.changed && r.last.named != "" && cwd.named == r.last.named:
		r.left = false // from a linked worktree, it only reached over
	default:
		r.visit(at)
		r.changed = true
	}
}

// workedIn returns the folder in which a command did its work, or "" if it only looked.
func workedIn(s trail.Step) string {
	script := shell.Parse(s.Text, s.Dir)
	if checks := script.Checks(); len(checks) > 0 {
		return checks[0].Dir()
	}
	if script.OnlyLooks() {
		return ""
	}
	return s.Dir
}

// addsWorktree is in every command that does.
const addsWorktree = "worktree add"

func mayAddWorktree(s trail.Step) bool {
	return s.Kind == trail.Command && strings.Contains(s.Text, addsWorktree) && activity.TookEffect(s)
}

// learnAdded notes the worktree that a step added to the project, if it did.
func (m *Map) learnAdded(s trail.Step) {
	if !mayAddWorktree(s) {
		return
	}
	script := shell.Parse(s.Text, s.Dir)
	dir, adds := script.Runs("git", "worktree", "add")
	if !adds || m.spotOf(filepath.FromSlash(dir)).named == "" {
		return
	}
	for _, argv := range script.Commands() {
		if path := addedPath(argv); path != "" {
			m.learn(filepath.FromSlash(shell.Join(dir, path)))
		}
	}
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
