package infer

import (
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/trail"
)

// This file says what a statement is worth by where it stands and what surrounds it.

// A setting is what happened around a note.
type setting struct {
	first        bool // it is the agent's reading of the request
	afterFailure bool // it follows a command that failed, so it may say why
	beforeEdit   bool // the agent acted on it at once
}

func (r *reading) judgeMessages(e *Exchange) {
	settings := settingsOf(e.Work)
	for i, m := range e.Messages {
		switch {
		case m.IsNote():
			judgeNote(m, settings[m.Step])
		case m.IsAnswer() && i == len(e.Messages)-1:
			judgeAnswer(m, 1)
		case m.IsAnswer():
			judgeAnswer(m, 0.8) // it went on after this, as when a background job ended
		default:
			judgeAnswer(m, 0.55) // a subagent's report, which the agent has read and used
		}
		adjustByCues(m)
	}
	e.Conclusion = conclusionOf(e)
}

// conclusionOf returns the statement that best stands for the agent's last answer in e, or nil.
func conclusionOf(e *Exchange) *Statement {
	const opening = 3 // statements
	if len(e.Messages) == 0 || !e.Messages[len(e.Messages)-1].IsAnswer() {
		return nil
	}
	var best *Statement
	seen := 0
	for _, s := range e.Messages[len(e.Messages)-1].Statements {
		if s.merit == 0 {
			continue
		}
		if best == nil || s.merit > best.merit+0.05 {
			best = s
		}
		if !isFiller(s) {
			seen++
		}
		if seen == opening {
			break
		}
	}
	return best
}

func settingsOf(work []trail.Step) map[*trail.Step]setting {
	settings := map[*trail.Step]setting{}
	var note *trail.Step
	failed := false
	for i := range work {
		s := &work[i]
		switch {
		case s.Sub:
		case s.Kind == trail.Reply:
			settings[s] = setting{first: note == nil, afterFailure: failed}
			note = s
		case s.Kind == trail.Command && s.Outcome == trail.Failed:
			failed = true
		case s.Kind == trail.Edit && note != nil:
			around := settings[note]
			around.beforeEdit = true
			settings[note] = around
			failed = false
		}
	}
	return settings
}

// judgeAnswer goes by how answers are built: the conclusion first, then detail, and
// at the end what is left or what follows from it.
func judgeAnswer(m Message, scale float64) {
	rank := 0
	for i, s := range m.Statements {
		if s.lead {
			continue
		}
		s.merit = 0.45 + 0.5/float64(1+rank*rank)
		switch {
		case i >= len(m.Statements)-2 && !s.listed:
			s.merit += 0.1
		case s.listed && !s.opens:
			s.merit -= 0.08
		}
		s.merit *= scale
		if !isFiller(s) && !s.listing && !s.cues.Has(prose.CueGreen) {
			rank++
		}
	}
}

// isFiller reports whether s is too short to say anything, as "Done." and "Good catch." are.
func isFiller(s *Statement) bool {
	slight := len(s.Text) < 24 && len(s.terms) < 3 && !strings.ContainsAny(s.Text, "0123456789")
	return slight || len(s.Text) < 50 && s.cues.Has(prose.CuePreamble|prose.CueEureka|prose.CueCourtesy)
}

// judgeNote goes by how notes are built: what the agent has just found, and then
// what it is about to do.
func judgeNote(m Message, around setting) {
	for i, s := range m.Statements {
		if s.lead && i < len(m.Statements)-1 {
			continue
		}
		closesNote := i == len(m.Statements)-1 && !s.listed && !s.cues.Has(prose.CueCause|prose.CueGaveUp)
		s.narrates = s.cues.Has(prose.CueIntent) || closesNote
		s.merit = 0.45
		s.noted = true
		if s.narrates {
			s.merit = narration(s)
		}
		if around.afterFailure {
			s.merit *= 1.4
		}
		if around.beforeEdit && !s.narrates {
			s.merit *= 1.25
		}
		if around.first {
			s.merit *= 1.15
		}
	}
}

// narration is the merit of saying what one is about to do. Said at length, it holds a design.
func narration(s *Statement) float64 {
	const least, most, long = 0.05, 0.35, 200.0
	share := min(float64(len(s.Text))/long, 1)
	merit := least + (most-least)*share*share
	if !s.cues.Has(prose.CueIntent) {
		merit += 0.1 // only its place suggests that it narrates
	}
	return merit
}

// What the cues of a statement add to its merit, or multiply it by.
var (
	cueBonus = []struct {
		cue   prose.Cue
		bonus float64
	}{
		{prose.CueCause | prose.CueGaveUp | prose.CueCorrection, 0.35},
		{prose.CueChoice, 0.15},
		{prose.CueReason, 0.12},
		{prose.CueRemains, 0.15},
		{prose.CueNegation, 0.12},
		{prose.CueContrast, 0.06},
	}
	cueFactor = []struct {
		cue    prose.Cue
		factor float64
	}{
		{prose.CueHedge, 0.8},
		{prose.CueUnreal, 0.8},
		{prose.CueOffer, 0.7},
		{prose.CueLooks, 0.6},
		{prose.CueSlip, 0.5},
		{prose.CueCourtesy, 0.7},
		{prose.CueAsExpected, 0.65},
		{prose.CueGreen, 0.4}, // the results that were observed are listed apart, with their age
	}
)

// markAnnouncedCauses takes the sentence after "Found it." for a cause.
func markAnnouncedCauses(m Message) {
	announced := false
	for _, s := range m.Statements {
		if s.lead || s.listing || strings.HasPrefix(s.Text, "`") && strings.HasSuffix(s.Text, "`") {
			continue // it only shows where to look
		}
		if (announced || s.cues.Has(prose.CueEureka) && len(s.Text) > 80) && !s.narrates {
			s.cues |= prose.CueCause
		}
		announced = s.cues.Has(prose.CueEureka) && !s.cues.Has(prose.CueCause)
	}
}

func adjustByCues(m Message) {
	markAnnouncedCauses(m)
	for _, s := range m.Statements {
		if s.merit == 0 {
			continue
		}
		for _, c := range cueBonus {
			if s.cues.Has(c.cue) && !onlyLooksAhead(s) {
				s.merit += c.bonus
			}
		}
		for _, c := range cueFactor {
			if s.cues.Has(c.cue) {
				s.merit *= c.factor
			}
		}
		if s.bold && !s.narrates {
			s.merit += 0.08
		}
		switch {
		case s.listing:
			s.merit *= 0.5 // the code is mostly in the files too
		case isFiller(s):
			s.merit *= 0.4
		case prose.EndsInColon(s.Text) && m.IsAnswer():
			s.merit *= 0.6 // what it introduces says more
		case s.listed && s.Needs != nil && s.Needs.cues.Has(prose.CueOffer):
			s.merit *= 0.6 // the next request says which was wanted
		}
	}
}

// onlyLooksAhead reports whether s is a short "let me find the root cause", whose cues mean nothing yet.
func onlyLooksAhead(s *Statement) bool {
	if !s.cues.Has(prose.CueIntent) || len(s.Text) >= 160 {
		return false
	}
	return s.cues.Has(prose.CueLooks) || !s.cues.Has(prose.CueReason|prose.CueChoice|prose.CueGaveUp)
}
