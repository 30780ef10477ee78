package trail

import (
	"path"
	"slices"
	"strings"
)

// match finds the saved steps that a rewritten transcript has again. For each step that was read
// it returns the Seq of its saved copy, or 0 if it is new. The reading has passed seen of them.
func match(saved, read []Step, seen int, undated bool) []int {
	m := matching{
		saved:   saved,
		read:    read,
		seen:    seen,
		undated: undated,
		matches: make([]int, len(read)),
		taken:   make([]bool, len(saved)),
		places:  map[content][]int{},
	}
	for i, s := range saved {
		m.savedContent = append(m.savedContent, contentOf(s))
		m.places[m.savedContent[i]] = append(m.places[m.savedContent[i]], i)
	}
	for _, s := range read {
		m.readContent = append(m.readContent, contentOf(s))
	}
	if undated {
		m.byRuns()
	} else {
		m.byTime()
	}
	m.byContent()
	m.byRemains()
	return m.matches
}

// content is what a step says, without what may be added to it later, such as its result.
type content struct {
	kind Kind
	sub  bool
	text string
}

func contentOf(s Step) content {
	c := content{s.Kind, s.Sub, s.Text}
	switch s.Kind {
	case Marker:
		c.text = s.ID
	case Edit:
		for _, f := range s.Files {
			c.text += "\n" + path.Base(f.Path) // the folder may have moved
		}
	case Todos:
		for _, t := range s.Todos {
			c.text += "\n" + t.Status + " " + t.Text
		}
	}
	return c
}

// A matching is one call of match. It knows steps by their indexes.
type matching struct {
	saved, read               []Step
	savedContent, readContent []content
	seen                      int
	undated                   bool

	matches []int
	taken   []bool            // of the saved
	places  map[content][]int // of the saved
}

func (m *matching) pair(read, saved int) {
	m.matches[read] = saved + 1
	m.taken[saved] = true
}

// byTime pairs the steps that say the same at the same time.
func (m *matching) byTime() {
	type moment struct {
		content
		at int64
	}
	places := map[moment][]int{}
	for n := range m.saved {
		i := (m.seen + n) % len(m.saved) // those that are still to come go first
		key := moment{m.savedContent[i], m.saved[i].At.UnixMilli()}
		places[key] = append(places[key], i)
	}
	for i, s := range m.read {
		key := moment{m.readContent[i], s.At.UnixMilli()}
		if free := places[key]; len(free) > 0 {
			m.pair(i, free[0])
			places[key] = free[1:]
		}
	}
}

// byRuns pairs steps that have no time of their own. People and agents repeat themselves, so
// a step is taken for an old one only if its neighbours are too.
func (m *matching) byRuns() {
	next := m.seen
	for i := range m.read {
		best, longest := -1, 0
		if m.run(i, next, 1) > 0 {
			best = next
		}
		for _, place := range m.places[m.readContent[i]] {
			const enough = 32
			if best == next || longest == enough {
				break
			}
			needed := 2
			if place < next {
				needed = 3
			} else if place == len(m.saved)-1 {
				needed = 1
			}
			if n := m.run(i, place, enough); n >= needed && n > longest {
				best, longest = place, n
			}
		}
		if best >= 0 {
			m.pair(i, best)
			next = best + 1
		}
	}
}

// run counts, up to limit, the steps that are the same from two places on.
func (m *matching) run(read, saved, limit int) int {
	n := 0
	for n < limit && read+n < len(m.read) && saved+n < len(m.saved) {
		if m.taken[saved+n] || m.readContent[read+n] != m.savedContent[saved+n] {
			break
		}
		n++
	}
	return n
}

// lastPaired returns the index of the last step that was read and has a saved copy, or -1.
func (m *matching) lastPaired() int {
	for i, seq := range slices.Backward(m.matches) {
		if seq != 0 {
			return i
		}
	}
	return -1
}

// byContent pairs what is left of the steps that say the same, unless the one that was read may
// be a later one. A step's time can depend on records that are now gone, and is then earlier.
func (m *matching) byContent() {
	last := m.lastPaired()
	for i, s := range m.read {
		if m.matches[i] != 0 {
			continue
		}
		for _, place := range m.places[m.readContent[i]] {
			if m.taken[place] {
				continue
			}
			old := &m.saved[place]
			sameRecord := s.ID != "" && s.ID == old.ID && s.Kind != Marker
			notLater := !m.undated && !s.At.After(old.At)
			if i < last || s.Kind == Title || sameRecord || notLater {
				m.pair(i, place)
				break
			}
		}
	}
}

// byRemains pairs the saved steps whose words are not those of the transcript: a person has
// erased some or all of them, or the client had not finished the record.
func (m *matching) byRemains() {
	var left []int
	for place, old := range m.saved {
		if !m.taken[place] && (old.Kind == Erased || isRedacted(old) || isUnfinished(old)) {
			left = append(left, place)
		}
	}
	last := m.lastPaired()
	for i := range m.read {
		for _, place := range left {
			if m.matches[i] != 0 {
				break
			}
			if !m.taken[place] && m.isRemainsOf(i, place, i < last) {
				m.pair(i, place)
			}
		}
	}
}

// isRemainsOf reports whether a saved step is what was kept of one that was read. amongOld says
// that old steps follow that one.
func (m *matching) isRemainsOf(read, saved int, amongOld bool) bool {
	s, old := m.read[read], m.saved[saved]
	samePlace := s.At.Equal(old.At)
	if m.undated {
		follows := read > 0 && m.matches[read-1] == saved || read == 0 && saved == m.seen
		precedes := read+1 < len(m.read) && m.matches[read+1] == saved+2
		samePlace = precedes || follows && (amongOld || saved == len(m.saved)-1)
	}
	switch {
	case old.Kind == Erased:
		return samePlace && s.Kind != Summary // which may have taken the place of anything
	case old.Kind != s.Kind:
		return false
	case isRedacted(old):
		return (samePlace || m.undated) && fits(m.readContent[read].text, m.savedContent[saved].text)
	}
	return samePlace && s.Key == old.Key
}

// isUnfinished reports whether a step is a call of a tool that has no result yet.
func isUnfinished(s Step) bool {
	return s.Key != "" && s.Outcome == "" && slices.Contains([]Kind{Command, Call, Edit, Plan, Subagent}, s.Kind)
}

// isRedacted reports whether [Step.Without] may have taken words out of a step.
func isRedacted(s Step) bool { return strings.Contains(s.Words(), redacted) }

// fits reports whether whole has, in order, all that was left of a redacted text.
func fits(whole, left string) bool {
	for part := range strings.SplitSeq(left, redacted) {
		_, rest, found := strings.Cut(whole, part)
		if !found {
			return false
		}
		whole = rest
	}
	return true
}
