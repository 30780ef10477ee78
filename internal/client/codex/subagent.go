package codex

import (
	"slices"
	"sync"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/trail"
)

// noteDelegates is set in the cursor of a thread that has started a subagent.
const noteDelegates = "delegates"

// SubagentFiles returns the rollouts of the subagents that a session started, and of
// those that they started. Finding them takes a search, so it makes none for a
// session that shows no sign of one.
func (format) SubagentFiles(s trail.Session) []string {
	main := s.Cursors[""]
	if main == nil || main.Notes[noteDelegates] == "" {
		return nil
	}
	children := map[string][]thread{}
	for _, path := range rolloutsNear(s.Path, firstDay(s)) {
		if t := threadIn(path); t.parent != "" {
			children[t.parent] = append(children[t.parent], t)
		}
	}
	var paths []string
	family := []string{s.ID}
	for i := 0; i < len(family); i++ {
		for _, child := range children[family[i]] {
			if !slices.Contains(family, child.id) {
				family = append(family, child.id)
			}
			if child.id != s.ID {
				paths = append(paths, child.path)
			}
		}
	}
	return paths
}

// A thread is what the first record of a rollout says of it.
type thread struct{ id, parent, path string }

// threads holds those that have been read, by path, since a first record never changes. Without
// it, a reading of many sessions would open all later rollouts for each.
var threads sync.Map

func threadIn(path string) thread {
	if known, ok := threads.Load(path); ok {
		return known.(thread)
	}
	first, whole := decode(where.FirstLine(path))
	t := thread{id: first.Payload.ID, parent: first.Payload.spawnedBy(), path: path}
	if whole {
		threads.Store(path, t)
	}
	return t
}

// firstDay returns the day of a session's first file. No subagent is older than that.
func firstDay(s trail.Session) string {
	if files := s.Cursors[""].Files; len(files) > 0 {
		return dayOf(files[0])
	}
	return dayOf(s.Path)
}
