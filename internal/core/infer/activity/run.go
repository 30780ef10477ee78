package activity

import (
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

// Doubtful reports whether something since suggests that a failure is fixed.
func (run Run) Doubtful() bool { return run.Eased != "" || run.Retried }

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

// describe sets how run is shown: its Line and its Where.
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
	if where, _ := Relative(run.Step, root, dir); where != "." && !strings.HasPrefix(run.Line, "cd /") {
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
	if run.Outcome == trail.OK && old.Outcome != trail.OK && run.bearsOn(old) {
		old.Eased = run.Line
	}
	if run.Outcome == trail.OK && len(left) > 0 {
		old.checks = left
	}
	// After "test && lint" passed, a failing test leaves no true way to show that line.
	return len(left) == 0 || old.Outcome == trail.OK && run.Outcome == trail.Failed && len(left) < len(old.checks)
}

// bearsOn reports whether a pass of run is a sign that one of old's checks would pass now.
func (run *Run) bearsOn(old *Run) bool {
	return slices.ContainsFunc(old.checks, func(c shell.Check) bool {
		return slices.ContainsFunc(run.checks, func(mine shell.Check) bool { return mine.BearsOn(c) })
	})
}

// replacesPlain is [Run.replaces] for a failed command that is no known check. A new turn or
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

func (run *Run) hasVerdict() bool {
	return run.Outcome == trail.OK || run.Outcome == trail.Failed
}

func (run *Run) isTest() bool {
	return run.Tested || slices.ContainsFunc(run.checks, func(c shell.Check) bool { return c.Family == shell.Test })
}

// pastedByUser is the source of a run that a request shows.
const pastedByUser = "pasted by the user"

// pastedRun returns the check that a turn shows being run in the user's own
// terminal. The user's run may be the only one that counts, as when the agent's
// sandbox skips the test.
func pastedRun(turn trail.Step) (trail.Step, bool) {
	rest := turn.Text
	for line := range strings.Lines(turn.Text) {
		rest = rest[len(line):]
		prompt, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		if prompt != "$" && prompt != "❯" && prompt != "%" || len(shell.Parse(command, "").Checks()) == 0 {
			continue
		}
		run := trail.Step{
			Kind:    trail.Command,
			Text:    command,
			Source:  pastedByUser,
			Session: turn.Session,
			Ref:     turn.Ref,
			Dir:     turn.Session.Dir,
		}
		run.Finish(trail.ExitUnknown, rest)
		return run, run.Outcome != trail.Unknown
	}
	return trail.Step{}, false
}
