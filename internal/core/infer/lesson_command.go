package infer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// variants returns the commands of e that failed, and then worked in another form
// with no edit in between. The fault was then in the command, and not in the code.
func (r *reading) variants(e *Exchange) []*Lesson {
	const patience = 4 // commands after a failure
	var lessons []*Lesson
	var failed []*trail.Step
	since := 0
	for i := range e.Work {
		s := &e.Work[i]
		if s.Kind == trail.Edit && activity.TookEffect(*s) || since > patience {
			failed, since = nil, 0
		}
		if s.Kind != trail.Command || s.Sub || len(failed) == 0 && s.Outcome == trail.OK || !r.isWorthRepeating(*s) {
			continue
		}
		since++
		switch s.Outcome {
		case trail.Failed, trail.Blocked:
			failed, since = append(failed, s), 0
		case trail.OK:
			first := slices.IndexFunc(failed, func(f *trail.Step) bool { return r.isVariant(*f, *s) })
			if first < 0 {
				continue
			}
			l := newLesson(Variant, e, s)
			l.Failed, l.Worked = failed[first], s
			lessons = append(lessons, l)
			failed = nil
		}
	}
	return lessons
}

// isWorthRepeating reports whether a command is one that a successor may want to
// run. Whether one of git's works depends on the moment, and a long one is a program.
func (r *reading) isWorthRepeating(s trail.Step) bool {
	const longest = 240
	if len(s.Text) > longest || strings.Contains(s.Text, "\n") {
		return false
	}
	actions := r.scripts.Of(s).Actions()
	return len(actions) > 0 && !slices.ContainsFunc(actions, func(a string) bool { return strings.HasPrefix(a, "git") })
}

// isVariant reports whether worked is another way to do what failed could not.
func (r *reading) isVariant(failed, worked trail.Step) bool {
	before, after := commandWords(failed.Text), commandWords(worked.Text)
	if shell.Complains(worked.Output) && !trail.ShowsPass(worked.Output) {
		return false // a pipe may have hidden that it failed too
	}
	if slices.Equal(before, after) {
		return failed.Dir != worked.Dir
	}
	// The code may be at fault, and then running less of it, or something else, proves nothing.
	mine, theirs := r.scripts.Of(worked).Checks(), r.scripts.Of(failed).Checks()
	for _, check := range theirs {
		if !slices.ContainsFunc(mine, check.SameScope) {
			return false
		}
	}
	lost := slices.DeleteFunc(slices.Clone(before), func(word string) bool { return slices.Contains(after, word) })
	if len(lost) == 0 {
		return true
	}
	if failed.Tested || trail.ShowsDiagnosis(failed.Output) || len(lost) > 1 || len(before) == 1 {
		return false
	}
	// Another subcommand or operand does another job.
	return lost[0] == before[0] || strings.HasPrefix(lost[0], "-") || strings.Contains(lost[0], "=")
}

// commandWords returns the words of a command, without what only handles its output.
func commandWords(command string) []string {
	return strings.Fields(shell.WithoutOutput(command))
}

// withoutRepeatedVariants keeps the first lesson about each command that works.
func withoutRepeatedVariants(lessons []*Lesson) []*Lesson {
	seen := map[string]bool{}
	return slices.DeleteFunc(lessons, func(l *Lesson) bool {
		if l.Kind != Variant {
			return false
		}
		form := strings.Join(commandWords(l.Worked.Text), " ")
		repeated := seen[form]
		seen[form] = true
		return repeated
	})
}

// An attempt is a test that failed, and the agent's try at fixing it.
type attempt struct {
	failed *trail.Step
	checks []shell.Check
	edit   *trail.Step // the first after the failure
}

// fixes returns what the agent said between a failed test and its next edit. If the
// test then passed, that was the cause, in whatever words or language it was said.
func (r *reading) fixes(e *Exchange) []*Lesson {
	var lessons []*Lesson
	var try attempt
	for i := range e.Work {
		s := &e.Work[i]
		switch {
		case s.Sub:
		case s.Kind == trail.Edit && activity.TookEffect(*s) && try.failed != nil && try.edit == nil:
			try.edit = s
		case s.Kind == trail.Command && s.Outcome == trail.Failed && s.Tested && !trail.ShowsDiagnosis(s.Output):
			if try.edit != nil && withoutNumbers(s.Output) == withoutNumbers(try.failed.Output) {
				lessons = append(lessons, try.failedAgain(e, s)...)
			}
			try = attempt{failed: s, checks: r.scripts.Of(*s).Checks()}
		case s.Kind == trail.Command && s.Outcome == trail.OK && try.edit != nil && try.isSettledBy(r.scripts.Of(*s)):
			lessons = append(lessons, try.passed(e, s)...)
			try = attempt{}
		}
	}
	return lessons
}

// withoutNumbers drops the times and the line numbers, which differ between runs that fail alike.
func withoutNumbers(output string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, output)
}

func (a attempt) isSettledBy(script shell.Script) bool {
	return slices.ContainsFunc(script.Checks(), func(c shell.Check) bool {
		return c.Family == shell.Test && (len(a.checks) == 0 || slices.ContainsFunc(a.checks, c.BearsOn))
	})
}

func (a attempt) passed(e *Exchange, run *trail.Step) []*Lesson {
	cause := bestFinding(e.between(a.failed, a.edit))
	if cause == nil || cause.Dropped || cause.cues.Has(prose.CueSlip) {
		return nil
	}
	l := newLesson(Cause, e, run)
	l.Ref, l.Failed, l.Worked = cause.Ref, a.failed, run
	l.quote(cause)
	cause.merit += 0.25
	return []*Lesson{l}
}

func (a attempt) failedAgain(e *Exchange, run *trail.Step) []*Lesson {
	guess := bestFinding(e.between(a.failed, a.edit))
	if guess == nil || guess.Dropped {
		return nil
	}
	l := newLesson(FailedFix, e, run)
	l.Ref, l.Guess, l.Failed = guess.Ref, guess, run
	guess.Dropped = true
	return []*Lesson{l}
}
