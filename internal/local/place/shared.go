package place

import (
	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
)

// Shared is what the maps of several projects have read from transcripts, within one operation. Each of them asks
// whether a session that began in a folder which is gone was its own. It is in memory only, and for one goroutine.
type Shared struct {
	cache    *Cache
	previews map[string]agent.Preview // by the session's key
}

// Share has m use and add to what other maps have read. It returns m.
func (s *Shared) Share(m *Map) *Map {
	if s.cache == nil {
		s.cache, s.previews = newCache(), map[string]agent.Preview{}
	}
	m.cache, m.previews = s.cache, s.previews
	return m
}

// preview is [agent.Peek]. Its steps may be shared, and must not be changed.
func (m *Map) preview(s trail.Session) agent.Preview {
	const mostKept = 2000
	if p, known := m.previews[s.Key()]; known {
		return p
	}
	p := agent.Peek(s)
	if m.previews != nil && len(m.previews) < mostKept {
		m.previews[s.Key()] = p
	}
	return p
}
