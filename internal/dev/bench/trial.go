package bench

import (
	"context"
	"fmt"
	"time"

	"github.com/baton/baton/internal/dev/bench/scenario"
)

// A trial is the measuring of one tool. An error from its methods is a fault of the
// benchmark's own, or a cancellation. The tool's failures go into the Result.
type trial struct {
	Result
	plan Plan
	tool Tool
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

// run fills in the Result, from the generated cases and the scenarios that are handed on.
func (t *trial) run(ctx context.Context, generated []scenario.Case, chained []scenario.Scenario) error {
	if t.plan.Model != nil {
		t.Probes = &Probes{}
	}
	var err error
	t.Generated, err = t.scores(ctx, generated)
	if err != nil {
		return err
	}
	t.Sessions, err = t.scores(ctx, t.plan.Sessions)
	if err != nil {
		return err
	}
	t.Hops, err = t.chains(ctx, chained, true)
	if err != nil {
		return err
	}
	t.HopsNoState, err = t.chains(ctx, chained, false)
	return err
}

// hand runs the tool once, in box or, if that is nil, in a sandbox of its own. A tool
// that fails hands over nothing.
func (t *trial) hand(ctx context.Context, box *sandbox, c scenario.Case, budget int) (handoff, error) {
	if box == nil {
		own, err := newSandbox()
		if err != nil {
			return handoff{}, err
		}
		defer own.remove()
		box = own
	}
	path, err := t.prepare(ctx, box, c)
	if err != nil {
		return handoff{}, fmt.Errorf("making a scratch repository: %w", err)
	}

	limited, cancel := context.WithTimeout(ctx, t.plan.Timeout)
	defer cancel()
	start := time.Now()
	out, failure := t.tool.run(limited, box, path, budget)
	h := handoff{took: time.Since(start)}
	if failure != nil {
		t.Errors = append(t.Errors, fmt.Sprintf("%s at %d tokens: %v", c.Name, budget, failure))
	} else {
		h.text, h.tokens, h.over = cut(out, budget)
	}
	return h, ctx.Err()
}

// prepare readies box for a run on c, and returns the path of the transcript.
func (t *trial) prepare(ctx context.Context, box *sandbox, c scenario.Case) (string, error) {
	path, err := box.add(c.Transcript)
	if err != nil {
		return "", err
	}
	if t.tool.Command == "" { // a baseline needs no repository
		return path, nil
	}
	return path, box.repository(ctx)
}

// scores returns the tool's score on cases at each budget.
func (t *trial) scores(ctx context.Context, cases []scenario.Case) ([]Score, error) {
	if len(cases) == 0 {
		return nil, nil
	}
	scores := make([]Score, len(t.plan.Budgets))
	for _, c := range cases {
		for i, budget := range t.plan.Budgets {
			h, err := t.hand(ctx, nil, c, budget)
			if err != nil {
				return nil, err
			}
			s := &scores[i]
			s.add(c, h.text)
			if !t.plan.Lost {
				s.Lost = nil
			}
			s.Budget = budget
			s.Over.count(h.over)
			s.Tokens += float64(h.tokens) / float64(len(cases))
			s.Milliseconds += h.took.Seconds() * 1000 / float64(len(cases))
			if budget == t.plan.Focus {
				t.probe(ctx, c, h.text)
			}
		}
	}
	return scores, nil
}

// probe asks the model about a handoff, unless there is none or it has stopped answering.
func (t *trial) probe(ctx context.Context, c scenario.Case, text string) {
	if t.Probes == nil {
		return
	}
	t.probeErr = t.Probes.ask(ctx, t.plan.Model, c, text)
	if t.probeErr != nil {
		t.Probes = nil // a score on some of the questions does not compare with the others
	}
}

// chains hands each scenario on from session to session. With state, all the
// hops of one share a home and a repository, and without it only the text travels.
func (t *trial) chains(ctx context.Context, scenarios []scenario.Scenario, state bool) ([]Tally, error) {
	if len(scenarios) == 0 {
		return nil, nil
	}
	kept := make([]Tally, t.plan.Hops)
	for _, s := range scenarios {
		if err := t.chain(ctx, s, state, kept); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// chain hands one scenario on, and counts in kept the constraints that each hop keeps.
func (t *trial) chain(ctx context.Context, s scenario.Scenario, state bool, kept []Tally) error {
	var shared *sandbox
	if state {
		box, err := newSandbox()
		if err != nil {
			return err
		}
		defer box.remove()
		shared = box
	}
	text := ""
	for i := range kept {
		c := s.Hop(i+1, text)
		h, err := t.hand(ctx, shared, c, t.plan.Focus)
		if err != nil {
			return err
		}
		text = h.text
		r := read(text)
		for _, rule := range c.Labels.Constraints {
			kept[i].count(r.asserts(rule))
		}
	}
	return nil
}
