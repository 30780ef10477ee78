package activity

import (
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// Results is how the commands of a lineage last ended. Lists are newest first.
type Results struct {
	Failing []Run // checks, and other commands of the last turn
	Passing []Run // checks, without the variants of one command
	Unclear []Run // could not run, or ended in a way that the transcript does not show
	// InFlight is the calls that have no result, and Background the commands
	// that were left running or finished there in the last turn.
	InFlight, Background []trail.Step
	LastTest             *Run
}

// maxRuns is how many different commands' results are followed at once.
const maxRuns = 200

// ReadResults returns how the commands among steps last ended. Folders are named relative to root.
func ReadResults(steps []trail.Step, scripts Scripts, root string) Results {
	var (
		r        Results
		runs     []*Run
		turn     int
		lastEdit = map[string]int{}
	)
	for i, s := range steps {
		if s.Kind == trail.Turn && !s.MidTurn && s.Session.Client != trail.AddedToBrief && !prose.IsGoAhead(s.Text) {
			turn++
			r.newTurn()
			if pasted, ok := pastedRun(s); ok {
				s = pasted
			}
		}
		for _, path := range Changed(s, root) {
			lastEdit[path] = i
		}
		switch {
		case s.Kind != trail.Command && s.Kind != trail.Edit, s.Outcome == trail.Rejected:
		case s.Outcome == "":
			r.InFlight = append(r.InFlight, s)
		case s.Kind == trail.Command:
			runs = r.command(runs, &Run{Step: s, turn: turn, at: i}, scripts.Of(s), root)
		}
	}
	edits := slices.Sorted(maps.Values(lastEdit))
	for _, run := range slices.Backward(runs) {
		before, _ := slices.BinarySearch(edits, run.at+1)
		run.EditedSince = len(edits) - before
		r.addToList(run, turn)
	}
	r.InFlight = slices.DeleteFunc(r.InFlight, func(s trail.Step) bool {
		script := scripts.Of(s)
		return s.Kind == trail.Command && (script.OnlyLooks() || len(script.Acts()) > 0) // an act is listed as one
	})
	return r
}

// newTurn forgets the calls and the background commands that cannot have outlasted the turn before.
func (r *Results) newTurn() {
	r.InFlight = nil
	r.Background = slices.DeleteFunc(r.Background, func(b trail.Step) bool {
		script := shell.Parse(b.Text, b.Dir)
		// Only a server outlasts a turn.
		return b.Outcome != trail.Running || len(script.Checks())+len(script.Acts()) > 0
	})
}

// command adds run, and drops the earlier runs that it makes obsolete.
func (r *Results) command(runs []*Run, run *Run, script shell.Script, root string) []*Run {
	run.checks, run.actions = script.Checks(), script.Actions()
	if len(run.actions) == 0 {
		return runs
	}
	same := func(s trail.Step) bool { return s.Text == run.Text }
	r.InFlight = slices.DeleteFunc(r.InFlight, same)
	r.Background = slices.DeleteFunc(r.Background, func(s trail.Step) bool {
		return same(s) || script.Kills() || run.Background && restarts(run, s)
	})
	if run.Background && (run.Outcome == trail.Running || len(run.checks) == 0) {
		r.Background = append(r.Background, run.Step)
		return runs
	}
	run.describe(root)
	runs = slices.DeleteFunc(runs, run.replaces)
	if len(run.checks) == 0 && run.Outcome != trail.Failed && run.Outcome != trail.Blocked {
		return runs
	}
	runs = run.absorbAlike(runs)
	if len(runs) == maxRuns {
		spare := func(old *Run) bool { return old.Outcome != trail.Failed || old.Doubtful() }
		oldest := max(0, slices.IndexFunc(runs, spare))
		runs = slices.Delete(runs, oldest, oldest+1)
	}
	return append(runs, run)
}

// addToList puts the latest run of a command in its list.
func (r *Results) addToList(run *Run, lastTurn int) {
	recent := run.turn == lastTurn
	run.Faded = !recent && run.Doubtful() && (run.narrow() || len(run.checks) == 0)
	if run.isTest() && r.LastTest == nil && run.Outcome != trail.Blocked {
		r.LastTest = run
	}
	switch {
	case run.Outcome == trail.OK:
		r.Passing = append(r.Passing, *run)
	case run.Outcome == trail.Failed && (recent || len(run.checks) > 0 || run.Tested):
		r.Failing = append(r.Failing, *run)
	case run.Outcome != trail.Failed && recent && run.Eased == "":
		r.Unclear = append(r.Unclear, *run)
	}
}

// LastSuite returns the latest test run of the agent's that is no one-off, or nil.
func (r Results) LastSuite() *Run {
	var suite *Run
	for _, run := range slices.Concat(r.Failing, r.Passing) {
		if run.isTest() && !run.narrow() && run.Source != pastedByUser && (suite == nil || run.at > suite.at) {
			suite = &run
		}
	}
	return suite
}

// StaleSuite returns [Results.LastSuite] if files were edited after it, or else nil.
func (r Results) StaleSuite() *Run {
	suite := r.LastSuite()
	if suite == nil || suite.EditedSince == 0 {
		return nil
	}
	return suite
}

// PendingCheck returns the latest check that still runs in the background, or nil.
func (r Results) PendingCheck() *trail.Step {
	for _, s := range slices.Backward(r.Background) {
		if s.Outcome == trail.Running && len(shell.Parse(s.Text, s.Dir).Checks()) > 0 {
			return &s
		}
	}
	return nil
}
