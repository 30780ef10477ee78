package activity

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// An Act is an action on the world outside.
type Act struct {
	What  string // the command or the call
	Fate  shell.Fate
	Why   string // what it said when it failed
	Times int    // how often it was done
	URL   string // of the pull request that it opened
	Ref   string // of its step

	Repeatable bool        // doing it twice does no harm
	Push       *shell.Push // if it is a git push
	// BranchLeft says that the work moved to another branch after it.
	BranchLeft bool

	aim string
}

// Done reports whether the act is known to have happened.
func (a Act) Done() bool { return a.Fate == shell.Done }

// Missed reports whether the act is known to have failed, or not to have run.
func (a Act) Missed() bool {
	return a.Fate == shell.Failed || a.Fate == shell.NotRun || a.Fate == shell.NotDone
}

var pullRequestURL = pattern.Lazy(`https?://[^\s"]+/(pull|merge_requests)/\d+`)

// act notes the outside actions of a step.
func (w *Work) act(s trail.Step, scripts Scripts) {
	if s.Kind != trail.Command && s.Kind != trail.Call || s.Outcome == trail.Rejected {
		return
	}
	acts, fates := actsOf(s, scripts)
	for i, a := range acts {
		act := Act{What: a.Line, Fate: fates[i], Ref: s.Ref, Repeatable: a.Repeatable, Push: a.Push, aim: a.Aim}
		lower := strings.ToLower(a.Line)
		if strings.Contains(lower, "create") && !strings.Contains(lower, "comment") && !act.Missed() {
			act.URL = pullRequestURL().FindString(s.Output)
		}
		switch {
		case act.Fate == shell.Failed && s.Kind == trail.Call:
			act.Why = s.Output
		case act.Fate == shell.Failed && len(acts) == 1:
			act.Why = shell.Objection(s.Output)
		}
		w.addAct(act)
	}
}

// actsOf returns the outside actions of a command or a call, and what became of each.
func actsOf(s trail.Step, scripts Scripts) ([]shell.Act, []shell.Fate) {
	if s.Kind == trail.Call {
		tool, _, _ := strings.Cut(s.Text, " ")
		return []shell.Act{{Line: s.Text, Aim: tool}}, []shell.Fate{s.FateOfCall()}
	}
	script := scripts.Of(s)
	acts := script.Acts()
	if len(acts) == 0 {
		return nil, nil
	}
	fates, _ := s.Fates(script)
	return acts, fates
}

// addAct puts an act in the place of the same one before it, unless more is known to have come of that.
// A later try that fails does not show that an earlier one did.
func (w *Work) addAct(act Act) {
	w.Acts = slices.DeleteFunc(w.Acts, func(old Act) bool { return old.Missed() && act.triesAgain(old) })
	i := slices.IndexFunc(w.Acts, func(old Act) bool {
		return old.What == act.What && (act.URL == old.URL || !old.Done())
	})
	if i >= 0 {
		act.Times = w.Acts[i].Times
	}
	if i >= 0 && (act.Done() || !w.Acts[i].Done() && !act.Missed()) {
		w.Acts = slices.Delete(w.Acts, i, i+1)
	}
	if act.Done() {
		act.Times++
	}
	if act.Done() && act.Push != nil && !act.Push.Delete {
		w.Acts = slices.DeleteFunc(w.Acts, func(old Act) bool { return !old.Done() && act.triesAgain(old) })
		for i := range w.Commits {
			w.Commits[i].Pushed = true
		}
	}
	w.Acts = append(w.Acts, act)
}

// triesAgain reports whether a is another try at what old was to do. A push that names no branch may be any.
func (a Act) triesAgain(old Act) bool {
	if a.Push != nil && old.Push != nil && (a.Push.Ref == "" || old.Push.Ref == "") {
		return a.Push.Delete == old.Push.Delete
	}
	return a.aim == old.aim
}
