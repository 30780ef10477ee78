package place

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
)

// All returns the [agent.Files] that are not settled, each with only the sessions of this project,
// in whichever of its worktrees. A file with no sessions holds nothing of the project.
//
// A session that began in the project is taken without a look at its steps. So it may turn out to have
// none, and its Roots lack the worktrees that it went on to, which [Map.Settle] gives.
func (m *Map) All(env agent.Env, settled agent.Settled) []agent.File {
	return m.Among(env, agent.Files(env, m.Roots(), settled))
}

// Among is [Map.All] for files that have been listed already. It does not change them.
func (m *Map) Among(env agent.Env, files []agent.File) []agent.File {
	files = slices.Clone(files)
	var sessions []*trail.Session
	for i := range files {
		files[i].Sessions = slices.Clone(files[i].Sessions)
		f := files[i]
		if len(f.Sessions) > 0 && m.CameWithRepository(env, f.Sessions[0]) {
			files[i].Sessions = nil
		}
		for j := range files[i].Sessions {
			sessions = append(sessions, &f.Sessions[j])
		}
	}
	own, others := m.sift(sessions)
	if slices.ContainsFunc(others, m.isStray) {
		m.learnFrom(env, own)
	}
	foreign := map[string]bool{}
	for _, s := range others { // by now, another session may have shown whose its folder was
		foreign[s.Key()] = m.spotOf(s.Dir).named == "" || !m.claim(s)
	}
	for i, f := range files {
		files[i].Sessions = slices.DeleteFunc(f.Sessions, func(s trail.Session) bool { return foreign[s.Key()] })
	}
	return files
}

// sift tells the project's sessions from the others.
func (m *Map) sift(sessions []*trail.Session) (own, others []*trail.Session) {
	for _, s := range sessions {
		if m.claim(s) {
			own = append(own, s)
		} else {
			others = append(others, s)
		}
	}
	return own, others
}

// claim reports whether a session is the project's, and if so gives it its roots.
func (m *Map) claim(s *trail.Session) bool {
	beganInside := m.spotOf(s.Dir).named != ""
	p := m.Of(*s, sync.OnceValue(func() []trail.Step {
		if beganInside {
			return nil
		}
		return m.preview(*s).Steps
	}))
	s.Roots = p.Roots
	return p.Relation != Foreign
}

// isStray reports whether a session began in a folder that is gone, and may have been one of the project's.
func (m *Map) isStray(s *trail.Session) bool { return filepath.IsAbs(s.Dir) && worktree.Gone(s.Dir) }

// learnFrom notes the worktrees that some sessions, or the project's latest, have added.
func (m *Map) learnFrom(env agent.Env, sessions []*trail.Session) {
	for _, s := range sessions {
		if !agent.Mentions(*s, addsWorktree) {
			continue
		}
		reading, err := agent.Read(m.ctx, new(*s), nil, nil)
		if err != nil {
			continue
		}
		for _, step := range reading.Steps() {
			m.learnAdded(step)
		}
	}
	m.find(env)
}

// CameWithRepository reports whether git tracks a session's transcript. Anybody
// may have written that, so it counts as the user's only if the user names it.
func (m *Map) CameWithRepository(env agent.Env, s trail.Session) bool {
	client, _ := agent.Named(s.Client)
	if !client.InWorktree {
		return false
	}
	tree, err := worktree.Locate(m.ctx, filepath.Dir(s.Path), env)
	if err != nil {
		return true
	}
	path, inside := shell.Within(tree.Root, s.Path)
	return inside && tree.Tracks(m.ctx, path)
}
