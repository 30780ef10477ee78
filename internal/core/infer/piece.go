package infer

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Piece is consecutive exchanges on one thing.
type Piece struct {
	Exchanges []*Exchange
	// Title is the client's name for the session, if it gave one during this piece.
	Title *trail.Step
}

// findPieces splits the exchanges where the evidence of a new beginning outweighs
// the evidence that the work goes on. In doubt it goes on.
func (r *reading) findPieces(exchanges []*Exchange) []Piece {
	var pieces []Piece
	start := 0
	for i := 1; i <= len(exchanges); i++ {
		if i < len(exchanges) && r.evidenceOfNewPiece(exchanges[start:i], exchanges[i:]) < enoughEvidence {
			continue
		}
		pieces = append(pieces, Piece{Exchanges: exchanges[start:i], Title: titleIn(exchanges[start:i])})
		start = i
	}
	return pieces
}

// enoughEvidence is where about as many beginnings were missed as invented, on real
// sessions whose pieces of work were model-labelled. The weights below are from the same.
const enoughEvidence = 7.0

// lookAround is how many exchanges on each side of a possible beginning are compared.
const lookAround = 3

// evidenceOfNewPiece weighs whether after[0] turns away from the piece before it.
func (r *reading) evidenceOfNewPiece(piece, after []*Exchange) float64 {
	e, last := after[0], piece[len(piece)-1]
	switch {
	case last.Progress == Open:
		return 0 // work with a request that still waits is not finished
	case e.Request.Goal:
		return enoughEvidence
	case e.Request.MidTurn, e.Routine, ordersShipping(e), e.Request.Session.Client == trail.AddedToBrief:
		return 0
	case e.Request.Source == trail.ApprovedPlan && hasPlan(last):
		return 0
	case len(piece) == 1 && last.Routine && !last.facts.acted && last.Request.Text != "":
		return enoughEvidence // a greeting is no work
	}
	before := piece[max(0, len(piece)-lookAround):]
	after = after[:min(len(after), lookAround)]
	return endingEvidence(piece, e) + requestEvidence(piece, e) + workEvidence(piece, after) +
		r.topicEvidence(before, after) + r.titleEvidence(piece, e)
}

func hasPlan(e *Exchange) bool {
	return len(e.Messages) > 0 && slices.ContainsFunc(e.Work, func(s trail.Step) bool {
		return s.Kind == trail.Plan && s.Session == e.Request.Session
	})
}

// endingEvidence weighs how the piece was left.
func endingEvidence(piece []*Exchange, e *Exchange) float64 {
	evidence := 0.0
	for _, earlier := range slices.Backward(piece[max(0, len(piece)-lookAround):]) {
		if earlier.facts.committed {
			evidence++
		}
		if earlier.facts.committed || len(earlier.facts.edited) > 0 {
			break
		}
	}
	last := piece[len(piece)-1]
	if pause := e.Request.At.Sub(last.facts.ended); pause > 0 && !last.facts.ended.IsZero() {
		evidence += 0.5 * math.Log1p(min(pause, time.Hour).Minutes())
	}
	if last.Progress != Answered {
		evidence -= 1.5
	}
	if piece[0].Request.Goal {
		evidence-- // the client keeps the agent on a goal until it is met
	}
	return evidence
}

// reference matches an issue, a pull request or a ticket.
var reference = pattern.Lazy(`/(issues|pull|merge_requests)/\d+|#\d{2,}\b|\b[A-Z]{2,8}-\d{2,}\b`)

// requestEvidence weighs what the request refers to.
func requestEvidence(piece []*Exchange, e *Exchange) float64 {
	var cues prose.Cue
	for _, p := range e.Parts[:min(len(e.Parts), 2)] {
		cues |= p.cues
	}
	evidence := 0.0
	switch {
	case cues.Has(prose.CueNewTopic):
		evidence += 2.5
	case e.Context != "", slices.ContainsFunc(e.Parts, func(p *Part) bool { return p.Echo }):
		evidence -= 2.5
	case cues.Has(prose.CueSameWork | prose.CueBackwards):
		evidence--
	}
	typed := text.Head(e.Typed(), 400)
	if len(e.Request.Text) < 40 && !strings.HasPrefix(typed, "/") {
		evidence-- // too short to say what a new job is
	}
	named := reference().FindString(typed)
	if named != "" && !slices.ContainsFunc(piece[max(0, len(piece)-lookAround):], mentions(named)) {
		evidence += 1.5
	}
	return evidence
}

