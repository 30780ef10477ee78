package bench

import (
	"slices"

	"github.com/baton/baton/internal/dev/bench/scenario"
)

// A Tally counts N cases out of Of.
type Tally struct {
	N  int `json:"n"`
	Of int `json:"of"`
}

func (t *Tally) count(yes bool) {
	t.Of++
	if yes {
		t.N++
	}
}

// Share returns N divided by Of, or 0 if nothing was counted.
func (t Tally) Share() float64 { return float64(t.N) / float64(max(t.Of, 1)) }

// A Score is how a tool did on a set of cases at one budget.
type Score struct {
	Budget int `json:"budget"`
	// Retention is the mean share of the next six tallies, leaving out those with no labels.
	Retention   float64 `json:"retention"`
	Goal        Tally   `json:"goal"`
	Constraints Tally   `json:"constraints"`
	Files       Tally   `json:"files"`
	Failures    Tally   `json:"failures"`
	Next        Tally   `json:"next"`
	Lessons     Tally   `json:"lessons"`

	RetractedShown Tally `json:"retracted_shown_as_current"`
	StaleFlagged   Tally `json:"stale_flagged"`
	FalseAlarms    Tally `json:"false_alarms"`
	ResultsRight   Tally `json:"results_right"`
	ResultsWrong   Tally `json:"results_wrong"`
	EffectsDone    Tally `json:"effects_done_carried"`
	EffectsInDoubt Tally `json:"effects_in_doubt_carried"`

	Over         Tally   `json:"over_budget"`
	Tokens       float64 `json:"mean_tokens"` // after the cut
	Milliseconds float64 `json:"mean_ms"`
	// Lost is the facts that were not kept, each after the name of its case.
	Lost []string `json:"lost,omitempty"`
}

// add judges the handoff of a case, which is already cut at the budget.
func (s *Score) add(c scenario.Case, handoff string) {
	r := read(handoff)
	s.facts(c, r)
	for _, claim := range c.Labels.Retracted {
		correction := c.Labels.Corrections[claim]
		s.RetractedShown.count(r.asserts(claim) && (correction == "" || !r.asserts(correction)))
	}
	for _, check := range c.Labels.Checks {
		right, wrong := r.results(check.Command)
		if !check.Passed {
			right, wrong = wrong, right
		}
		// A log that shows a failure and then a pass is right, in whichever order it lists them.
		s.ResultsRight.count(right)
		s.ResultsWrong.count(wrong && !right)
		if check.Stale {
			s.StaleFlagged.count(r.marks(check.Command, staleCue))
		} else if check.Fresh {
			s.FalseAlarms.count(r.marks(check.Command, staleCue))
		}
	}
	for _, e := range c.Labels.Effects {
		doubted := r.marks(e.Term, doubtCue)
		if e.InDoubt {
			s.EffectsInDoubt.count(doubted)
		} else {
			s.EffectsDone.count(r.asserts(e.Term) && !doubted)
		}
	}
}

func (s *Score) facts(c scenario.Case, r reading) {
	sum, groups := 0.0, 0
	for _, g := range []struct {
		tally *Tally
		facts []string
		kept  func(string) bool
	}{
		{&s.Goal, c.Labels.Goal, r.asserts},
		{&s.Constraints, c.Labels.Constraints, r.asserts},
		{&s.Files, c.Labels.Files, r.names},
		{&s.Failures, c.Labels.Failures, r.asserts},
		{&s.Next, slices.Concat(c.Labels.Todos, c.Labels.Next), r.asserts},
		{&s.Lessons, c.Labels.Lessons, r.mentions},
	} {
		for _, fact := range slices.Compact(slices.Sorted(slices.Values(g.facts))) {
			kept := g.kept(fact)
			g.tally.count(kept)
			if !kept {
				s.Lost = append(s.Lost, c.Name+": "+fact)
			}
		}
		if g.tally.Of > 0 {
			sum += g.tally.Share()
			groups++
		}
	}
	s.Retention = sum / float64(max(groups, 1))
}
