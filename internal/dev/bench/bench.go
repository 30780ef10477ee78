// Package bench scores handoff tools on what their output keeps of a session.
// It knows nothing of any tool's layout. docs/benchmark.md gives the method.
package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/model"
	"github.com/baton/baton/internal/dev/bench/scenario"
)

// A Plan says what to measure.
type Plan struct {
	Seed      uint64 `json:"seed"`
	Scenarios int    `json:"scenarios"`
	Budgets   []int  `json:"budgets"`
	// Focus is the budget of hops and probes. It is one of Budgets.
	Focus int `json:"focus"`
	// The first Chains scenarios are handed on Hops times.
	Chains int `json:"chains"`
	Hops   int `json:"hops"`

	Sessions []scenario.Case `json:"-"`
	Timeout  time.Duration   `json:"-"` // of one run of a tool
	Model    model.Model     `json:"-"` // nil for no probes
	Lost     bool            `json:"-"` // keep the lists of what was lost
	Progress func(string)    `json:"-"` // if not nil, it is told each tool's name in turn
}

// A Report is the outcome of a plan.
type Report struct {
	Version   int      `json:"version"` // of the scenarios
	Tokenizer string   `json:"tokenizer"`
	Plan      Plan     `json:"plan"`
	Sessions  int      `json:"sessions"`
	Model     string   `json:"model,omitempty"`
	Tools     []Result `json:"tools"`
	// NoBrief is how the model did by guessing.
	NoBrief *Probes `json:"no_brief,omitempty"`
	// ProbeError is why the probes stopped. The tools from then on have none.
	ProbeError string `json:"probe_error,omitempty"`
}

// A Result is how one tool did. Scores are in the order of the budgets, and the
// nth tally of hops is of the constraints that were kept after n handoffs.
type Result struct {
	Name        string   `json:"name"`
	Command     string   `json:"command,omitempty"`
	Generated   []Score  `json:"generated,omitempty"`
	Sessions    []Score  `json:"sessions,omitempty"`
	Hops        []Tally  `json:"hops,omitempty"`
	HopsNoState []Tally  `json:"hops_no_state,omitempty"`
	Probes      *Probes  `json:"probes,omitempty"`
	Errors      []string `json:"errors,omitempty"` // the runs that failed, and scored nothing
}

func (p Plan) validate(tools []Tool) error {
	switch {
	case p.Scenarios < 0 || p.Chains < 0:
		return errors.New("the numbers of scenarios and chains cannot be negative")
	case p.Scenarios+len(p.Sessions) == 0:
		return errors.New("there is nothing to measure: ask for scenarios, or give sessions")
	case len(p.Budgets) == 0 || p.Budgets[0] < 50 || !rising(p.Budgets):
		return fmt.Errorf("the budgets %v must rise, from 50 tokens or more", p.Budgets)
	case !slices.Contains(p.Budgets, p.Focus):
		return fmt.Errorf("the focus %d is not one of the budgets %v", p.Focus, p.Budgets)
	case p.Hops < 0 || p.Hops > scenario.MaxHops:
		return fmt.Errorf("hops must be from 0 to %d, not %d", scenario.MaxHops, p.Hops)
	case p.Timeout <= 0:
		return errors.New("the time limit must be more than 0")
	}
	for i, t := range tools {
		if slices.ContainsFunc(tools[:i], func(other Tool) bool { return other.Name == t.Name }) {
			return fmt.Errorf("two tools are named %s: rename one", t.Name)
		}
	}
	return nil
}

// rising reports whether each number is greater than the one before.
func rising(numbers []int) bool {
	for i := 1; i < len(numbers); i++ {
		if numbers[i] <= numbers[i-1] {
			return false
		}
	}
	return true
}

// Run measures tools, one run at a time so that their times compare. A tool's
// failure is part of the report, and no error.
func Run(ctx context.Context, p Plan, tools []Tool) (Report, error) {
	if err := p.validate(tools); err != nil {
		return Report{}, err
	}
	p.Chains = min(p.Chains, p.Scenarios)
	report := Report{Version: scenario.Version, Tokenizer: Tokenizer, Plan: p, Sessions: len(p.Sessions)}
	scenarios := scenario.Generate(p.Seed, p.Scenarios)
	generated := scenario.Cases(scenarios)
	if p.Model != nil { // first, so that a bad endpoint shows at once
		report.Model = p.Model.Name()
		report.NoBrief = &Probes{}
		for _, c := range slices.Concat(generated, p.Sessions) {
			if err := report.NoBrief.ask(ctx, p.Model, c, ""); err != nil {
				return Report{}, err
			}
		}
	}
	for _, tool := range tools {
		if p.Progress != nil {
			p.Progress(tool.Name)
		}
		t := trial{plan: p, tool: tool, Result: Result{Name: tool.Name, Command: tool.Command}}
		if err := t.run(ctx, generated, scenarios[:p.Chains]); err != nil {
			return Report{}, err
		}
		if t.probeErr != nil {
			report.ProbeError = t.probeErr.Error()
			p.Model = nil
		}
		report.Tools = append(report.Tools, t.Result)
	}
	return report, nil
}
