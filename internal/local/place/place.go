// Package place tells whether a session belongs to a project, and which worktree holds its work.
//
// The folder in which a session began does not settle that. It may have gone on in another worktree,
// or have begun above the project, and its folder may since have been moved or removed. So this
// package goes by where its steps happened, and by the traces that they left.
package place

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/worktree"
)

// A Relation is what a session has to do with the caller's worktree.
type Relation int

// The relations, from the farthest to the closest.
const (
	// Foreign is a session of another project, or of another clone of this one.
	Foreign Relation = iota
	// Aside is a session of another worktree.
	Aside
	// Near is a session that the caller may mean, though it may also be other work. Its client made a
	// worktree for it from here, or its worktree is gone, or it went on to another repository.
	Near
	// Here is a session that began in this worktree, or whose work is in it.
	Here
)

// A Place is where a session's work is.
type Place struct {
	Relation Relation
	// Tree is the top of the worktree that holds the work now, or "" for a foreign session.
	Tree string
	// Roots is the session's [trail.Session.Roots].
	Roots []string
}

// MayBeMeant reports whether somebody in the worktree at root may mean the session, without naming it.
func (p Place) MayBeMeant(root string) bool { return p.Relation >= Near || p.Tree == root }

// A Map knows the folders that a project has, and has had. It is for one operation.
type Map struct {
	ctx    context.Context
	tree   worktree.Worktree
	live   []worktree.Checkout // the caller's comes first
	former []string            // the tops of those that were moved or removed
	spots  map[string]spot     // what [Map.spotOf] has found
	owned  map[string]bool     // what [Map.owns] has found
	cache  *Cache
	since  func() time.Time // see [Map.Replaces]

	previews map[string]agent.Preview // nil unless it is [Shared]
}

// NewMap returns the map of the project that tree belongs to. known are folders that have
// been the top of one of its worktrees.
func NewMap(ctx context.Context, tree worktree.Worktree, known []string) *Map {
	m := &Map{ctx: ctx, tree: tree, spots: map[string]spot{}, owned: map[string]bool{}, cache: newCache()}
	for i, c := range tree.Checkouts() {
		if i == 0 || !worktree.Gone(c.Root) {
			m.live = append(m.live, c)
		}
		m.learn(c.Root)
	}
	for _, root := range known {
		m.learn(root)
	}
	return m
}

// learn notes that root has been the top of a worktree. If it is still there, git has the last word:
// it may be the original of which this project is a copy.
func (m *Map) learn(root string) {
	root = filepath.Clean(root)
	if !slices.Contains(m.former, root) && worktree.Gone(root) {
		m.former = append(m.former, root)
		clear(m.spots)
	}
}

// Roots returns the tops of all worktrees, past and present.
func (m *Map) Roots() []string {
	var roots []string
	for _, c := range m.live {
		roots = append(roots, c.Root)
	}
	return append(roots, m.former...)
}

// A spot is the worktree that a path is in.
type spot struct {
	named string // its top, as the path spells it; "" if the path is in none of the project's
	live  string // its top as git has it; "" if it is gone
	main  bool   // it is the main worktree
	other bool   // the path is in another repository
}

func (m *Map) spotOf(path string) spot {
	at, known := m.spots[path]
	if !known {
		at = m.lookUp(path)
		m.spots[path] = at
	}
	return at
}

// owns is [worktree.Worktree.Owns], which is slow for the many sessions of one folder.
func (m *Map) owns(dir string) bool {
	owned, known := m.owned[dir]
	if !known {
		owned = m.tree.Owns(dir)
		m.owned[dir] = owned
	}
	return owned
}

func (m *Map) lookUp(path string) spot {
	if !filepath.IsAbs(path) {
		return spot{}
	}
	for dir := filepath.Clean(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if m.wasRoot(dir) {
			return spot{named: dir}
		}
		isCheckout := !worktree.Gone(filepath.Join(dir, ".git"))
		for _, c := range m.live {
			if dir == c.Root || (isCheckout || !m.tree.InGit()) && worktree.SameFolder(dir, c.Root) {
				return spot{named: dir, live: c.Root, main: c.Main}
			}
		}
		if isCheckout {
			return spot{other: true}
		}
	}
	return spot{}
}

// wasRoot reports whether dir was the top of a worktree, and is gone.
func (m *Map) wasRoot(dir string) bool {
	if slices.Contains(m.former, dir) {
		return true
	}
	respelled := slices.ContainsFunc(m.live, func(c worktree.Checkout) bool { return strings.EqualFold(c.Root, dir) })
	if maker := madeFrom(dir); !respelled && (maker == "" || m.spotOf(maker).named == "") {
		return false
	}
	return worktree.Gone(dir)
}

