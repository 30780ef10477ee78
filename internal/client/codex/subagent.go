package codex

import (
	"path/filepath"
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
	for _, path := range rolloutsNear(s.Path) {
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
				paths = append(paths, child.path)
			}
		}
	}
	return paths
}

// rolloutsNear returns the files that may be the subagents of the rollout at path:
// the client's own, or for a copy those in the same folder.
func rolloutsNear(path string) []string {
	top, ok := homeOf(path)
	if !ok {
		return where.Glob(filepath.Dir(path), "*.jsonl")
	}
	// Names start with the time of creation, and a child is no older than its parent.
	day := filepath.Base(path)
	day = day[:min(len(day), len("rollout-2006-01-02"))]
	notOlder := func(name string) bool { return name >= day }
	return slices.Concat(
		rollouts(filepath.Join(top, "sessions"), notOlder),
		rollouts(filepath.Join(top, "archived_sessions"), notOlder),
	)
}

// homeOf returns the client's folder, if path is where the client keeps a rollout.
func homeOf(path string) (string, bool) {
	dir := filepath.Dir(path)
	if filepath.Base(dir) == "archived_sessions" {
		return filepath.Dir(dir), true
	}
	const depth = 3 // sessions/YYYY/MM/DD
	for range depth {
		dir = filepath.Dir(dir)
	}
	return filepath.Dir(dir), filepath.Base(dir) == "sessions"
}
