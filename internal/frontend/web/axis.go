package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A percent is a place across a picture, which so fits any width and keeps its text's size.
type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// A span is a stretch of time.
type span struct{ From, To time.Time }

// An axis places times across a chart. It folds the long stretches in which nothing
// happened, or an hour's work on each of two days would be two slivers.
type axis struct {
	times  []time.Time
	places []percent
	Folds  []fold
	Ticks  []tick
}

type fold struct {
	span
	X, Width percent
}

type tick struct {
	Time            time.Time
	X               percent
	NewDay, resumes bool
}

const (
	margin      = 2.5
	tickSpacing = 11
	// A stretch is folded if it is longer than this between sessions, or within one.
	longestIdle, longestSilence = 20 * time.Minute, 3 * time.Hour
)

// newAxis returns one for some times, given when sessions were open.
func newAxis(times []time.Time, open []span) axis {
	slices.SortFunc(times, time.Time.Compare)
	a := axis{times: slices.CompactFunc(times, time.Time.Equal), places: []percent{0}}
	var lengths []time.Duration // of each stretch; 0 for a folded one
	var shown time.Duration
	for i := 1; i < len(a.times); i++ {
		from, to := a.times[i-1], a.times[i]
		length, within := to.Sub(from), slices.ContainsFunc(open, func(s span) bool { return !s.From.After(from) && !s.To.Before(to) })
		if length > longestSilence || length > longestIdle && !within {
			length = 0
		}
		lengths, shown = append(lengths, length), shown+length
	}
	for i, length := range lengths {
		a.places = append(a.places, a.places[i]+percent(cmp.Or(length, shown/14, time.Minute)))
	}
	whole := a.places[len(lengths)]
	for i := range a.times {
		if a.places[i] = margin + (100-2*margin)*a.places[i]/max(whole, 1); i > 0 && lengths[i-1] == 0 {
			a.Folds = append(a.Folds, fold{span{a.times[i-1], a.times[i]}, a.places[i-1], a.places[i] - a.places[i-1]})
		}
		a.addTick(tick{Time: a.times[i], X: a.places[i], resumes: i == 0 || lengths[i-1] == 0})
	}
	for i := range a.Ticks {
		day := func(i int) string { return a.Ticks[i].Time.Local().Format(time.DateOnly) }
		a.Ticks[i].NewDay = i == 0 || day(i) != day(i-1)
	}
	return a
}

// addTick adds one if there is room. Where time resumes after a fold, it makes room.
func (a *axis) addTick(t tick) {
	last := len(a.Ticks) - 1
	switch {
	case t.X > 100-tickSpacing/2.0:
	case last < 0 || t.X-a.Ticks[last].X >= tickSpacing:
		a.Ticks = append(a.Ticks, t)
	case t.resumes && !a.Ticks[last].resumes:
		a.Ticks[last] = t
	}
}

// at returns the place of one of the times that the axis was made for.
func (a axis) at(t time.Time) percent {
	i, _ := slices.BinarySearchFunc(a.times, t, time.Time.Compare)
	return a.places[i]
}
