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
	Done  bool   // if not, its outcome is unknown
	Times int    // how often it was done
	URL   string // of the pull request that it opened
	Ref   string // of its step

	Repeatable bool        // doing it twice does no harm
	Push       *shell.Push // if it is a git push
	// BranchLeft says that the work moved to another branch after it.
	BranchLeft bool
}

var (
	pullRequestURL = pattern.Lazy(`https?://[^\s"]+/(pull|merge_requests)/\d+`)
	complaint      = pattern.Lazy(`(?im)^\s*(error\b|fatal:|npm (error|ERR!)|curl: \(|! \[(remote )?rejected)|` +
		`\bfailed\b|\bdenied\b|\bHTTP(/[\d.]+)? [45]\d\d\b`)
)

// act notes the outside actions of a step. One that plainly failed is none. Where
// the result is missing or could be another command's, it is unknown.
func (w *Work) act(s trail.Step, scripts Scripts) {
	if s.Kind != trail.Command && s.Kind != trail.Call || s.Outcome == trail.Rejected {
		return
	}
	acts, alone := []shell.Act{{Line: s.Text}}, true
	if s.Kind == trail.Command {
		script := scripts.Of(s)
		acts = script.Acts()
		alone = len(acts) > 0 && len(script.Actions()) == 1
	}
	for _, a := range acts {
		complained := a.Masked && Complains(s.Output)
		failed := s.Outcome == trail.Failed || s.Outcome == trail.Blocked || complained
		// From 124 up, a status is that of a time limit or a signal, which can come at any point.
		if failed && alone && (s.Exit < 124 || s.Outcome == trail.Blocked || s.Exit == 128) {
			continue
		}
		act := Act{What: a.Line, Ref: s.Ref, Repeatable: a.Repeatable, Push: a.Push}
		act.Done = !failed && (s.Outcome == trail.OK || s.Outcome == trail.Unknown && s.Output != "")
		lower := strings.ToLower(a.Line)
		if strings.Contains(lower, "create") && !strings.Contains(lower, "comment") {
			act.URL = pullRequestURL().FindString(s.Output)
		}
		w.addAct(act)
	}
}

// addAct puts an act in the place of the same one before it, unless only that is known to be done.
func (w *Work) addAct(act Act) {
	i := slices.IndexFunc(w.Acts, func(old Act) bool {
		return old.What == act.What && (act.URL == old.URL || !old.Done)
	})
	if i >= 0 {
		act.Times = w.Acts[i].Times
	}
	if i >= 0 && (act.Done || !w.Acts[i].Done) {
		w.Acts = slices.Delete(w.Acts, i, i+1)
	}
	if act.Done {
		act.Times++
	}
	if act.Done && act.Push != nil && !act.Push.Delete {
		w.Acts = slices.DeleteFunc(w.Acts, func(old Act) bool { return old.Push != nil && !old.Done })
		for i := range w.Commits {
			w.Commits[i].Pushed = true
		}
	}
	w.Acts = append(w.Acts, act)
}

// Complains reports whether output has a word of failure, whatever the exit status was.
func Complains(output string) bool { return complaint().MatchString(output) }
