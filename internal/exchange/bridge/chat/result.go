package chat

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// finish gives a call's step its result.
func (r Result) finish(s *trail.Step) {
	if restore(s, r.Output) {
		return
	}
	switch {
	case r.Outcome == trail.Rejected:
		s.Outcome = trail.Rejected
	case s.Kind == trail.Command:
		r.finishCommand(s)
	default:
		r.finishOther(s)
	}
}

func (r Result) finishCommand(s *trail.Step) {
	switch {
	case r.Outcome == trail.Running:
		s.Finish(trail.ExitRunning, r.Output)
	case r.Exit != nil:
		s.Finish(max(*r.Exit, trail.ExitUnknown), r.Output)
	default:
		exit, output := status(r.Output)
		s.Finish(exit, output)
		if exit == trail.ExitUnknown && r.Outcome == trail.Failed {
			s.Outcome = trail.Failed
		}
	}
}

func (r Result) finishOther(s *trail.Step) {
	// Many tools report a failure as their text, with no flag.
	said := FailedIf(strings.HasPrefix(strings.ToLower(strings.TrimSpace(r.Output)), "error"))
	s.Conclude(cmp.Or(r.Outcome, said, trail.OK), r.Output)
	// An action that timed out may have happened all the same.
	if s.Kind == trail.Call && s.Outcome == trail.Failed && timedOut(r.Output) {
		s.Outcome = trail.Unknown
		s.Output = ""
	}
}

func timedOut(output string) bool {
	output = plain(output)
	return strings.Contains(output, "timeout") || strings.Contains(output, "timedout")
}

// exitLine matches a line such as "Exit code: 1" or "[Command finished with exit code 1]".
var exitLine = pattern.Lazy(`(?i)^[\[(]?(?:(?:the )?(?:command|process) (?:\w+ with )?)?` +
	`(?:exit(?:ed with)?|return)[ _]?(?:code|status):? (\d{1,3})\.?[\])]?$`)

// status returns the exit status that a tool put around a command's output, as the first or the
// last line or in an object. One in the middle is the output's own.
func status(output string) (exit int, rest string) {
	output = strings.TrimSpace(output)
	var object struct {
		ExitCode   *int   `json:"exit_code"`
		ReturnCode *int   `json:"returncode"`
		Output     string `json:"output"`
		Stdout     string `json:"stdout"`
		Stderr     string `json:"stderr"`
	}
	if decode([]byte(output), &object) {
		if code := cmp.Or(object.ExitCode, object.ReturnCode); code != nil {
			return max(*code, trail.ExitUnknown), object.Output + object.Stdout + "\n" + object.Stderr
		}
	}
	before, last := lastLine(output)
	if exit, ok := exitIn(last); ok {
		return exit, before
	}
	first, after, _ := strings.Cut(output, "\n")
	if exit, ok := exitIn(first); ok {
		return exit, after
	}
	return trail.ExitUnknown, output
}

func exitIn(line string) (exit int, ok bool) {
	m := exitLine().FindStringSubmatch(line)
	if m == nil {
		return 0, false
	}
	exit, _ = strconv.Atoi(m[1]) // it is digits
	return exit, true
}

func lastLine(s string) (before, last string) {
	i := strings.LastIndexByte(s, '\n') + 1
	return s[:i], s[i:]
}
