package reserve

import (
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/tty"
)

// This file compares what was typed on the terminal with what a transcript holds.

// unsent returns what the user typed that did not reach the transcript: their draft, and prompts that
// were still queued. It leaves out the commands to the client, and single words, which answer its questions.
func unsent(typed []tty.Message, steps []trail.Step) string {
	var lastTurn time.Time
	for _, s := range steps {
		if s.Kind == trail.Turn {
			lastTurn = s.At
		}
	}
	var texts []string
	for _, m := range typed {
		isDraft := m.Entered.IsZero()
		isQueued := m.Entered.After(lastTurn) && len(strings.Fields(m.Text)) > 1 && !isCommand(m.Text)
		arrived := slices.ContainsFunc(steps, func(s trail.Step) bool {
			return s.Kind == trail.Turn && squeeze(s.Text) == squeeze(m.Text)
		})
		if (isDraft || isQueued) && !arrived {
			texts = append(texts, m.Text)
		}
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// isCommand reports whether a message is for the client, as "/model" and "!ls" are and "/etc/hosts is wrong" is not.
func isCommand(message string) bool {
	first, _, _ := strings.Cut(message, " ")
	return strings.HasPrefix(first, "!") || strings.LastIndex(first, "/") == 0
}

// cameFrom reports whether a turn starts with words that are in given.
func cameFrom(turn trail.Step, given string) bool {
	const enough = 40 // bytes
	words := squeeze(turn.Text)
	return words != "" && strings.Contains(squeeze(given), words[:min(len(words), enough)])
}

func squeeze(s string) string { return strings.Join(strings.Fields(s), "") }
