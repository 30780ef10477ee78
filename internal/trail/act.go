package trail

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/shell"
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
	outwardTool = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|_)(send|reply|forward|publish|deploy|merge|push|refund|charge)(_|$)|` +
			`(^|_)(create|add|post|open|submit)_(\w+_)?(pull|pr|issue|ticket|comment|review|release|message|e?mail|event|invoice|payment|page|post|tweet)(_|$)`)
	})
	wordStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z])([A-Z])`) })
)

// ToolCall returns the step for a call of an MCP tool, if its name says that it
// acts on the world outside.
func ToolCall(server, tool, arguments string) (Step, bool) {
	name := strings.ToLower(wordStart().ReplaceAllString(strings.ReplaceAll(tool, "-", "_"), "${1}_$2"))
	first, _, _ := strings.Cut(name, "_")
	reads := slices.Contains([]string{"get", "list", "search", "read", "check"}, first) || strings.Contains(name, "draft")
	return Step{Kind: Call, Text: server + "." + tool + " " + arguments}, !reads && outwardTool().MatchString(name)
}

// Answer gives a call its result.
func (s *Step) Answer(outcome Outcome, output string) {
	s.Outcome, s.Output = outcome, scrub(output, 600)
}

// act notes the outside actions of a step. One that plainly failed is none. Where
// the result is missing or could be another command's, it is unknown.
func (w *Work) act(s Step, scripts scripts) {
	if s.Kind != Command && s.Kind != Call || s.Outcome == Rejected {
		return
	}
	acts, alone := []shell.Act{{Line: s.Text}}, true
	if s.Kind == Command {
		script := scripts.of(s)
		acts, alone = script.Acts(), len(script.Actions()) == 1
	}
	for _, a := range acts {
		complained := a.Masked && complaint().MatchString(s.Output)
		failed := s.Outcome == Failed || s.Outcome == Blocked || complained
		act := Act{What: a.Line, Done: !failed && (s.Outcome == OK || s.Outcome == Unknown && s.Output != ""), Ref: s.Ref}
		if lower := strings.ToLower(a.Line); strings.Contains(lower, "create") && !strings.Contains(lower, "comment") {
			act.URL = pullRequestURL().FindString(s.Output)
		}
		// From 124 up, a status is that of a time limit or a signal, which can come at any point.
		if failed && alone && (s.Exit < 124 || s.Outcome == Blocked || s.Exit == 128) {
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
