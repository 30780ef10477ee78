package place

import (
	"sync"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
)

// A Session is one of the project's, with its place.
type Session struct {
	Sketch
	Place Place
}

// Found is the result of [Map.Find].
type Found struct {
	Sessions []Session
	Unread   []agent.Unread
	// Strays ran in a folder that is gone and may have been this one, though nothing proves it.
	Strays []trail.Session
}

// Find returns the latest sessions that a person or a script drove in any worktree of the project.
func (m *Map) Find(env agent.Env) Found {
	known := len(m.former)
	found := m.find(env)
	if len(m.former) > known { // one session has shown whose a folder was, which holds for the others there too
		return m.find(env)
	}
	return found
}

func (m *Map) find(env agent.Env) Found {
	var found Found
	chosen := map[string]Session{}
	peeks := peekBudget{most: 40, spent: map[string]int{}}
	search := agent.Search{Env: env, Roots: m.Roots(), Others: 300, Identify: m.cache.identify}
	search.Wants = func(s trail.Session) bool {
		mayLook := func() bool { return true }
		if !m.owns(s.Dir) {
			mayLook = peeks.ask(s)
		}
		l := m.lookAt(s)
		p := l.place(s, mayLook)
		if p.Relation == Foreign && m.resembles(s.Dir) && worktree.Gone(s.Dir) {
			found.Strays = append(found.Strays, s)
		}
		if p.Relation == Foreign || p.Relation == Aside && !mayLook() {
			return false
		}
		placed := Session{Sketch: l.sketch(), Place: p}
		placed.Roots = p.Roots
		l.keepSketch()
		if p.Relation == Aside && len(placed.Steps) > 0 {
			found.Sessions = append(found.Sessions, placed)
		}
		chosen[s.Key()] = placed
		return p.Relation > Aside // those of other worktrees must not crowd these out
	}
	search.Peek = func(s trail.Session) agent.Preview { return chosen[s.Key()].Preview }
	previews, unread := search.Find()
	for _, preview := range previews {
		found.Sessions = append(found.Sessions, chosen[preview.Key()])
	}
	found.Unread = unread
	return found
}

// Recent returns the newest few sessions that began in this worktree or whose work is in it, of those
// that changed after since. It is for hooks, so it looks into only a few that began elsewhere.
func (m *Map) Recent(env agent.Env, since time.Time) []trail.Session {
	roots := map[string][]string{}
	peeks := peekBudget{most: 5, spent: map[string]int{}}
	search := agent.Search{Env: env, Roots: m.Roots(), Others: 30, Since: since}
	search.Wants = func(s trail.Session) bool {
		if m.owns(s.Dir) && m.spotOf(s.Dir).named == m.tree.Root {
			return !m.predates(s, m.spotOf(s.Dir))
		}
		p := m.lookAt(s).place(s, peeks.ask(s))
		roots[s.Key()] = p.Roots
		return p.Tree == m.tree.Root || p.Relation == Here
	}
	recent := search.Recent()
	for i, s := range recent {
		recent[i].Roots = roots[s.Key()]
	}
	return recent
}

// A peekBudget is how many sessions of each client are looked into, of those that began elsewhere.
// They come the newest first, and the rest are judged by their folder alone.
type peekBudget struct {
	most  int
	spent map[string]int
}

// ask returns a function that reports whether s may be looked into. Its first call decides, and pays.
func (b peekBudget) ask(s trail.Session) func() bool {
	return sync.OnceValue(func() bool {
		if b.spent[s.Client] == b.most {
			return false
		}
		b.spent[s.Client]++
		return true
	})
}
