package trail

import (
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/shell"
)

// A Run is the latest result of a command.
type Run struct {
	Step
	Line        string // the command; of a long script, only its checks
	Where       string // its folder, if that is not the project's root
	EditedSince int    // files edited after it

	// A failure may or may not remain if it is Eased, by the pass of a related
	// check that did not repeat all of it, or Retried with no clear result.
	Eased   string
	Retried bool
	// Faded says that it is such a failure, of a one-off command, turns ago.
	Faded bool

	checks   []shell.Check
	actions  []string
	turn, at int
}

// Doubtful reports whether something since suggests that a failure is mended.
func (run Run) Doubtful() bool { return run.Eased != "" || run.Retried }

// Results is how the commands of a lineage last ended. Lists are newest first.
type Results struct {
	Failing []Run // checks, and other commands of the last turn
	Passing []Run // checks
	Unclear []Run // could not run, or ended in a way that the transcript does not show
	// InFlight is the calls that have no result, and Background the commands
	// that were left running or finished there in the last turn.
	InFlight, Background []Step
	LastTest             *Run
}

// maxRuns is how many different commands' results are followed at once.
const maxRuns = 200

func readResults(steps []Step, scripts scripts, root string) Results {
	var (
		r        Results
		runs     []*Run
		turn     int
		lastEdit = map[string]int{}
	)
	for i, s := range steps {
		if s.Kind == Turn && !s.MidTurn && s.Session.Client != Aside && !IsGoAhead(s.Text) {
			turn++
			r.newTurn()
			if pasted, ok := pastedRun(s); ok {
				s = pasted
			}
		}
		for _, path := range s.changed(root) {
			lastEdit[path] = i
		}
		switch {
		case s.Kind != Command && s.Kind != Edit, s.Outcome == Rejected:
		case s.Outcome == "":
			r.InFlight = append(r.InFlight, s)
		case s.Kind == Command:
			runs = r.command(runs, &Run{Step: s, turn: turn, at: i}, scripts.of(s), root)
		}
	}
	edits := slices.Sorted(maps.Values(lastEdit))
	for _, run := range slices.Backward(runs) {
		before, _ := slices.BinarySearch(edits, run.at+1)
		run.EditedSince = len(edits) - before
		r.file(run, turn)
	}
	r.InFlight = slices.DeleteFunc(r.InFlight, func(s Step) bool {
		script := scripts.of(s)
		return s.Kind == Command && (script.OnlyLooks() || len(script.Acts()) > 0) // an act is listed as one
	})
	return r
}

func (r *Results) newTurn() {
	r.InFlight = nil
	r.Background = slices.DeleteFunc(r.Background, func(b Step) bool {
		return b.Outcome != Running || len(shell.Parse(b.Text, b.Dir).Checks()) > 0 // only a server outlasts a turn
	})
}

// command adds run, and drops the earlier runs that it makes obsolete.
func (r *Results) command(runs []*Run, run *Run, script shell.Script, root string) []*Run {
	if run.checks, run.actions = script.Checks(), script.Actions(); len(run.actions) == 0 {
		return runs
	}
	same := func(s Step) bool { return s.Text == run.Text }
	r.Background, r.InFlight = slices.DeleteFunc(r.Background, same), slices.DeleteFunc(r.InFlight, same)
	if run.Background && (run.Outcome == Running || len(run.checks) == 0) {
		r.Background = append(r.Background, run.Step)
		return runs
	}
	run.describe(root)
	runs = slices.DeleteFunc(runs, run.replaces)
	if len(run.checks) == 0 && run.Outcome != Failed && run.Outcome != Blocked {
		return runs
	}
	if len(runs) == maxRuns {
		oldest := max(0, slices.IndexFunc(runs, func(old *Run) bool { return old.Outcome != Failed || old.Doubtful() }))
		runs = slices.Delete(runs, oldest, oldest+1)
	}
	return append(runs, run)
}

