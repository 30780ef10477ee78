package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/dev/bench/transcript"
)

// Baselines returns the tools that any handoff should beat. They work on the
// conversation as it was shown, and count with the benchmark's own tokenizer.
func Baselines() []Tool {
	b := &baselines{sizes: map[string]int{}}
	return []Tool{
		b.tool("tail", func(events []transcript.Event, budget int) []string {
			return b.ends(render(events, shown), 0, budget)
		}),
		b.tool("head-tail", func(events []transcript.Event, budget int) []string {
			return b.ends(render(events, shown), budget/3, budget)
		}),
		b.tool("masked", func(events []transcript.Event, budget int) []string {
			return b.ends(render(events, masked), budget/3, budget)
		}),
		b.tool("user-turns", b.userTurns),
		b.tool("conclusions", b.conclusions),
	}
}

// baselines holds what the baselines cache from one run to the next.
type baselines struct {
	sizes  map[string]int // of lines, in tokens
	file   string
	events []transcript.Event
}

func (b *baselines) tool(name string, choose func([]transcript.Event, int) []string) Tool {
	return Tool{Name: name, run: func(_ context.Context, _ *sandbox, path string, budget int) (string, error) {
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		if b.file != string(data) {
			b.file = string(data)
			b.events = transcript.Read(data)
		}
		if len(b.events) == 0 {
			return "", errors.New("the baselines read only Claude Code, Codex and Gemini CLI")
		}
		return strings.Join(choose(b.events, budget), ""), nil
	}}
}

// userTurns gives the user's words up to two thirds of the budget, and the rest
// to the masked end of the conversation.
func (b *baselines) userTurns(events []transcript.Event, budget int) []string {
	var turns []transcript.Event
	for _, e := range events {
		if e.Kind == transcript.User {
			turns = append(turns, e)
		}
	}
	said := b.ends(render(turns, masked), budget/3, budget*2/3)
	for _, line := range said {
		budget -= b.size(line)
	}
	rest := slices.DeleteFunc(render(events, masked), func(line string) bool { return slices.Contains(said, line) })
	return append(said, b.ends(rest, 0, budget)...)
}

// What becomes of the output of calls.
const shown, masked = true, false

// labels open the line of each kind of event.
var labels = map[transcript.Kind]string{
	transcript.User:    "User: ",
	transcript.Agent:   "Agent: ",
	transcript.Command: "$ ",
	transcript.Edit:    "Edited ",
	transcript.Todos:   "To do:\n",
	transcript.Tool:    "Tool: ",
	transcript.Limit:   "Error: ",
}

// renderEvent returns the text of one event. A command keeps its exit status even
// if its output is masked.
func renderEvent(e transcript.Event, output bool) string {
	if e.Refused {
		return "Turned down by the user: " + text.Head(text.Line(e.Text), 300) + "\n"
	}
	if e.Kind != transcript.Command && e.Kind != transcript.Tool {
		return labels[e.Kind] + e.Text + "\n"
	}
	call := labels[e.Kind] + text.Head(text.Line(e.Text), 300)
	if e.Pending {
		call += " (no result)"
	} else if e.Kind == transcript.Command {
		call += fmt.Sprintf(" (exit %d)", e.Exit)
	}
	if output && e.Output != "" {
		call += "\n  " + strings.ReplaceAll(e.Output, "\n", "\n  ")
	}
	return call + "\n"
}

// render returns the conversation's lines.
func render(events []transcript.Event, output bool) []string {
	var b strings.Builder
	for _, e := range events {
		b.WriteString(renderEvent(e, output))
	}
	// A very long line is broken up, so that a part of it can be kept.
	var lines []string
	for line := range strings.Lines(b.String()) {
		if len(line) > 400 {
			lines = append(lines, text.Sentences(line)...)
		} else if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func (b *baselines) size(line string) int {
	if _, ok := b.sizes[line]; !ok {
		b.sizes[line] = len(tokens(line, len(line)))
	}
	return b.sizes[line]
}

// ends returns lines from the start within head tokens, and from the end within
// what is then left of budget. It skips a line that is larger than half of that.
func (b *baselines) ends(lines []string, head, budget int) []string {
	const gap = "\n[…]\n"
	left := budget - b.size(gap)
	i, j := 0, len(lines) // lines[:i] and lines[j:] are kept
	lines = slices.Clone(lines)
	take := func(k int, room int) bool {
		if b.size(lines[k]) > max(room, budget/2) {
			lines[k] = ""
		}
		if b.size(lines[k]) > room {
			return false
		}
		left -= b.size(lines[k])
		return true
	}
	for i < j && take(i, left-(budget-head)) {
		i++
	}
	for i < j && take(j-1, left) {
		j--
	}
	if i == j {
		return lines
	}
	return slices.Concat(lines[:i], []string{gap}, lines[j:])
}
