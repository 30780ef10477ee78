package claude

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// user reads a record in the user's role, most of which no user wrote.
func (r reader) user() {
	for _, b := range r.Message.Content {
		if b.Type == "tool_result" {
			r.result(b)
		}
	}
	said := r.Message.Content.text()
	switch reason, forced := strings.CutPrefix(said, "Stop hook feedback:"); {
	case said == "", r.IsSidechain:
	case forced:
		r.Prompted(reason)
		r.Mark(reason)
	case r.handBack(said):
		r.Prompted(said)
	case r.IsMeta:
	case r.IsCompactSummary, strings.HasPrefix(said, "This session is being continued from a previous conversation"):
		r.Compacted(summaryIn(said))
	case r.opensWithPlan(said):
		r.approvedPlan(said)
	case r.PromptSource == "system", r.Origin.Kind != "" && r.Origin.Kind != "human":
		r.Prompted(said)
		r.notifications(said)
	default:
		r.typed(said, false)
	}
}

// injected is the tags in which the client, or an editor around it, puts text
// of its own into the user's messages.
var injected = []string{
	"system-reminder", "system_instruction", "system-instruction",
	"task-notification", "bash-notification", "teammate-message", "user-prompt-submit-hook",
	"local-command-stdout", "local-command-stderr", "local-command-caveat",
	"ide_opened_file", "ide_selection", "ide_diagnostics",
	"bash-stdout", "bash-stderr", "command-message", "command-contents",
}

// builtIn is the slash commands that work the client and ask nothing of the agent.
var builtIn = []string{
	"add-dir", "agents", "clear", "compact", "config", "context", "copy", "cost", "doctor", "effort", "exit",
	"export", "extra-usage", "fast", "help", "hooks", "ide", "login", "logout", "mcp", "memory", "model",
	"output-style", "permissions", "plugin", "quit", "rate-limit-options", "release-notes", "remote-env",
	"rename", "resume", "rewind", "skills", "stats", "status", "statusline", "tasks", "terminal-setup",
	"theme", "todos", "upgrade", "usage", "vim",
}

// typed records the part of a message that a person gave.
func (r reader) typed(said string, midTurn bool) {
	r.notifications(said)
	if output, ok := text.Tagged(said, "bash-stdout"); ok {
		stderr, _ := text.Tagged(said, "bash-stderr")
		r.Update("bash-input", func(s *trail.Step) { s.Finish(trail.ExitUnknown, output+"\n"+stderr) })
	}
	if strings.HasPrefix(said, "<local-command-std") {
		r.answeredLocally(said)
	}
	if strings.HasPrefix(said, "<task-notification>") || r.handBack(said) {
		r.Prompted(said)
		return
	}
	said = text.WithoutTags(said, injected)
	turn := trail.Step{Kind: trail.Turn, Text: said, MidTurn: midTurn, ID: r.UUID}
	if r.Session.Role == trail.Delegated {
		turn.Source = trail.Parent
	}

	name, isCommand := text.Tagged(said, "command-name")
	objective, isGoal := objectiveIn(said)
	command, isShell := text.Tagged(said, "bash-input")
	switch {
	case said == "", strings.HasPrefix(said, "Caveat: The messages below were generated"):
		return
	case strings.HasPrefix(said, "[Request interrupted by user"):
		r.add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
		_, rest, _ := strings.Cut(said, "]")
		turn.Text = rest
	case isShell && strings.HasPrefix(said, "<"):
		r.add(trail.Step{
			Kind: trail.Command, Key: "bash-input", Text: command, Dir: r.Cwd,
			Source: trail.ByHand, Outcome: trail.Unknown,
		})
		return
	case isGoal && objective == "":
		return
	case isGoal:
		turn.Text, turn.Goal = objective, true
	case isCommand && strings.HasPrefix(said, "<"):
		args, _ := text.Tagged(said, "command-args")
		name = strings.TrimPrefix(name, "/")
		if slices.Contains(builtIn, name) {
			return
		}
		turn.Text = strings.TrimSpace("/" + name + " " + args)
		turn.Key = commandKey(r.LastSeq() + 1)
	}
	r.Retract(queueKey(said))
	if turn.Key == "" && !midTurn && r.ParentUUID != "" && !r.branch(&turn) {
		return
	}
	r.add(turn)
}

// branch notices a rewind, which shows as two prompts with one parent. Other
// records share parents all the time. It reports false for a repeated record.
func (r reader) branch(turn *trail.Step) bool {
	turn.Key = "after " + r.ParentUUID
	earlier, ok := r.Find(turn.Key)
	if ok && earlier.ID != r.UUID {
		r.add(trail.Step{Kind: trail.Rewind, Back: earlier.Seq})
	}
	return !ok || earlier.ID != r.UUID
}

// queue records a message typed while the agent worked. It stands in until the
// message is delivered, which never happens if the session ends first.
func (r reader) queue() {
	said := strings.TrimSpace(r.Content.text())
	switch {
	case r.Operation == "popAll": // the user took it back to edit
		r.Retract(queueKey(said))
	case r.Operation != "enqueue" || said == "":
	case r.handBack(said):
	case strings.HasPrefix(said, "<"):
		r.notifications(said)
	case !strings.HasPrefix(said, "/") && !strings.HasPrefix(said, "{") && !strings.Contains(said, "(baton:"):
		r.add(trail.Step{Kind: trail.Turn, Key: queueKey(said), Text: said, MidTurn: true})
	}
}

func queueKey(said string) string { return "queued " + trail.Fingerprint(said) }

// notifications reads the results of background commands and subagents.
func (r reader) notifications(said string) {
	for _, note := range strings.Split(said, "<task-notification>")[1:] {
		id, _ := text.Tagged(note, "task-id")
		status, _ := text.Tagged(note, "status")
		summary, _ := text.Tagged(note, "summary")
		report, _ := text.Tagged(note, "result")
		r.Update(backgroundKey(id), func(s *trail.Step) {
			if s.Kind == trail.Subagent {
				finishSubagent(s, unescape(report), status != "completed")
			} else {
				s.Finish(exitIn(summary), "")
			}
		})
	}
}

func commandKey(seq int) string { return fmt.Sprint("command ", seq) }

func backgroundKey(id string) string { return "background " + id }

// exitIn returns the number after the last "exit code" in a message.
func exitIn(message string) int {
	if i := strings.LastIndex(strings.ToLower(message), "exit code "); i >= 0 {
		digits := strings.TrimRight(message[i+len("exit code "):], ").")
		if exit, err := strconv.Atoi(digits); err == nil && exit >= 0 {
			return exit
		}
	}
	return trail.ExitUnknown
}

// summaryIn returns the summary in the message that follows a compaction, without the
// model's draft of it and without the client's orders to the agent.
func summaryIn(message string) string {
	const opening = "This session is being continued from a previous conversation"
	if strings.HasPrefix(message, opening) && strings.Contains(message, "\n") {
		_, message, _ = strings.Cut(message, "\n")
	}
	if _, summary, found := strings.Cut("\n"+message, "\nSummary:\n"); found {
		message = summary
	}
	for _, order := range []string{
		"If you need specific details from before compaction",
		"Please continue the conversation from where",
		"Continue the conversation from where",
	} {
		message, _, _ = strings.Cut(message, order)
	}
	return message
}
