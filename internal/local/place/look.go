package place

import (
	"crypto/sha256"
	"fmt"
	"sync"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
)

// A look is one at a session, which opens its transcript only if the cache does not have the answer.
type look struct {
	*Map
	session trail.Session
	known   cachedSession
	looked  bool // known is set
	peeked  bool
	peek    func() agent.Preview
}

func (m *Map) lookAt(s trail.Session) *look {
	l := &look{Map: m, session: s}
	l.peek = sync.OnceValue(func() agent.Preview {
		l.cached() // its stamp must be older than the reading
		l.peeked = true
		return m.preview(s)
	})
	return l
}

func (l *look) cached() *cachedSession {
	if !l.looked {
		l.known, l.looked = l.cache.session(l.session), true
	}
	return &l.known
}

func (l *look) sketch() Sketch {
	known := l.cached()
	if known.Sketch == nil {
		known.Sketch = new(sketchOf(l.peek()))
	}
	return known.Sketch.clone()
}

// place is [Map.Of] for s, which is the look's session or what a preview says of it. mayLook is asked
// before the steps are used, and without them the session is judged by its folder alone.
func (l *look) place(s trail.Session, mayLook func() bool) Place {
	beganInside := l.spotOf(s.Dir).named != ""
	traced := !beganInside && l.isStray(&s)
	if (traced || !beganInside && l.isAbove(s.Dir)) && l.cached().Foreign == l.state(s, traced) {
		mayLook() // it counts the same as without the cache
		return Place{}
	}
	p := l.Of(s, func() []trail.Step {
		switch {
		case !mayLook():
			return nil
		case traced:
			return l.peek().Steps
		}
		return l.sketch().Steps
	})
	if l.peeked && p.Relation == Foreign {
		l.cache.keep(l.peek(), cachedSession{Stamp: l.known.Stamp, Foreign: l.state(s, traced)})
	}
	return p
}

// keepSketch puts the sketch into the cache, if it did not come from there.
func (l *look) keepSketch() {
	if l.peeked {
		l.cache.keep(l.peek(), cachedSession{Stamp: l.known.Stamp, Sketch: new(l.sketch())})
	}
}

// state sums up what, besides its steps, decides whether a session that began elsewhere is the project's.
// Its traces can only come here by a move of the folder, of the head or of its branch.
func (m *Map) state(s trail.Session, traced bool) string {
	state := fmt.Sprint(m.Roots())
	if traced {
		state += fmt.Sprint(m.tree.HeadMoved().UnixNano(), len(m.tree.Reflog(s.Branch)))
	}
	return fmt.Sprintf("%.12x", sha256.Sum256([]byte(state)))
}

// Locate is [Map.Of] for a session whose steps have not been read.
func (m *Map) Locate(s trail.Session) Place {
	l := m.lookAt(s)
	return l.place(l.sketch().Session, func() bool { return true })
}
