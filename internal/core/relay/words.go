package relay

import (
	"regexp"
	"slices"
	"strings"
)

// This file reads what an agent said as it ended.

// Blocking returns an agent's closing question, unless it only offers to go on.
func Blocking(question string) string {
	offer := regexp.MustCompile(`(?i)\b((want|like) me to|(shall|should) I) ` +
		`(continue|keep going|go on|carry on|move on)\b[^?]*\?\W*$`).FindString(question)
	if offer != "" && strings.Count(question, "?") == 1 && !strings.Contains(offer, " or ") {
		return ""
	}
	return question
}

// LastError returns the line of a failed agent's output that says why: the last of its
// final few that speaks of an error, or else the very last. Earlier ones may be a
// tool's, and a stack trace may follow.
func LastError(output string) string {
	lines := slices.DeleteFunc(strings.Split(output, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(strings.TrimSpace(line), "at ")
	})
	for _, line := range slices.Backward(lines[max(0, len(lines)-5):]) {
		if strings.Contains(strings.ToLower(line), "error") {
			return strings.TrimSpace(line)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	return strings.TrimSpace(lines[len(lines)-1])
}
