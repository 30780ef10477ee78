package brief

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
)

// A story is the arrangement of the exchanges on a page. Each sentence has one place: in
// its exchange, or else among the rules or the lessons.
type story struct {
	prominence map[*infer.Exchange]prominence
	first      *infer.Exchange                 // of the live piece of work
	verbose    bool                            // even routine requests are shown
	refused    map[*infer.Exchange]*trail.Step // what a request turned down
	elsewhere  map[any]bool                    // parts and statements that are not shown in their exchange
}

// mostOpen is how many requests are shown as open. Those between the first and the last few are numbered.
const mostOpen = 5

func arrange(d infer.Digest, terse, verbose bool) story {
	s := story{
		verbose:    verbose,
		prominence: map[*infer.Exchange]prominence{},
		refused:    map[*infer.Exchange]*trail.Step{},
		elsewhere:  map[any]bool{},
	}
	for _, piece := range d.Pieces {
		s.prominence[piece.Exchanges[0]] = began
	}
	live := d.Live().Exchanges
	if len(live) > 0 {
		s.first = live[0]
	}
	for i, e := range live {
		s.prominence[e] = ongoing
		if i == 0 || i >= len(live)-2 && !terse {
			s.prominence[e] = leading
		}
	}
	unanswered := d.OpenExchanges()
	for i, e := range unanswered {
		if i == 0 || i > len(unanswered)-mostOpen {
			s.prominence[e] = open
		}
	}
	for _, l := range d.Lessons {
		if l.Kind == infer.TurnedDown {
			s.refused[l.Exchange] = l.Failed
		}
	}
	for _, rule := range d.Rules {
		if s.isListedRule(rule) {
			markAll(s.elsewhere, s.ruleParts(rule))
		}
	}
	for _, l := range d.Lessons {
		if !s.isListed(l) {
			continue
		}
		markAll(s.elsewhere, l.Said)
		if l.Kind == infer.TurnedDown {
			markAll(s.elsewhere, l.Exchange.Parts)
		}
	}
	s.markRepeated(d)
	for _, e := range live {
		for _, m := range e.Messages {
			if d.Plan != nil && m.Ref == d.Plan.Ref {
				markAll(s.elsewhere, m.Statements)
			}
		}
	}
	return s
}

func markAll[T any](set map[any]bool, things []*T) {
	for _, t := range things {
		set[t] = true
	}
}

// ruleParts returns what is listed of a rule. A short request of the live work comes
// whole, since its other sentences mostly say what the rule means.
func (s story) ruleParts(rule infer.Rule) []*infer.Part {
	const short = 300
	if e := rule.Exchange; s.prominence[e] == ongoing && len(e.Request.Text) <= short {
		return e.Parts
	}
	return rule.Parts
}

// markRepeated marks the end of an answer if it is quoted again, as what the next
// request replies to or as the question that waits.
func (s story) markRepeated(d infer.Digest) {
	for i, e := range d.Exchanges {
		again := ""
		switch {
		case i+1 < len(d.Exchanges) && s.showsRequest(d.Exchanges[i+1]):
			again = s.contextOf(d.Exchanges[i+1])
		case i+1 == len(d.Exchanges):
			again = d.Waiting.Text
		}
		if again == "" || len(e.Messages) == 0 {
			continue
		}
		again = strings.ReplaceAll(again, "**", "")
		for _, statement := range e.Messages[len(e.Messages)-1].Statements {
			if len(statement.Text) > len("Which one?") && strings.Contains(again, statement.Text) {
				s.elsewhere[statement] = true
			}
		}
	}
}

// showsRequest reports whether a request is worth any room.
func (s story) showsRequest(e *infer.Exchange) bool {
	return e.Request.Text != "" && (!e.Routine || s.verbose || binds(e) || s.prominence[e] >= ongoing)
}

func binds(e *infer.Exchange) bool {
	return slices.ContainsFunc(e.Parts, func(p *infer.Part) bool { return p.Binds })
}

// contextOf returns the agent's words that are shown with a request, to say what it replies to.
func (s story) contextOf(e *infer.Exchange) string {
	switch {
	case s.refused[e] != nil:
		return refused(*s.refused[e]) + ", which the user turned down"
	case e.Routine && s.prominence[e] == ongoing && !binds(e):
		return "" // what came of it says what it agreed to
	case e.Context == "" && s.prominence[e] == open && e != s.first && e.LeansOnBefore():
		return e.Before
	}
	return e.Context
}

// ownParts returns the parts of a request that are shown in its exchange.
func (s story) ownParts(e *infer.Exchange) []*infer.Part {
	if !s.showsRequest(e) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(e.Parts), func(p *infer.Part) bool { return s.elsewhere[p] })
}
