package bench

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/baton/baton/internal/client/model"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/dev/bench/scenario"
)

// Probes is how often a model that had only the handoff chose rightly.
type Probes struct {
	Facts   Tally `json:"facts"`
	Actions Tally `json:"next_action"`
	// Unreadable counts the replies that named no choice. They count as wrong.
	Unreadable int `json:"unreadable"`
}

const probeSystem = "You take over a coding task from another agent, and know only its handoff. " +
	"Answer the question after the handoff with the letter of one choice, and nothing else."

var letter = regexp.MustCompile(`^\W*(?i:(?:the )?answer(?: is)?\W*)?([A-Z])(?:\W*$|[.):*\n])`)

// ask puts each of a case's questions by itself, so that none gives another away.
// A tool may have copied secrets from a real session, so those are removed.
func (p *Probes) ask(ctx context.Context, m model.Model, c scenario.Case, handoff string) error {
	for _, probe := range c.Labels.Probes {
		var b strings.Builder
		b.WriteString("The handoff, with each line behind a bar:\n")
		for line := range strings.SplitSeq(secret.Redact(handoff), "\n") {
			b.WriteString("| " + line + "\n")
		}
		b.WriteString("\n" + probe.Question + "\n")
		for i, choice := range probe.Choices {
			fmt.Fprintf(&b, "%c. %s\n", 'A'+i, choice)
		}
		said, err := m.Ask(ctx, probeSystem, b.String())
		if err != nil {
			return fmt.Errorf("asking about %s: %w", c.Name, err)
		}
		reply := said.Text
		if _, after, found := strings.Cut(reply, "</think>"); found {
			reply = after
		}
		chosen := letter.FindStringSubmatch(reply)
		if chosen == nil {
			p.Unreadable++
		}
		tally := &p.Facts
		if probe.Action {
			tally = &p.Actions
		}
		tally.count(chosen != nil && int(chosen[1][0]-'A') == probe.Answer)
	}
	return nil
}
