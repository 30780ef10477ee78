package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/baton/baton/internal/dev/bench/scenario"
)

// A trial is the measuring of one tool. After a fault of the benchmark's own,
// which it keeps in err, it runs nothing more.
type trial struct {
	Result
	plan Plan
	tool Tool
	err  error
	// probeErr is why the model stopped answering. The other measures go on.
	probeErr error
}

// A handoff is a tool's output, cut at the budget.
type handoff struct {
	text   string
	tokens int
	over   bool
	took   time.Duration
}

// scratch calls use with a new sandbox, and then removes that.
func (t *trial) scratch(use func(*sandbox)) {
	if t.err != nil {
		return
	}
	var box *sandbox
	if box, t.err = newSandbox(); t.err == nil {
		defer box.remove()
		use(box)
	}
}

// hand runs the tool once. One that fails hands over nothing.
func (t *trial) hand(ctx context.Context, box *sandbox, c scenario.Case, budget int) (h handoff) {
	if t.err != nil {
		return h
	}
	var path string
	if path, t.err = box.add(c.Transcript); t.err == nil && t.tool.Command != "" {
		t.err = box.repository(ctx)
	}
	if t.err != nil {
		t.err = fmt.Errorf("making a scratch repository: %w", t.err)
		return h
	}
	limited, cancel := context.WithTimeout(ctx, t.plan.Timeout)
	defer cancel()
	start := time.Now()
	out, err := t.tool.run(limited, box, path, budget)
	if h.took, t.err = time.Since(start), ctx.Err(); err != nil {
		t.Errors = append(t.Errors, fmt.Sprintf("%s at %d tokens: %v", c.Name, budget, err))
		return h
	}
	h.text, h.tokens, h.over = cut(out, budget)
	return h
}

func (t *trial) scores(ctx context.Context, cases []scenario.Case) []Score {
	if len(cases) == 0 {
		return nil
	}
	scores := make([]Score, len(t.plan.Budgets))
	for _, c := range cases {
		for i, budget := range t.plan.Budgets {
			var h handoff
			t.scratch(func(box *sandbox) { h = t.hand(ctx, box, c, budget) })
			s := &scores[i]
			if s.add(c, h.text); !t.plan.Lost {
				s.Lost = nil
			}
			s.Budget = budget
			s.Over.count(h.over)
			s.Tokens += float64(h.tokens) / float64(len(cases))
			s.Milliseconds += h.took.Seconds() * 1000 / float64(len(cases))
			if t.Probes != nil && budget == t.plan.Focus && t.err == nil {
				if t.probeErr = t.Probes.ask(ctx, t.plan.Model, c, h.text); t.probeErr != nil {
					t.Probes = nil // a part of the questions does not compare
				}
			}
		}
	}
	return scores
}

// chains hands each scenario on from session to session. With state, all the
// hops of one share a home and a repository, and without it only the text travels.
func (t *trial) chains(ctx context.Context, scenarios []scenario.Scenario, state bool) []Tally {
	if len(scenarios) == 0 {
		return nil
	}
	kept := make([]Tally, t.plan.Hops)
	for _, s := range scenarios {
		t.scratch(func(shared *sandbox) {
			text := ""
			for i := range kept {
				c := s.Hop(i+1, text)
				hand := func(box *sandbox) { text = t.hand(ctx, box, c, t.plan.Focus).text }
				if state {
					hand(shared)
				} else {
					t.scratch(hand)
				}
				r := read(text)
				for _, rule := range c.Labels.Constraints {
					kept[i].count(r.asserts(rule))
				}
			}
		})
	}
	return kept
}
