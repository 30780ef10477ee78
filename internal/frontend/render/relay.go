package render

import (
	"fmt"
	"strconv"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render/screen"
	"github.com/baton/baton/internal/ops/relaying"
)

// Running says in one line how a leg stands.
func Running(leg relaying.Leg) string {
	elapsed := time.Since(leg.Started).Round(time.Second)
	s := fmt.Sprintf("leg %d %s, %v, checks %d/%d", leg.Number, leg.Agent, elapsed, leg.Passing, leg.Checks)
	if leg.Usage.Tokens > 0 {
		s += fmt.Sprintf(", %dk tokens", (leg.Usage.Tokens+500)/1000)
	}
	return s + suffix(leg.Doing)
}

// Legs returns a table of a relay's legs, or "" if there are none.
func Legs(s screen.Screen, legs []relaying.Leg) string {
	if len(legs) == 0 {
		return ""
	}
	rows := [][]screen.Cell{cells(screen.Faint, "leg", "agent", "time", "ending", "checks", "progress", "brief")}
	for _, leg := range legs {
		agent := text.Line(leg.Agent)
		if leg.Resumed {
			agent += " (resumed)"
		}
		checks, progress := "-", "-"
		if leg.Checks > 0 {
			checks = fmt.Sprintf("%d/%d", leg.Passing, leg.Checks)
			progress = "no"
			if leg.Progress {
				progress = "yes"
			}
		}
		took := leg.Ended.Sub(leg.Started).Round(time.Second).String()
		number := strconv.Itoa(leg.Number)
		rows = append(rows, cells(screen.Plain, number, agent, took, leg.Ending, checks, progress, leg.Handoff))
	}
	return s.Table(rows)
}

func cells(style screen.Style, texts ...string) (row []screen.Cell) {
	for _, t := range texts {
		row = append(row, screen.Cell{Text: t, Style: style})
	}
	return row
}
