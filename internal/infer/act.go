package infer

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/trail"
)

// An Act is an action on the world outside, which a successor must not repeat.
type Act struct {
	What  string // the command or the call
	Done  bool   // if not, its outcome is unknown
	Times int    // how often it was done
	URL   string // of the pull request that it opened
	Ref   string // of its step
}

var (
	pullRequestURL = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`https?://[^\s"]+/(pull|merge_requests)/\d+`)
	})
	complaint = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^\s*(error\b|fatal:|npm (error|ERR!)|curl: \(|! \[(remote )?rejected)|\bfailed\b|\bdenied\b|\bHTTP(/[\d.]+)? [45]\d\d\b`)
	})
)

// act notes the outside actions of a step. One that plainly failed is none. Where
// the result is missing or could be another command's, it is unknown.
func (w *Work) act(s trail.Step, scripts scripts) {
	if s.Kind != trail.Command && s.Kind != trail.Call || s.Outcome == trail.Rejected {
		return
	}
	acts, alone := []shell.Act{{Line: s.Text}}, true
	if s.Kind == trail.Command {
		script := scripts.of(s)
		acts, alone = script.Acts(), len(script.Actions()) == 1
	}
	for _, a := range acts {
		complained := a.Masked && complaint().MatchString(s.Output)
		failed := s.Outcome == trail.Failed || s.Outcome == trail.Blocked || complained
		act := Act{What: a.Line, Done: !failed && (s.Outcome == trail.OK || s.Outcome == trail.Unknown && s.Output != ""), Ref: s.Ref}
		if lower := strings.ToLower(a.Line); strings.Contains(lower, "create") && !strings.Contains(lower, "comment") {
			act.URL = pullRequestURL().FindString(s.Output)
		}
		// From 124 up, a status is that of a time limit or a signal, which can come at any point.
		if failed && alone && (s.Exit < 124 || s.Outcome == trail.Blocked || s.Exit == 128) {
			continue
		}
		if i := slices.IndexFunc(w.Acts, func(old Act) bool { return old.What == act.What && (act.URL == old.URL || !old.Done) }); i >= 0 {
			act.Times = w.Acts[i].Times
			if act.Done || !w.Acts[i].Done {
				w.Acts = slices.Delete(w.Acts, i, i+1)
			}
		}
		if act.Done {
			act.Times++
			w.Acts = slices.DeleteFunc(w.Acts, func(old Act) bool { return isPush(old.What) && isPush(act.What) && !old.Done })
		}
		w.Acts = append(w.Acts, act)
	}
}

func isPush(line string) bool { return strings.HasPrefix(line, "git push") }