// madeFrom returns the checkout from which a client made the worktree at root, or "" if none did.
func madeFrom(root string) string {
	for _, folder := range agent.WorktreeFolders() {
		if maker, ok := strings.CutSuffix(filepath.Dir(root), filepath.FromSlash("/"+folder)); ok {
			return maker
		}
	}
	return ""
}

// Of returns the place of a session. It calls steps, which need only return those at the two ends
// of the session, unless the session's folder shows it to be foreign.
func (m *Map) Of(s trail.Session, steps func() []trail.Step) Place {
	if m.tree.HoldsEverything() {
		if m.owns(s.Dir) {
			return Place{Relation: Here, Tree: m.tree.Root}
		}
		return Place{}
	}
	start := m.startOf(s, steps)
	if start.named == "" && !m.isAbove(s.Dir) || m.predates(s, start) {
		return Place{}
	}
	route := m.follow(start, steps())
	if filed := m.refiledIn(s); filed != "" {
		route.visit(spot{named: filed, live: filed})
	}
	if route.last.named == "" {
		return Place{}
	}

	own := m.live[0]
	holder, lost := m.holderOf(route.last, s.Branch)
	p := Place{Tree: holder, Roots: route.roots}
	switch {
	case start.live == own.Root:
		p.Relation = Here
	case holder == own.Root && (lost || start.named == "" && route.left):
		p.Relation = Near
	case holder == own.Root:
		p.Relation = Here
	case m.spotOf(madeFrom(route.last.named)).live == own.Root, own.Main && start.live == "" && m.passed(route):
		p.Relation = Near
	case own.Main && agent.InSharedWorktreeFolder(holder):
		p.Relation = Near
	default:
		p.Relation = Aside
	}
	return p
}

// BeganHere reports whether a session began in this worktree, or in one that is gone and whose work is now here.
// It reads no steps.
func (m *Map) BeganHere(s trail.Session) bool {
	s.Path = "" // where it is filed says where it went on
	return s.Dir != "" && m.Of(s, func() []trail.Step { return nil }).Tree == m.tree.Root
}

// passed reports whether a route has been in the caller's worktree.
func (m *Map) passed(r route) bool {
	return slices.ContainsFunc(r.roots, func(root string) bool { return m.spotOf(root).live == m.tree.Root })
}

// startOf returns the worktree in which a session began.
func (m *Map) startOf(s trail.Session, steps func() []trail.Step) spot {
	for _, root := range s.Roots {
		m.learn(root)
	}
	if start := m.spotOf(s.Dir); start.named != "" {
		return start
	}
	if m.owns(s.Dir) { // through a link to a folder below the top
		return spot{named: m.tree.Root, live: m.tree.Root}
	}
	if !filepath.IsAbs(s.Dir) || !worktree.Gone(s.Dir) || m.isAbove(s.Dir) {
		return spot{}
	}
	root, ours := m.trace(s, steps())
	if !ours {
		return spot{}
	}
	m.learn(root)
	return spot{named: root}
}

// isAbove reports whether dir holds a worktree of the project.
func (m *Map) isAbove(dir string) bool {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	return filepath.IsAbs(dir) && slices.ContainsFunc(m.Roots(), func(root string) bool {
		rel, err := filepath.Rel(dir, root)
		return err == nil && rel != "." && filepath.IsLocal(rel)
	})
}

// refiledIn returns the worktree to which the client, or the user, has moved a session, or "".
func (m *Map) refiledIn(s trail.Session) string {
	for _, c := range m.live {
		if s.Path != "" && agent.Refiled(s, c.Root) {
			return c.Root
		}
	}
	return ""
}

// holderOf returns the worktree that has the work which was done at a spot. If that is gone, it is the one
// with the session's branch, or else the main one. lost says that no worktree has the session's topic branch.
func (m *Map) holderOf(at spot, branch string) (root string, lost bool) {
	if at.live != "" {
		return at.live, false
	}
	root = m.tree.Root
	for _, c := range m.live {
		if branch != "" && c.Branch == branch {
			return c.Root, false
		}
		if c.Main {
			root = c.Root
		}
	}
	return root, worktree.MayBeTopic(branch)
}

// Settle gives the sessions of steps their [trail.Session.Roots], and returns their places by key.
func (m *Map) Settle(steps []trail.Step) map[string]Place {
	bySession := map[*trail.Session][]trail.Step{}
	var sessions []*trail.Session
	for _, s := range steps {
		if _, seen := bySession[s.Session]; !seen {
			sessions = append(sessions, s.Session)
		}
		bySession[s.Session] = append(bySession[s.Session], s)
	}
	places := map[string]Place{}
	for _, s := range sessions {
		if s.Role == trail.Imported {
			continue
		}
		p := m.Of(*s, func() []trail.Step { return bySession[s] })
		s.Roots = p.Roots
		places[s.Key()] = p
	}
	return places
}
