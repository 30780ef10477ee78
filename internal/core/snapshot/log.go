// Package snapshot is the form in which a shared log travels: its events, their
// bodies and its signed heads, as a few files. The files are a function of the log,
// so clones that know the same write the same bytes. It does no I/O.
package snapshot

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// A Log is what one side knows of a shared log. It may be forked.
type Log struct {
	ID    string
	Lines []Line
	Heads []ledger.SignedHead
}

// A Line is an event, with those of its bodies that are at hand.
type Line struct {
	ledger.Event
	Bodies [][]byte
}

// Events returns the events of l.
func (l Log) Events() []ledger.Event {
	events := make([]ledger.Event, len(l.Lines))
	for i, line := range l.Lines {
		events[i] = line.Event
	}
	return events
}

// Bodies returns the bodies of l.
func (l Log) Bodies() (bodies [][]byte) {
	for _, line := range l.Lines {
		bodies = append(bodies, line.Bodies...)
	}
	return bodies
}

func (l Log) byHash() map[ledger.Hash]Line {
	lines := make(map[ledger.Hash]Line, len(l.Lines))
	for _, line := range l.Lines {
		lines[line.Hash] = line
	}
	return lines
}

// Tips returns the events that no other follows. There are several after a fork.
func (l Log) Tips() (tips []ledger.Head) {
	followed := map[ledger.Hash]bool{}
	for _, line := range l.Lines {
		followed[line.Prev] = true
	}
	for _, line := range l.Lines {
		if !followed[line.Hash] {
			tips = append(tips, ledger.Head{Log: l.ID, Seq: line.Seq, Hash: line.Hash})
		}
	}
	return tips
}

// Unsigned returns the tips that no head of l signs.
func (l Log) Unsigned() []ledger.Head {
	return slices.DeleteFunc(l.Tips(), func(tip ledger.Head) bool {
		return slices.ContainsFunc(l.Heads, func(h ledger.SignedHead) bool { return h.Head == tip })
	})
}

// Union returns all that l and other know, in the order of the files, and with one
// signature for each tip that has any.
func (l Log) Union(other Log) Log {
	u := Log{ID: l.ID}
	all := slices.Concat(l.Lines, other.Lines)
	slices.SortFunc(all, func(a, b Line) int { return cmp.Or(cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Hash, b.Hash)) })
	for _, line := range all {
		if n := len(u.Lines); n == 0 || u.Lines[n-1].Hash != line.Hash {
			u.Lines = append(u.Lines, Line{Event: line.Event})
		}
		last := &u.Lines[len(u.Lines)-1]
		bodies := slices.Concat(last.Bodies, line.Bodies)
		slices.SortFunc(bodies, bytes.Compare)
		last.Bodies = slices.CompactFunc(bodies, bytes.Equal)
	}
	tips := u.Tips()
	u.Heads = slices.Concat(l.Heads, other.Heads)
	u.Heads = slices.DeleteFunc(u.Heads, func(h ledger.SignedHead) bool { return !slices.Contains(tips, h.Head) })
	slices.SortFunc(u.Heads, func(a, b ledger.SignedHead) int {
		return cmp.Or(cmp.Compare(a.Hash, b.Hash), cmp.Compare(a.Key, b.Key), bytes.Compare(a.Sig, b.Sig))
	})
	u.Heads = slices.CompactFunc(u.Heads, func(a, b ledger.SignedHead) bool { return a.Head == b.Head })
	return u
}

// normalized returns l in the order of the files, with no repeats and no heads but those of its tips.
func (l Log) normalized() Log { return l.Union(Log{}) }

// Beyond returns the lines of l that have an event or a body which other lacks.
func (l Log) Beyond(other Log) Log {
	known := other.byHash()
	lines := slices.DeleteFunc(slices.Clone(l.Lines), func(line Line) bool {
		had, ok := known[line.Hash]
		return ok && had.hasBodies(line.Bodies)
	})
	return Log{ID: l.ID, Lines: lines}
}

func (line Line) hasBodies(bodies [][]byte) bool {
	for _, body := range bodies {
		if !slices.ContainsFunc(line.Bodies, func(own []byte) bool { return bytes.Equal(own, body) }) {
			return false
		}
	}
	return true
}

// Without returns l without the bodies of some entries, and of the reasons about them.
func (l Log) Without(entries map[ledger.Hash]bool) Log {
	l.Lines = slices.Clone(l.Lines)
	for i, line := range l.Lines {
		l.Lines[i].Bodies = slices.DeleteFunc(slices.Clone(line.Bodies), func(body []byte) bool {
			return entries[line.Entry] || line.Newer() && entries[ledger.Sum(body)]
		})
	}
	return l
}
