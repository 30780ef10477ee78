package infer

import (
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A Run is the latest result of a command.
type Run struct {
	trail.Step
	Line        string // the command; of a long script, only its checks
	Where       string // its folder, if that is not the project's root
	EditedSince int    // files edited after it

	// A failure may or may not remain if it is Eased, by the pass of a related
	// check that did not repeat all of it, or Retried with no clear result.
	Eased   string
	Retried bool
	// Faded says that it is such a failure, of a one-off command, turns ago.
	Faded bool
	// Alike counts the earlier passes of the same command, with other flags or tests, that are not listed.
	Alike int

	checks   []shell.Check
	actions  []string
	turn, at int
}

// Doubtful reports whether something since suggests that a failure is mended.
func (run Run) Doubtful() bool { return run.Eased != "" || run.Retried }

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

func readResults(steps []trail.Step, scripts scripts, root string) Results {
	var (
		r        Results
		runs     []*Run
		turn     int
		lastEdit = map[string]int{}
	)
	for i, s := range steps {
		if s.Kind == trail.Turn && !s.MidTurn && s.Session.Client != trail.Aside && !IsGoAhead(s.Text) {
			turn++
			r.newTurn()
			if pasted, ok := pastedRun(s); ok {
				s = pasted
			}
		}
		for _, path := range changed(s, root) {
			lastEdit[path] = i
		}
		switch {
		case s.Kind != trail.Command && s.Kind != trail.Edit, s.Outcome == trail.Rejected:
		case s.Outcome == "":
			r.InFlight = append(r.InFlight, s)
		case s.Kind == trail.Command:
			runs = r.command(runs, &Run{Step: s, turn: turn, at: i}, scripts.of(s), root)
		}
	}
	edits := slices.Sorted(maps.Values(lastEdit))
	for _, run := range slices.Backward(runs) {
		before, _ := slices.BinarySearch(edits, run.at+1)
		run.EditedSince = len(edits) - before
		r.file(run, turn)
	}
	r.InFlight = slices.DeleteFunc(r.InFlight, func(s trail.Step) bool {
		script := scripts.of(s)
		return s.Kind == trail.Command && (script.OnlyLooks() || len(script.Acts()) > 0) // an act is listed as one
	})
	return r
}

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
	if run.checks, run.actions = script.Checks(), script.Actions(); len(run.actions) == 0 {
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

// restarts reports whether run starts the same server as an earlier background command did.
func restarts(run *Run, earlier trail.Step) bool {
	script := shell.Parse(earlier.Text, earlier.Dir)
	if len(script.Checks()) > 0 || run.Dir != earlier.Dir {
		return false
	}
	return slices.ContainsFunc(script.Actions(), func(action string) bool {
		return slices.Contains(run.actions, action)
	})
}

// absorbAlike counts in run, which passed, the earlier passes that only vary it. Passes of
// other packages are no variants, but only the last few of those are kept.
func (run *Run) absorbAlike(runs []*Run) []*Run {
	const most = 4
	if run.Outcome != trail.OK || !run.narrow() {
		return runs
	}
	mine, others := run.checks[0], 0
	for i := len(runs) - 1; i >= 0; i-- {
		old := runs[i]
		if old.Outcome != trail.OK || !old.narrow() || old.checks[0].Name != mine.Name {
			continue
		}
		if others < most && mine.Apart(old.checks[0]) {
			others++
			continue
		}
		run.Alike += old.Alike + 1
		runs = slices.Delete(runs, i, i+1)
	}
	return runs
}

// narrow reports whether all that run checks is one-offs.
func (run *Run) narrow() bool {
	return len(run.checks) > 0 && !slices.ContainsFunc(run.checks, func(c shell.Check) bool { return !c.Narrow() })
}

func (run *Run) describe(root string) {
	run.Line = run.Text
	if run.Outcome == trail.OK {
		run.Line = shell.WithoutOutput(run.Text)
	}
	dir := run.Dir
	if len(run.checks) > 0 && (len(run.Line) > 140 || strings.Contains(run.Text, "\n")) {
		var lines []string
		for _, c := range run.checks {
			lines = append(lines, c.Line)
		}
		run.Line, dir = strings.Join(slices.Compact(lines), "; "), run.checks[0].Dir()
	}
	if where, _ := relative(run.Step, root, dir); where != "." && !strings.HasPrefix(run.Line, "cd /") {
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
	if !run.hasVerdict() && old.hasVerdict() {
		old.Retried = old.Retried || run.Outcome == trail.Unknown && len(left) == 0
		return false // a run that shows nothing does not undo one that did
	}
	if run.Outcome == trail.OK && old.Outcome != trail.OK && slices.ContainsFunc(old.checks, func(c shell.Check) bool {
		return slices.ContainsFunc(run.checks, func(mine shell.Check) bool { return mine.BearsOn(c) })
	}) {
		old.Eased = run.Line
	}
	if run.Outcome == trail.OK && len(left) > 0 {
		old.checks = left
	}
	// After "test && lint" passed, a failing test leaves no true way to show that line.
	return len(left) == 0 || old.Outcome == trail.OK && run.Outcome == trail.Failed && len(left) < len(old.checks)
}

// replacesPlain is for a failed command that is no known check. A new turn or
// any other try at the same thing settles it, unless it proved to run tests.
func (run *Run) replacesPlain(old *Run) bool {
	retry := slices.ContainsFunc(old.actions, func(a string) bool { return slices.Contains(run.actions, a) })
	if !old.Tested {
		committed := run.Outcome == trail.OK && slices.Contains(run.actions, "git commit")
		return retry || committed && strings.Contains(old.Output, "CONFLICT") || old.turn < run.turn
	}
	if run.Outcome == trail.OK && (retry || run.isTest()) && trail.ShowsPass(run.Output) {
		old.Eased = run.Line
	}
	return old.Text == run.Text
}

func (run *Run) hasVerdict() bool { return run.Outcome == trail.OK || run.Outcome == trail.Failed }

func (run *Run) isTest() bool {
	return run.Tested || slices.ContainsFunc(run.checks, func(c shell.Check) bool { return c.Family == shell.Test })
}

// file puts the latest run of a command in its list.
func (r *Results) file(run *Run, lastTurn int) {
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

// changed returns the project's files that s is known to have changed.
func changed(s trail.Step, root string) []string {
	var paths []string
	for _, f := range s.Files {
		if path, inside := relative(s, root, f.Path); inside && wroteFiles(s) {
			paths = append(paths, path)
		}
	}
	return paths
}

// tookEffect reports whether the changes that s names were made. A failed patch
// names files that it never touched.
func tookEffect(s trail.Step) bool {
	if s.Kind != trail.Edit && s.Kind != trail.Command {
		return false
	}
	return s.Outcome == trail.OK || s.Outcome == trail.Unknown || s.Outcome == trail.Running
}

// wroteFiles is [tookEffect] for the files alone. A script that writes a test and then
// runs it has written the file, even if the test fails.
func wroteFiles(s trail.Step) bool {
	return tookEffect(s) || s.Kind == trail.Command && s.Outcome == trail.Failed && len(s.Files) > 0 &&
		(s.Tested || trail.ShowsDiagnosis(s.Output))
}
