package explain

import (
	"slices"

	"github.com/baton/baton/internal/core/shell/added"
)

// A sequence is the lines of a file or an edit, without those that have no letter or digit.
type sequence struct {
	digests []added.Digest
	places  map[added.Digest][]int // the indexes of each
}

func sequenceOf(digests []added.Digest) sequence {
	s := sequence{digests: digests, places: map[added.Digest][]int{}}
	for i, d := range digests {
		s.places[d] = append(s.places[d], i)
	}
	return s
}

// A version is a file's text at some time.
type version struct {
	sequence
	texts   []string // of the lines in the sequence
	numbers []int    // theirs in the file, from 1
}

func versionOf(lines []string) version {
	var v version
	var digests []added.Digest
	for i, line := range lines {
		if d, ok := added.DigestOf(line); ok {
			digests = append(digests, d)
			v.texts = append(v.texts, line)
			v.numbers = append(v.numbers, i+1)
		}
	}
	v.sequence = sequenceOf(digests)
	return v
}

// index returns where a line is in the sequence, if it is.
func (v version) index(number int) (int, bool) { return slices.BinarySearch(v.numbers, number) }

// A run is the indexes of consecutive lines, from start up to end.
type run struct{ start, end int }

func (r run) length() int { return r.end - r.start }

// The bounds on the work for one line and one edit.
const (
	reach    = 12 // how far a run is followed, each way
	maxTries = 50 // how many equal lines are compared
)

// sharedRun returns the longest run around the line at an index that other has too. It may be empty.
func (s sequence) sharedRun(at int, other sequence) (longest run) {
	places := other.places[s.digests[at]]
	for _, place := range places[:min(len(places), maxTries)] {
		same := func(i int) bool {
			j := i - at + place
			return i >= 0 && j >= 0 && i < len(s.digests) && j < len(other.digests) && s.digests[i] == other.digests[j]
		}
		r := run{at, at + 1}
		for at-r.start < reach && same(r.start-1) {
			r.start--
		}
		for r.end-at <= reach && same(r.end) {
			r.end++
		}
		if r.length() > longest.length() {
			longest = r
		}
	}
	return longest
}

// repeats reports whether a run is also at another place. It gives up, with true, on one of only common lines.
func (s sequence) repeats(r run) bool {
	rarest := r.start
	for i := r.start; i < r.end; i++ {
		if len(s.places[s.digests[i]]) < len(s.places[s.digests[rarest]]) {
			rarest = i
		}
	}
	places := s.places[s.digests[rarest]]
	return len(places) > maxTries || slices.ContainsFunc(places, func(place int) bool {
		start, end := r.start+place-rarest, r.end+place-rarest
		inside := start >= 0 && end <= len(s.digests)
		return place != rarest && inside && slices.Equal(s.digests[start:end], s.digests[r.start:r.end])
	})
}

// hasHalfOf reports whether s has at least half of the lines of other, in any order.
func (s sequence) hasHalfOf(other sequence) bool {
	found := 0
	for digest, places := range other.places {
		found += min(len(places), len(s.places[digest]))
	}
	return 2*found >= len(other.digests)
}

// size returns the bytes in a run's lines.
func (v version) size(r run) (n int) {
	for _, line := range v.texts[r.start:r.end] {
		n += len(line)
	}
	return n
}

// longestLine returns the text of a run's longest line.
func (v version) longestLine(r run) string {
	return slices.MaxFunc(v.texts[r.start:r.end], func(a, b string) int { return len(a) - len(b) })
}
