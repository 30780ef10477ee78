package trail

import (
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
	// Eased is a later check of the same sort that passed, without repeating
	// all of this failed one. The failure may or may not remain.
	Eased string

	checks  []shell.Check
	actions []string
	turn    int
	edited  map[string]bool
}

// Results is how the commands of a lineage last ended. Lists are newest first.
type Results struct {
	Failing []Run // checks that nothing has eased, and any command of the last turn
	Passing []Run // checks
	Unclear []Run // could not run, or ended in a way that the transcript does not show
	// InFlight is the calls that have no result, and Background the commands
	// that were left running or finished there in the last turn.
	InFlight, Background []Step
	LastTest             *Run
}

func readResults(steps []Step, root string) Results {
	var (
		r    Results
		runs []*Run
		turn int
	)
	for _, s := range steps {
		if s.Kind == Turn && !s.MidTurn && s.Session.Client != Aside && !IsGoAhead(s.Text) {
			turn++
			r.InFlight = nil
			r.Background = slices.DeleteFunc(r.Background, func(b Step) bool {
				return b.Outcome != Running || len(shell.Parse(b.Text, b.Dir).Checks()) > 0 // only a server outlasts a turn
			})
			if pasted, ok := pastedRun(s); ok {
				s = pasted
			}
		}
		for _, path := range s.changed(root) {
			for _, run := range runs {
				run.edited[path] = true
			}
		}
		switch {
		case s.Kind != Command && s.Kind != Edit, s.Outcome == Rejected:
		case s.Outcome == "":
			r.InFlight = append(r.InFlight, s)
		case s.Kind == Command:
			runs = r.command(runs, s, turn, root)
		}
	}
	for _, run := range slices.Backward(runs) {
		r.file(run, turn)
	}
	r.InFlight = slices.DeleteFunc(r.InFlight, func(s Step) bool { return s.Kind == Command && shell.Parse(s.Text, s.Dir).OnlyLooks() })
	return r
}

// command adds the run of s, and drops the earlier runs that it makes obsolete.
func (r *Results) command(runs []*Run, s Step, turn int, root string) []*Run {
	script := shell.Parse(s.Text, s.Dir)
	run := &Run{Step: s, checks: script.Checks(), actions: script.Actions(), turn: turn, edited: map[string]bool{}}
	if len(run.actions) == 0 {
		return runs
	}
	r.Background = slices.DeleteFunc(r.Background, func(b Step) bool { return b.Text == s.Text })
	r.InFlight = slices.DeleteFunc(r.InFlight, func(b Step) bool { return b.Text == s.Text })
	if s.Background && (s.Outcome == Running || len(run.checks) == 0) {
		r.Background = append(r.Background, s)
		return runs
	}
	run.describe(root)
	runs = slices.DeleteFunc(runs, run.replaces)
	if len(run.checks) == 0 && s.Outcome != Failed && s.Outcome != Blocked {
		return runs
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
		if run.Outcome == OK && run.bearsOn(shell.Check{Family: shell.Test}) {
			old.Eased = run.Line
		}
		// Any later try at the same thing settles a command that is no check.
		return !old.Tested && old.turn < run.turn || slices.ContainsFunc(old.actions, func(a string) bool { return slices.Contains(run.actions, a) })
	}
	if run.Outcome != OK && run.Outcome != Failed && old.Outcome != Blocked && old.Outcome != Unknown {
		return false // a run that shows nothing does not undo one that did
	}
	if run.Outcome == OK && old.Outcome != OK && slices.ContainsFunc(old.checks, run.bearsOn) {
		old.Eased = run.Line
	}
	left := slices.DeleteFunc(slices.Clone(old.checks), func(c shell.Check) bool {
		return slices.ContainsFunc(run.checks, func(mine shell.Check) bool { return mine.Covers(c) })
	})
	if run.Outcome == OK && len(left) > 0 {
		old.checks = left
	}
	// After "test && lint" passed, a failing test leaves no true way to show that line.
	return len(left) == 0 || old.Outcome == OK && run.Outcome == Failed && len(left) < len(old.checks)
}

// bearsOn reports whether a pass of run is a sign that c would pass.
func (run *Run) bearsOn(c shell.Check) bool {
	return slices.ContainsFunc(run.checks, func(mine shell.Check) bool {
		return mine.Family == c.Family || mine.Family == shell.Test && c.Family == shell.Build
	})
}

// file puts the latest run of a command in its list.
func (r *Results) file(run *Run, lastTurn int) {
	run.EditedSince = len(run.edited)
	isTest := run.Tested || slices.ContainsFunc(run.checks, func(c shell.Check) bool { return c.Family == shell.Test })
	if isTest && r.LastTest == nil && run.Outcome != Blocked {
		r.LastTest = run
	}
	recent := run.turn == lastTurn
	switch {
	case run.Outcome == OK:
		r.Passing = append(r.Passing, *run)
	case run.Outcome == Failed && (recent || run.Eased == "" && (len(run.checks) > 0 || run.Tested)):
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
