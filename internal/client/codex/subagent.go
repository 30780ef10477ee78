package codex

import (
	"slices"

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
	type thread struct{ id, path string }
	children := map[string][]thread{}
	for _, path := range rolloutsNear(s.Path, firstDay(s)) {
		first, _ := decode(where.FirstLine(path))
		if parent := first.Payload.spawnedBy(); parent != "" {
			children[parent] = append(children[parent], thread{first.Payload.ID, path})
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

// firstDay returns the day of a session's first file. No subagent is older than that.
func firstDay(s trail.Session) string {
	if files := s.Cursors[""].Files; len(files) > 0 {
		return dayOf(files[0])
	}
	return dayOf(s.Path)
}
