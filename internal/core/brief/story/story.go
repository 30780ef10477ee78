// Package story writes the sections of a brief that tell what the user and the agent said:
// the exchanges, the rules, the lessons, the plan and the reports of subagents.
//
// Each sentence has one place: in its exchange, or else among the rules or the lessons.
package story

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
)

// Options say how much room the brief has.
type Options struct {
	Bytes   float64 // the size of the whole brief
	Terse   bool    // there is room for little but the user's words and facts
	Verbose bool    // even routine requests are shown
	// KeepFirst says that the request which began the live piece of work is never cut.
	KeepFirst bool
	// EndingBytes is about how much of the end of the agent's latest messages comes before the rest.
	EndingBytes int
}

// A Teller writes the sections that tell one digest.
type Teller struct {
	Options
	digest infer.Digest

	prominence map[*infer.Exchange]prominence
	first      *infer.Exchange                 // of the live piece of work
	refused    map[*infer.Exchange]*trail.Step // what a request turned down
	elsewhere  map[any]bool                    // parts and statements that are not shown in their exchange
}

// mostOpen is how many requests are shown as open. Those between the first and the last few are numbered.
const mostOpen = 5

// New decides where each sentence of a digest belongs, and returns its Teller.
func New(d infer.Digest, options Options) *Teller {
	t := &Teller{
		Options:    options,
		digest:     d,
		prominence: map[*infer.Exchange]prominence{},
		refused:    map[*infer.Exchange]*trail.Step{},
		elsewhere:  map[any]bool{},
	}
	for _, l := range d.Lessons {
		if l.Kind == infer.TurnedDown {
			t.refused[l.Exchange] = l.Failed
		}
	}
	t.rankRequests()
	t.markListed()
	t.markRepeated()
	t.markPlan()
	return t
}

// rankRequests gives each request its prominence.
func (t *Teller) rankRequests() {
	for _, piece := range t.digest.Pieces {
		t.prominence[piece.Exchanges[0]] = began
	}
	live := t.digest.Live().Exchanges
	if len(live) > 0 {
		t.first = live[0]
	}
	for i, e := range live {
		t.prominence[e] = ongoing
		if i == 0 || i >= len(live)-2 && !t.Terse {
			t.prominence[e] = leading
		}
	}
	unanswered := t.digest.OpenExchanges()
	for i, e := range unanswered {
		if i == 0 || i > len(unanswered)-mostOpen {
			t.prominence[e] = open
		}
	}
}

// markListed marks what is shown among the rules or the lessons.
func (t *Teller) markListed() {
	for _, rule := range t.digest.Rules {
		if t.isListedRule(rule) {
			markAll(t.elsewhere, t.ruleParts(rule))
		}
	}
	for _, l := range t.digest.Lessons {
		if !t.isListed(l) {
			continue
		}
		markAll(t.elsewhere, l.Said)
		if l.Kind == infer.TurnedDown {
			markAll(t.elsewhere, l.Exchange.Parts)
		}
	}
}

// markPlan marks the answer that is shown as the plan, if one is.
func (t *Teller) markPlan() {
	plan := t.digest.Plan
	if plan == nil {
		return
	}
	for _, e := range t.digest.Live().Exchanges {
		for _, m := range e.Messages {
			if m.Ref == plan.Ref {
				markAll(t.elsewhere, m.Statements)
			}
		}
	}
}

func markAll[T any](set map[any]bool, things []*T) {
	for _, t := range things {
		set[t] = true
	}
}

// ruleParts returns what is listed of a rule. A short request of the live work comes
// whole, since its other sentences mostly say what the rule means.
func (t *Teller) ruleParts(rule infer.Rule) []*infer.Part {
	const short = 300
	if e := rule.Exchange; t.prominence[e] == ongoing && len(e.Request.Text) <= short {
		return e.Parts
	}
	return rule.Parts
}

// markRepeated marks the end of an answer if it is quoted again, as what the next
// request replies to or as the question that waits.
func (t *Teller) markRepeated() {
	d := t.digest
	for i, e := range d.Exchanges {
		again := ""
		switch {
		case i+1 < len(d.Exchanges) && t.showsRequest(d.Exchanges[i+1]):
			again = t.contextOf(d.Exchanges[i+1])
		case i+1 == len(d.Exchanges):
			again = d.Waiting.Text
		}
		if again == "" || len(e.Messages) == 0 {
			continue
		}
		again = strings.ReplaceAll(again, "**", "")
		for _, statement := range e.Messages[len(e.Messages)-1].Statements {
			if len(statement.Text) > len("Which one?") && strings.Contains(again, statement.Text) {
				t.elsewhere[statement] = true
			}
		}
	}
}

// showsRequest reports whether a request is worth any room.
func (t *Teller) showsRequest(e *infer.Exchange) bool {
	return e.Request.Text != "" && (!e.Routine || t.Verbose || binds(e) || t.prominence[e] >= ongoing)
}

func binds(e *infer.Exchange) bool {
	return slices.ContainsFunc(e.Parts, func(p *infer.Part) bool { return p.Binds })
}

// contextOf returns the agent's words that are shown with a request, to say what it replies to.
func (t *Teller) contextOf(e *infer.Exchange) string {
	switch {
	case t.refused[e] != nil:
		return refused(*t.refused[e]) + ", which the user turned down"
	case e.Routine && t.prominence[e] == ongoing && !binds(e):
		return "" // what came of it says what it agreed to
	case e.Context == "" && t.prominence[e] == open && e != t.first && e.LeansOnBefore():
		return e.Before
	}
	return e.Context
}

// ownParts returns the parts of a request that are shown in its exchange.
func (t *Teller) ownParts(e *infer.Exchange) []*infer.Part {
	if !t.showsRequest(e) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.Parts), func(p *infer.Part) bool { return t.elsewhere[p] })
}

// contextIn returns what a request replies to, unless its opening is shown elsewhere with that.
func (t *Teller) contextIn(e *infer.Exchange, parts []*infer.Part) string {
	if len(parts) == 0 || parts[0] != e.Parts[0] {
		return ""
	}
	return t.contextOf(e)
}

// cite returns the words that point to a step, or "" if the reader cannot look that step up.
func cite(format, ref string) string {
	if strings.HasPrefix(ref, Uncited) {
		return ""
	}
	return fmt.Sprintf(format, ref)
}

// Uncited starts the [trail.Step.Ref] of a step that is told to somebody who does not have the trail.
const Uncited = "uncited "
