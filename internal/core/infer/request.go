package infer

import (
	"math"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Part is a sentence that was typed in a request, or a passage that was pasted.
// The parts keep their spacing, so that joined they read as the request did.
type Part struct {
	Text   string
	Pasted bool
	Echo   bool // it is the agent's own sentence, which the user copied to point at it
	// Weight is how much a successor needs it, from 0 to about 1.
	Weight float64
	Binds  bool // it is, or is in, a [Rule]

	cues prose.Cue
	gist string
}

// Cues returns what the words of a typed sentence hint at.
func (p *Part) Cues() prose.Cue { return p.cues }

// Gist returns the line of a paste that best says what it is about.
func (p *Part) Gist() string {
	if p.gist == "" {
		p.gist = trail.Gist(p.Text)
	}
	return p.gist
}

func readParts(request trail.Step) []*Part {
	if request.Source == trail.ApprovedPlan {
		return nil // it is the plan again
	}
	var parts []*Part
	for _, p := range prose.Passages(request.Text) {
		if p.Pasted {
			parts = append(parts, &Part{Text: p.Text, Pasted: true})
			continue
		}
		for _, sentence := range prose.Sentences(prose.Unwrapped(p.Text)) {
			parts = append(parts, &Part{Text: sentence, cues: prose.CuesIn(sentence)})
		}
	}
	return parts
}

// restates reports whether a request repeats the one before, whose words the agent may have taken up.
func restates(e, before *Exchange) bool {
	return len(e.Parts) > 0 && strings.Contains(before.Request.Text, strings.TrimSpace(e.Parts[0].Text))
}

// markEchoes marks the sentences of a request that the agent said in the exchange before it.
func markEchoes(e, before *Exchange) {
	const telling = 40 // letters, from which the same words are no chance
	answer := ""
	for _, p := range e.Parts {
		start := letters(text.Head(p.Text, 3*telling))
		if p.Pasted || len(start) < telling {
			continue
		}
		if answer == "" {
			answer = letters(lastReply(before))
		}
		p.Echo = strings.Contains(answer, start[:telling])
	}
}

// letters returns s without spaces or marks, which are lost in copying from a screen.
func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return r
		}
		return -1
	}, s)
}

// weighRequests weighs what the user typed. Most rules have no word that marks them, so
// none of it is ruled out. What is left to go by is that routine requests repeat each
// other's words while a rule is said once, and that a question binds nobody.
func weighRequests(pieces []Piece) {
	var words prose.Vocabulary
	terms := map[*Part][]prose.Term{}
	for _, piece := range pieces {
		for _, e := range piece.Exchanges {
			words.Add(e.Typed())
			for _, p := range e.Parts {
				if !p.Pasted {
					terms[p] = words.TermsOf(p.Text)
				}
			}
		}
	}
	said := map[string]bool{}
	eachFromLast(pieces, func(e *Exchange, age age) {
		var binding, other float64 // bytes so far
		for _, p := range e.Parts {
			if p.Pasted {
				continue
			}
			// Few people type much. What comes far into a request was mostly pasted too.
			before := &other
			if p.Binds {
				before = &binding
			}
			p.Weight = weighTyped(p, words.Novelty(terms[p]), age) / (1 + *before/1500)
			*before += float64(len(p.Text))
			key := strings.TrimSpace(p.Text)
			if said[key] {
				p.Weight *= 0.3
			}
			said[key] = true
		}
	})
}

func weighTyped(p *Part, novelty float64, age age) float64 {
	weight := 0.15 + 0.8*novelty + min(novelty, 0.25)*math.Pow(0.7, float64(age.exchanges))
	switch {
	case p.Binds:
		return weight + 0.4
	case p.Echo:
		return 0.6 * weight
	case prose.IsQuestion(p.Text):
		weight -= 0.15
	}
	if p.cues.Has(prose.CueBinding | prose.CueSoft) {
		weight += 0.1
	}
	return weight
}
