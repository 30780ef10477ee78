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

// A bar is a stint. One that is no session has only its pins.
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
	axisHeight, titleHeight, rowHeight, halfBar = 40, 30, 56, 13
	colours                                     = 6
	leastWidth, pinSpacing                      = 0.8, 1.1
)

func isSession(s query.Stint) bool { return !s.Actor.Person && s.Actor.Session != "" }

// within returns the time at which a mark is drawn. A handoff that was made after its
// session had ended goes on the session's end.
func within(s query.Stint, m query.Mark) time.Time {
	if m.Time.After(s.Last) {
		return s.Last
	}
	return m.Time
}

// drawChart is given stints in the order of their start.
func drawChart(stints []query.Stint) chart {
	var times []time.Time
	var open []span
	var names []string
	for _, s := range stints {
		times = append(times, s.First, s.Last)
		for _, m := range s.Marks {
			times = append(times, within(s, m))
		}
		if isSession(s) {
			open = append(open, span{s.First, s.Last})
		}
	}
	for _, sessions := range []bool{true, false} { // people and programs come last
		for _, s := range stints {
			if isSession(s) == sessions && !slices.Contains(names, s.Who) {
				names = append(names, s.Who)
			}
		}
	}
	c := chart{axis: newAxis(times, open), Height: axisHeight}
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
		b := bar{Stint: s, Session: isSession(s), X: c.at(s.First), Width: max(c.at(s.Last)-c.at(s.First), leastWidth)}
		row := slices.IndexFunc(ends, func(end percent) bool { return end+leastWidth/2 < b.X })
		if row < 0 {
			row, ends = len(ends), append(ends, 0)
		}
		ends[row], b.Y = b.X+b.Width, l.Y+titleHeight+row*rowHeight+halfBar+8
		for _, m := range s.Marks {
			switch p := (pin{Mark: m, X: c.at(within(s, m))}); {
			case m.What == "taken":
			case m.What == "handoff":
				b.Handoffs = addDot(b.Handoffs, p)
			case isTurningPoint(m):
				b.Badges = addBadge(b.Badges, p)
			default:
				b.Dots = addDot(b.Dots, p)
			}
		}
		l.Bars = append(l.Bars, b)
	}
	l.Height = titleHeight + len(ends)*rowHeight + 4
	c.Lanes, c.Height = append(c.Lanes, l), c.Height+l.Height
}

func addDot(dots []pin, p pin) []pin {
	if last := len(dots) - 1; last >= 0 && p.X-dots[last].X < pinSpacing {
		p.X, p.More, dots = dots[last].X, dots[last].More+1, dots[:last]
	}
	return append(dots, p)
}

// addBadge merges only badges of one sort. Others make room.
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
				a.X2 += leastWidth / 2
				a.Y2 += (halfBar + 2) * cmp.Compare(a.Y1, a.Y2)
			}
			c.Arrows = append(c.Arrows, a)
		}
	}
}
