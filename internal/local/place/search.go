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
	agent.Preview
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
	places := map[string]Place{}
	peeks := peekBudget{most: 40, spent: map[string]int{}}
	search := agent.Search{Env: env, Roots: m.roots(), Others: 300}
	search.Wants = func(s trail.Session, steps func() []trail.Step) bool {
		if !m.tree.Owns(s.Dir) {
			steps = peeks.limit(s, steps)
		}
		p := m.Of(s, steps)
		places[s.Key()] = p
		if p.Relation == Foreign && m.resembles(s.Dir) && worktree.Gone(s.Dir) {
			found.Strays = append(found.Strays, s)
		}
		if p.Relation == Aside && len(steps()) > 0 {
			found.Sessions = append(found.Sessions, placed(agent.Peek(s), p))
		}
		return p.Relation > Aside // those of other worktrees must not crowd these out
	}
	previews, unread := search.Find()
	for _, preview := range previews {
		found.Sessions = append(found.Sessions, placed(preview, places[preview.Key()]))
	}
	found.Unread = unread
	return found
}

func placed(preview agent.Preview, p Place) Session {
	preview.Roots = p.Roots
	return Session{Preview: preview, Place: p}
}

// Recent returns the newest few sessions that began in this worktree or whose work is in it, of those
// that changed after since. It is for hooks, so it looks into only a few that began elsewhere.
func (m *Map) Recent(env agent.Env, since time.Time) []trail.Session {
	roots := map[string][]string{}
	peeks := peekBudget{most: 5, spent: map[string]int{}}
	search := agent.Search{Env: env, Roots: m.roots(), Others: 30, Since: since}
	search.Wants = func(s trail.Session, steps func() []trail.Step) bool {
		if m.tree.Owns(s.Dir) && m.spotOf(s.Dir).named == m.tree.Root {
			return true
		}
		p := m.Of(s, peeks.limit(s, steps))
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

// limit returns steps, which gives nothing if the budget is spent by the time of its first call.
func (b peekBudget) limit(s trail.Session, steps func() []trail.Step) func() []trail.Step {
	return sync.OnceValue(func() []trail.Step {
		if b.spent[s.Client] == b.most {
			return nil
		}
		b.spent[s.Client]++
		return steps()
	})
}