// ordersShipping reports whether a request opens with an order to commit or push, which can only be of earlier work.
func ordersShipping(e *Exchange) bool {
	return len(e.Parts) > 0 && !e.Parts[0].Pasted && prose.CuesIn(prose.FirstClause(e.Parts[0].Text)).Has(prose.CueShip)
}

func mentions(named string) func(*Exchange) bool {
	number := named[strings.LastIndexAny(named, "/#-")+1:]
	return func(e *Exchange) bool { return strings.Contains(e.Request.Text, number) }
}

// workEvidence weighs what the agent did next. A new job takes more steps than a
// follow-up, and has its own files and often its own branch.
func workEvidence(piece, after []*Exchange) float64 {
	const many = 20 // steps
	e, last := after[0], piece[len(piece)-1]
	steps := min(len(e.Work), many)
	if e.Progress == Open {
		steps = max(steps, many/2) // it has not had the time
	}
	evidence := 0.8 * math.Log1p(float64(steps))
	moved := e.Request.Branch != last.Request.Branch && e.Request.Branch != "" && last.Request.Branch != ""
	switch {
	case e.facts.committed && len(e.facts.edited) == 0:
		evidence -= 3 // it only finishes the piece
	case e.facts.switched, moved && (!last.facts.acted || last.facts.committed):
		evidence++
	}
	return evidence + fileEvidence(piece, after)
}

// fileEvidence weighs whether the edits that come next are of the piece's files.
func fileEvidence(piece, after []*Exchange) float64 {
	first := slices.IndexFunc(after, func(e *Exchange) bool { return len(e.facts.edited) > 0 })
	if first < 0 {
		return 0
	}
	var edited []string
	for _, earlier := range piece[max(0, len(piece)-4*lookAround):] {
		edited = append(edited, earlier.facts.edited...)
	}
	again := func(path string) bool { return slices.Contains(edited, path) }
	switch {
	case len(edited) == 0:
		return -0.3 // talk that leads to work
	case slices.ContainsFunc(after[first].facts.edited, again):
		return -0.7
	}
	return 0.7
}

// topicEvidence weighs how much of what is now said is new.
func (r *reading) topicEvidence(before, after []*Exchange) float64 {
	e, last := after[0], before[len(before)-1]
	earlier, later := allTerms(before), allTerms(after[:min(len(after), 2)])
	names := slices.DeleteFunc(slices.Clone(e.facts.terms), func(t prose.Term) bool { return !r.words.IsName(t) })
	sizes := r.words.TotalSalience(later)*r.words.TotalSalience(earlier) + 1
	likeness := r.words.TotalSalience(prose.Shared(later, earlier)) / math.Sqrt(sizes)
	return 3.5*r.newShare(names, earlier) + 3.5*r.newShare(e.facts.asked, last.facts.terms) - 4*likeness
}

// allTerms returns the distinct terms of some exchanges, in order of their numbers.
func allTerms(exchanges []*Exchange) []prose.Term {
	var terms []prose.Term
	for _, e := range exchanges {
		terms = append(terms, e.facts.terms...)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// newShare returns the share of terms that are not among the known ones. With few terms it stays near a half.
func (r *reading) newShare(terms, known []prose.Term) float64 {
	return 1 - (r.words.TotalSalience(prose.Shared(terms, known))+1)/(r.words.TotalSalience(terms)+2)
}

// titleEvidence weighs the client's name for the session: a new one is for new work,
// and a request in the words of the old one is for the same.
func (r *reading) titleEvidence(piece []*Exchange, e *Exchange) float64 {
	title := titleIn(piece[:min(len(piece), lookAround)])
	switch {
	case title == nil:
		return 0
	case titleIn([]*Exchange{e}) != nil:
		return 1
	case len(prose.Shared(r.words.TermsOf(title.Text), e.facts.asked)) >= 2:
		return -1
	}
	return 0
}

func titleIn(exchanges []*Exchange) *trail.Step {
	var title *trail.Step
	for _, e := range exchanges {
		for i := range e.Work {
			if e.Work[i].Kind == trail.Title {
				title = &e.Work[i]
			}
		}
	}
	return title
}

// hideTitlesIfErased drops the titles of a lineage in which a step was redacted. A
// client makes its title from the first request, which may be what was erased.
func hideTitlesIfErased(pieces []Piece, steps []trail.Step) {
	if !slices.ContainsFunc(steps, func(s trail.Step) bool { return s.Kind == trail.Erased }) {
		return
	}
	for i := range pieces {
		pieces[i].Title = nil
	}
}
