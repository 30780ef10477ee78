package chat

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// What a format has no field for, an export says in a line of text, which a model can read and
// which a [Log] recognizes. Later releases must read these lines, so they never change.

const (
	tagOther   = "(baton: an agent's or a program's words, not the user's)\n"
	tagSummary = "(baton: a summary of what came before)\n"
	tagBrief   = "(baton: the brief for whoever goes on)\n"
	noResult   = "no result was seen, so the outcome is unknown"

	// exportedBrief is the role of an export's brief. It is not imported, since the entries and the
	// trail make it again.
	exportedBrief Role = -1
)

// untag returns the role that a message's tag gives it, if it has one, and its text without the tag.
func untag(role Role, said string) (Role, string) {
	if rest, ok := strings.CutPrefix(said, tagOther); ok {
		return Other, rest
	}
	if rest, ok := strings.CutPrefix(said, tagSummary); ok {
		return Summary, rest
	}
	if strings.HasPrefix(said, tagBrief) {
		return exportedBrief, ""
	}
	return role, said
}

// result says how a step ended. Models' servers refuse a call with no result, so a step that has
// not ended gets one too.
func result(id string, s trail.Step) Result {
	line := cmp.Or(string(s.Outcome), noResult)
	if s.Exit != 0 {
		line += ", exit " + strconv.Itoa(s.Exit)
	}
	if s.Tested {
		line += ", tests failed"
	}
	if s.Skipped {
		line += ", tests skipped"
	}
	failed := s.Outcome == trail.Failed || s.Outcome == trail.Blocked || s.Outcome == trail.Rejected
	return Result{ID: id, Output: strings.TrimSpace(s.Output + "\n(baton: " + line + ")"), Outcome: FailedIf(failed)}
}

// resultLine matches the line that [result] adds to an output.
var resultLine = pattern.Lazy(`^\(baton: (` + noResult + `|ok|failed|blocked|rejected|unknown|running)` +
	`(?:, exit (\d{1,3}))?(, tests failed)?(, tests skipped)?\)$`)

// restore reports whether [result] wrote an output, and if so, ends the step as that says.
func restore(s *trail.Step, output string) bool {
	before, last := lastLine(output)
	m := resultLine().FindStringSubmatch(last)
	if m == nil {
		return false
	}
	if m[1] == noResult {
		return true
	}
	s.Outcome = trail.Outcome(m[1])
	s.Exit, _ = strconv.Atoi(m[2]) // 0 if there is none
	s.Output = before
	s.Tested = m[3] != ""
	s.Skipped = m[4] != ""
	s.Background = s.Outcome == trail.Running
	return true
}
