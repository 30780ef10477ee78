package claude

import (
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// user reads a record in the user's role, most of which no user wrote.
func (r reader) user() {
	hasResult := false
	for _, b := range r.Message.Content {
		if b.Type == "tool_result" {
			hasResult = true
			r.result(b)
		}
	}
	said := r.Message.Content.text()
	switch reason, forced := strings.CutPrefix(said, "Stop hook feedback:"); {
	case r.IsSidechain, hasResult && said == "":
	case hasResult:
		r.besideResult(said)
	case forced:
		r.Prompted(reason)
		r.Mark(reason)
	case r.IsCompactSummary, strings.HasPrefix(said, "This session is being continued from a previous conversation"):
		r.Compacted(summaryIn(said))
	case r.opensWithPlan(said):
		r.approvedPlan(said)
	case r.byAPerson(r.marks, said), strings.HasPrefix(said, interruption):
		r.delivered(said)
		r.typed(r.Message.Content, false)
	default:
		r.delivered(said)
		r.pictureSources(said)
		r.foreign(said)
	}
}

// foreign reads a message that no person gave. It can bring news of work, but is no request.
func (r reader) foreign(said string) {
	isReport := r.handBack(said)
	isAside := r.IsMeta && r.Origin == nil && r.PromptSource == "" // such as the text of a skill
	if isAside && !isReport {
		return
	}
	r.Prompted(said)
	r.notifications(said)
}

// injected is the tags in which the client, or an editor around it, puts text
// of its own into the user's messages.
var injected = []string{
	"system-reminder", "system_instruction", "system-instruction",
	"task-notification", "bash-notification", "teammate-message", "user-prompt-submit-hook",
	"local-command-stdout", "local-command-stderr", "local-command-caveat",
	"ide_opened_file", "ide_selection", "ide_diagnostics",
	"bash-stdout", "bash-stderr", "command-message", "command-contents", "bash-exit-code",
	"launch-selected-element", "mobile-simulator-selected-element", "new-diagnostics", "system-note",
}

// builtIn is the slash commands that work the client and ask nothing of the agent.
var builtIn = []string{
	"add-dir", "agents", "clear", "compact", "config", "context", "copy", "cost", "doctor", "effort", "exit",
	"export", "extra-usage", "fast", "help", "hooks", "ide", "login", "logout", "mcp", "memory", "model",
	"output-style", "permissions", "plugin", "quit", "rate-limit-options", "release-notes", "remote-env",
	"rename", "resume", "rewind", "skills", "stats", "status", "statusline", "tasks", "terminal-setup",
	"theme", "todos", "upgrade", "usage", "vim",
}

// interruption starts the message with which the client says that the user stopped the agent.
const interruption = "[Request interrupted by user"

// noteCommand is the Seq of the last turn that was a slash command.
const noteCommand = "command"

// typed records the part of a message that a person gave.
func (r reader) typed(message content, midTurn bool) {
	said := message.text()
	r.notifications(said)
	if output, ok := text.Tagged(said, "bash-stdout"); ok {
		stderr, _ := text.Tagged(said, "bash-stderr")
		r.Update("bash-input", func(s *trail.Step) { s.Finish(trail.ExitUnknown, output+"\n"+stderr) })
	}
	if strings.HasPrefix(said, "<local-command-std") {
		r.answeredLocally(said)
	}
	said = text.WithoutTags(said, injected)
	turn := trail.Step{Kind: trail.Turn, Text: withoutPasteTags(said), MidTurn: midTurn, ID: r.UUID}
	attach(&turn, message)
	if turn.Text == "" || !midTurn && r.isRepeated() {
		return
	}
	if !midTurn && asTyped(said) != "/clear" { // which in early versions began a new tree in the same file
		r.branch()
		turn.Key = turnKey(r.ParentUUID.id)
	}
	if r.asks(&turn, said) {
		r.tell(turn)
	}
}

// asks reads the forms that the client gives to what was typed, and reports
// whether that asks anything of the agent.
func (r reader) asks(turn *trail.Step, said string) bool {
	objective, isGoal := objectiveIn(said)
	switch {
	case strings.HasPrefix(said, interruption):
		r.add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
		_, turn.Text, _ = strings.Cut(said, "]")
	case isGoal:
		turn.Text, turn.Goal = objective, true
	case !strings.HasPrefix(said, "<"):
	case strings.Contains(said, "<bash-input>"):
		command, _ := text.Tagged(said, "bash-input")
		r.add(trail.Step{
			Kind: trail.Command, Key: "bash-input", Text: command, Dir: r.Cwd,
			Source: trail.ByHand, Outcome: trail.Unknown,
		})
		return false
	case strings.Contains(said, "<command-name>"):
		turn.Text = asTyped(said)
		r.Note(noteCommand, strconv.Itoa(r.LastSeq()+1))
		name, _, _ := strings.Cut(turn.Text[1:], " ")
		return !slices.Contains(builtIn, name)
	case strings.HasPrefix(said, "<user-memory-input>"):
		turn.Text, _ = text.Tagged(said, "user-memory-input")
	}
	return true
}

// asTyped returns a slash command as it was before the client put it in tags, and any other message as it is.
func asTyped(said string) string {
	name, isCommand := text.Tagged(said, "command-name")
	if !isCommand || !strings.HasPrefix(said, "<") {
		return said
	}
	args, _ := text.Tagged(said, "command-args")
	return strings.TrimSpace("/" + strings.TrimPrefix(name, "/") + " " + args)
}

// tell adds a turn, unless it is in a subagent's part of the transcript.
func (r reader) tell(turn trail.Step) {
	turn.Sub = r.IsSidechain
	r.Told(turn)
}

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
