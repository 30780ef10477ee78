package web

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/internal/ops/query"
)

// A chart is a timeline as a picture: a lane for each agent, with a row for each of its
// sessions that overlap. Heights are in pixels.
type chart struct {
	axis
	Height int
	Lanes  []lane
	Arrows []arrow
}

type lane struct {
	Who               string
	Colour, Y, Height int
	Bars              []bar
}

// A bar draws a [query.Stint]. If that is not an agent's session, only its pins are drawn.
type bar struct {
	query.Stint
	Session  bool
	X, Width percent
	Y        int // of its middle
	Badges   []pin
	Handoffs []pin
	Dots     []pin
}

// A pin is the latest of the marks that fall on one spot.
type pin struct {
	query.Mark
	X    percent
	More int
}

// An arrow is a handoff. It goes along the sender's row, and then up or down.
type arrow struct {
	X1, X2 percent
	Y1, Y2 int
}

const (
	axisHeight  = 40
	titleHeight = 30
	rowHeight   = 56
	halfBar     = 13 // half the height of a bar
	colours     = 6
	minBarWidth = 0.8 // in percent
	pinSpacing  = 1.1 // in percent
)

func isSession(s query.Stint) bool { return !s.Actor.Person && s.Actor.Session != "" }

// drawnAt returns the time at which a mark is drawn. A handoff that was made after its
// session had ended goes on the session's end.
func drawnAt(s query.Stint, m query.Mark) time.Time {
	if m.Time.After(s.Last) {
		return s.Last
	}
	return m.Time
}

// drawChart is given stints in the order of their start.
func drawChart(stints []query.Stint) chart {
	var times []time.Time
	var busy []span
	var names []string
	for _, s := range stints {
		times = append(times, s.First, s.Last)
		for _, m := range s.Marks {
			times = append(times, drawnAt(s, m))
		}
		for _, b := range s.Busy {
			times = append(times, b.From, b.To)
			busy = append(busy, span(b))
		}
	}
	for _, sessions := range []bool{true, false} { // people and programs come last
		for _, s := range stints {
			if isSession(s) == sessions && !slices.Contains(names, s.Who) {
				names = append(names, s.Who)
			}
		}
	}
	c := chart{axis: newAxis(times, busy), Height: axisHeight}
	for i, name := range names {
		c.addLane(lane{Who: name, Colour: i % colours, Y: c.Height}, stints)
	}
	c.addArrows()
	return c
}

func (c *chart) addLane(l lane, stints []query.Stint) {
	var ends []percent // of each row
	for _, s := range stints {
		if s.Who != l.Who {
			continue
		}
		start := c.at(s.First)
		b := bar{Stint: s, Session: isSession(s), X: start, Width: max(c.at(s.Last)-start, minBarWidth)}
		row := slices.IndexFunc(ends, func(end percent) bool { return end+minBarWidth/2 < b.X })
		if row < 0 {
			row = len(ends)
			ends = append(ends, 0)
		}
		ends[row] = b.X + b.Width
		b.Y = l.Y + titleHeight + row*rowHeight + halfBar + 8
		for _, m := range s.Marks {
			b.addPin(pin{Mark: m, X: c.at(drawnAt(s, m))})
		}
		l.Bars = append(l.Bars, b)
	}
	l.Height = titleHeight + len(ends)*rowHeight + 4
	c.Lanes = append(c.Lanes, l)
	c.Height += l.Height
}

func (b *bar) addPin(p pin) {
	switch {
	case p.What == "taken": // it is drawn as an arrow
	case p.What == "handoff":
		b.Handoffs = addDot(b.Handoffs, p)
	case isTurningPoint(p.Mark):
		b.Badges = addBadge(b.Badges, p)
	default:
		b.Dots = addDot(b.Dots, p)
	}
}

// addDot appends p, or merges it with the last dot if the two would overlap.
func addDot(dots []pin, p pin) []pin {
	last := len(dots) - 1
	if last < 0 || p.X-dots[last].X >= pinSpacing {
		return append(dots, p)
	}
	p.X = dots[last].X
	p.More = dots[last].More + 1
	dots[last] = p
	return dots
}

// addBadge merges p only with a badge of the same sort. Otherwise it moves p right to make room.
func addBadge(badges []pin, p pin) []pin {
	last := len(badges) - 1
	if last < 0 || badges[last].What == p.What {
		return addDot(badges, p)
	}
	p.X = min(max(p.X, badges[last].X+1.3*pinSpacing), 99)
	return append(badges, p)
}

func (c *chart) addArrows() {
	var bars []bar
	for _, l := range c.Lanes {
		bars = append(bars, l.Bars...)
	}
	for _, to := range bars {
		for _, m := range to.Marks {
			i := slices.IndexFunc(bars, func(b bar) bool { return b.ID == m.From })
			if i < 0 {
				continue
			}
			a := arrow{X2: c.at(m.Time), Y1: bars[i].Y, Y2: to.Y}
			a.X1 = min(bars[i].X+bars[i].Width, a.X2)
			if a.Y1 != a.Y2 {
				a.X2 += minBarWidth / 2
				a.Y2 += (halfBar + 2) * cmp.Compare(a.Y1, a.Y2)
			}
			c.Arrows = append(c.Arrows, a)
		}
	}
}
