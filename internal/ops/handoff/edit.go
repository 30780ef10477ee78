package handoff

import (
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// say adds words to the handoff. They are the user's unless an agent is calling.
func (p *pass) say(words string) {
	turn := trail.Step{Kind: trail.Turn, Text: words}
	if p.ledger.Actor.Client != "" {
		turn.Source = "the agent that handed over"
	}
	p.note.Add(turn)
}

// edit lets the user change the brief. The marker is kept whatever they do, or
// the next handoff would take the whole brief for their words.
func (p *pass) edit() error {
	edited, err := p.Edit(p.Text)
	if err != nil {
		return err
	}
	r := brief.Revise(p.Text, edited, p.Heading, p.Ref)
	if r.Text == "" && p.Text != "" {
		return ledger.Refusedf("the brief was left empty, so nothing was handed over")
	}
	p.Text = r.Text
	p.Tokens = r.Tokens
	// The next brief is made from the record, so the edits must be in it.
	p.note.Add(trail.Step{Kind: trail.Turn, Text: r.Rewritten, Source: "the last brief, as the user rewrote it"})
	if r.Deleted != "" {
		p.note.Add(trail.Step{
			Kind:   trail.Turn,
			Text:   "The user deleted these words from the last brief, so do not act on them: " + r.Deleted,
			Source: "baton",
		})
	}
	p.say(r.Added)
	return nil
}
