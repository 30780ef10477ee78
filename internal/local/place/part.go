package place

import (
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/core/trail"
)

// This file is about sessions of which only a part is the project's.

// BeganAbove reports whether a session began in a folder that holds the project, such as the home
// folder. It may have served other projects too, or none.
func (m *Map) BeganAbove(s trail.Session) bool {
	return !m.tree.HoldsEverything() && m.spotOf(s.Dir).named == "" && m.isAbove(s.Dir)
}

// WorkedHere reports whether any of steps changed a file of the project, or ran a command in it.
func (m *Map) WorkedHere(steps []trail.Step) bool {
	isHere := func(dir string) bool { return m.spotOf(filepath.FromSlash(dir)).named != "" }
	return slices.ContainsFunc(steps, func(s trail.Step) bool {
		for _, f := range s.Files {
			if isHere(filepath.Dir(filepath.FromSlash(f.Path))) {
				return true
			}
		}
		return s.Kind == trail.Command && len(s.Files) == 0 && isHere(workedIn(s))
	})
}

// Replaces tells m when the project's folder was made, if another project had that path before. It
// returns zero if none did, and is called only once a session has begun in the project.
func (m *Map) Replaces(since func() time.Time) { m.since = sync.OnceValue(since) }

// predates reports whether a session ended while the project's path was another's.
func (m *Map) predates(s trail.Session, start spot) bool {
	return m.since != nil && start.main && !s.Last.IsZero() && s.Last.Before(m.since())
}
