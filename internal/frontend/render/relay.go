package render

import (
	"fmt"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/relaying"
)

// Running says in one line how a leg stands.
func Running(leg relaying.Leg) string {
	s := fmt.Sprintf("leg %d %s, %v, checks %d/%d", leg.Number, leg.Agent, time.Since(leg.Started).Round(time.Second), leg.Passing, leg.Checks)
	if leg.Usage.Tokens > 0 {
		s += fmt.Sprintf(", %dk tokens", (leg.Usage.Tokens+500)/1000)
	}
	return s + suffix(leg.Doing)
}

// Legs returns the rows of a table of legs, with a heading if there are any.
func Legs(legs []relaying.Leg) [][]string {
	if len(legs) == 0 {
		return nil
	}
	rows := [][]string{{"leg", "agent", "time", "ending", "checks", "progress", "brief"}}
	for _, leg := range legs {
		agent, checks, progress := text.Line(leg.Agent), "-", "-"
		if leg.Resumed {
			agent += " (resumed)"
		}
		if leg.Checks > 0 {
			checks, progress = fmt.Sprintf("%d/%d", leg.Passing, leg.Checks), map[bool]string{true: "yes", false: "no"}[leg.Progress]
		}
		rows = append(rows, []string{fmt.Sprint(leg.Number), agent, leg.Ended.Sub(leg.Started).Round(time.Second).String(), leg.Ending, checks, progress, leg.Handoff})
	}
	return rows
}