func (run *Run) describe(root string) {
	run.Line = run.Text
	dir := run.Dir
	if len(run.checks) > 0 && (len(run.Text) > 140 || strings.Contains(run.Text, "\n")) {
		var lines []string
		for _, c := range run.checks {
			lines = append(lines, c.Line)
		}
		run.Line, dir = strings.Join(slices.Compact(lines), "; "), run.checks[0].Dir()
	}
	if where, _ := run.relative(root, dir); where != "." && !strings.HasPrefix(run.Line, "cd /") {
		run.Where = where
	}
}

// replaces reports whether run makes old obsolete, and notes on old the part of
// it that run has settled.
func (run *Run) replaces(old *Run) bool {
	if len(old.checks) == 0 {
		return run.replacesPlain(old)
	}
	covered := func(c shell.Check) bool {
		return slices.ContainsFunc(run.checks, func(mine shell.Check) bool { return mine.Covers(c) })
	}
	left := old.checks
	if slices.ContainsFunc(left, covered) { // seldom, and each run is compared with hundreds
		left = slices.DeleteFunc(slices.Clone(left), covered)
	}
	if run.Outcome != OK && run.Outcome != Failed && (old.Outcome == OK || old.Outcome == Failed) {
		old.Retried = old.Retried || run.Outcome == Unknown && len(left) == 0
		return false // a run that shows nothing does not undo one that did
	}
	if run.Outcome == OK && old.Outcome != OK && slices.ContainsFunc(old.checks, func(c shell.Check) bool {
		return slices.ContainsFunc(run.checks, func(mine shell.Check) bool { return mine.BearsOn(c) })
	}) {
		old.Eased = run.Line
	}
	if run.Outcome == OK && len(left) > 0 {
		old.checks = left
	}
	// After "test && lint" passed, a failing test leaves no true way to show that line.
	return len(left) == 0 || old.Outcome == OK && run.Outcome == Failed && len(left) < len(old.checks)
}

// replacesPlain is for a failed command that is no known check. A new turn or
// any other try at the same thing settles it, unless it proved to run tests.
func (run *Run) replacesPlain(old *Run) bool {
	retry := slices.ContainsFunc(old.actions, func(a string) bool { return slices.Contains(run.actions, a) })
	if !old.Tested {
		return retry || old.turn < run.turn
	}
	if run.Outcome == OK && (retry || run.isTest()) && scan(run.Output).has(signPass) {
		old.Eased = run.Line
	}
	return old.Text == run.Text
}

func (run *Run) isTest() bool {
	return run.Tested || slices.ContainsFunc(run.checks, func(c shell.Check) bool { return c.Family == shell.Test })
}

// file puts the latest run of a command in its list.
func (r *Results) file(run *Run, lastTurn int) {
	recent := run.turn == lastTurn
	run.Faded = !recent && run.Doubtful() && !slices.ContainsFunc(run.checks, func(c shell.Check) bool { return !c.Narrow() })
	if run.isTest() && r.LastTest == nil && run.Outcome != Blocked {
		r.LastTest = run
	}
	switch {
	case run.Outcome == OK:
		r.Passing = append(r.Passing, *run)
	case run.Outcome == Failed && (recent || len(run.checks) > 0 || run.Tested):
		r.Failing = append(r.Failing, *run)
	case run.Outcome != Failed && recent && run.Eased == "":
		r.Unclear = append(r.Unclear, *run)
	}
}

// changed returns the project's files that s is known to have changed.
func (s Step) changed(root string) []string {
	var paths []string
	for _, f := range s.Files {
		if path, inside := s.relative(root, f.Path); inside && s.tookEffect() {
			paths = append(paths, path)
		}
	}
	return paths
}

// tookEffect reports whether the changes that s names were made. A failed patch
// names files that it never touched.
func (s Step) tookEffect() bool {
	return (s.Kind == Edit || s.Kind == Command) && (s.Outcome == OK || s.Outcome == Unknown || s.Outcome == Running)
}
