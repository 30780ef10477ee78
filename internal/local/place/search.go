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
	const (
		mostOthers = 300 // transcripts of each client that are filed under other folders
		mostAside  = 20  // sessions of each other worktree
	)
	var found Found
	aside := map[string]int{}
	search := agent.Search{Env: env, Roots: m.roots(), Others: mostOthers}
	places := map[string]Place{}
	search.Wants = func(s trail.Session, steps func() []trail.Step) bool {
		p := m.Of(s, steps)
		places[s.Key()] = p
		if p.Relation == Foreign && m.resembles(s.Dir) && worktree.Gone(s.Dir) {
			found.Strays = append(found.Strays, s)
		}
		if p.Relation == Aside && aside[p.Tree] < mostAside {
			aside[p.Tree]++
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
	const (
		mostOthers = 30
		mostPeeks  = 10
	)
	peeks := 0
	roots := map[string][]string{}
	search := agent.Search{Env: env, Roots: m.roots(), Others: mostOthers, Since: since}
	search.Wants = func(s trail.Session, steps func() []trail.Step) bool {
		if m.tree.Owns(s.Dir) {
			return true
		}
		p := m.Of(s, sync.OnceValue(func() []trail.Step {
			peeks++
			if peeks > mostPeeks {
				return nil
			}
			return steps()
		}))
		roots[s.Key()] = p.Roots
		return p.Tree == m.tree.Root
	}
	recent := search.Recent()
	for i, s := range recent {
		recent[i].Roots = roots[s.Key()]
	}
	return recent
}
