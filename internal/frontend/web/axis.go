package web

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A percent is a horizontal position. With these a picture fits any width without scaling its text.
type percent float64

func (p percent) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

// A span is a stretch of time.
type span struct{ From, To time.Time }

// An axis places times across a chart. It folds the long gaps in which nothing happened,
// since an hour's work on each of two days would otherwise be two slivers.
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
	Time      time.Time
	X         percent
	NewDay    bool
	afterFold bool // it is the first time, or the first after a fold
}

const (
	margin      = 2.5
	tickSpacing = 11
	// A gap in which nobody worked is folded if it is longer than this.
	longestGap = 20 * time.Minute
	// A fold is as wide as the unfolded time divided by this, or less if there are many.
	foldDivisor = 14
)

// newAxis returns the axis for some times, given the spans in which agents were at work.
func newAxis(times []time.Time, busy []span) axis {
	slices.SortFunc(times, time.Time.Compare)
	times = slices.CompactFunc(times, time.Time.Equal)
	gaps := drawnGaps(times, busy)
	a := axis{times: times, places: placesOf(gaps)}
	for i, t := range times {
		folded := i > 0 && gaps[i-1] == 0
		if folded {
			a.Folds = append(a.Folds, fold{span{times[i-1], t}, a.places[i-1], a.places[i] - a.places[i-1]})
		}
		a.addTick(tick{Time: t, X: a.places[i], afterFold: i == 0 || folded})
	}
	lastDay := ""
	for i, t := range a.Ticks {
		day := t.Time.Local().Format(time.DateOnly)
		a.Ticks[i].NewDay = day != lastDay
		lastDay = day
	}
	return a
}

// drawnGaps returns the length of each gap between sorted times, or 0 for one that is folded.
func drawnGaps(times []time.Time, busy []span) []time.Duration {
	var gaps []time.Duration
	for i := 1; i < len(times); i++ {
		from, to := times[i-1], times[i]
		isBusy := slices.ContainsFunc(busy, func(s span) bool { return !s.From.After(from) && !s.To.Before(to) })
		gap := to.Sub(from)
		if gap > longestGap && !isBusy {
			gap = 0
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

// placesOf returns the positions of the times that gaps lie between, scaled to fit the margins.
func placesOf(gaps []time.Duration) []percent {
	var unfolded time.Duration
	folds := 0
	for _, gap := range gaps {
		unfolded += gap
		if gap == 0 {
			folds++
		}
	}
	foldWidth := cmp.Or(unfolded/time.Duration(max(foldDivisor, 3*folds)), time.Minute)
	places := []percent{0}
	for i, gap := range gaps {
		places = append(places, places[i]+percent(cmp.Or(gap, foldWidth)))
	}
	total := max(places[len(gaps)], 1)
	for i := range places {
		places[i] = margin + (100-2*margin)*places[i]/total
	}
	return places
}

// addTick adds a tick if there is room. One that follows a fold may replace the one before it.
func (a *axis) addTick(t tick) {
	if t.X > 100-tickSpacing/2.0 {
		return // its label would run off the edge
	}
	last := len(a.Ticks) - 1
	switch {
	case last < 0 || t.X-a.Ticks[last].X >= tickSpacing:
		a.Ticks = append(a.Ticks, t)
	case t.afterFold && !a.Ticks[last].afterFold:
		a.Ticks[last] = t
	}
}

// at returns the place of one of the times that the axis was made for.
func (a axis) at(t time.Time) percent {
	i, _ := slices.BinarySearchFunc(a.times, t, time.Time.Compare)
	return a.places[i]
}
