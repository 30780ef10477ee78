package qwen

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/client/gemini"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// hookTag is around what a hook adds to a prompt.
const hookTag = "qwen:user-prompt-submit-context"

// commandKey is that of a slash command's turn, until the prompt that the client makes of it is read.
const commandKey = "command"

// turnKey names a turn by the record before it, which is the one that a rewind goes back to.
func (r reader) turnKey() string { return "after " + r.ParentUUID }

// user reads a record in the user's role.
func (r reader) user() {
	said := gemini.TextOf(r.Message.Parts)
	midTurn := r.Subtype == "mid_turn_user_message"
	if r.Subtype == "notification" {
		r.notification(said)
	}
	if r.Subtype != "" && !midTurn || r.Provenance != "" && r.Provenance != "real_user" {
		r.Prompted(said)
		return
	}
	injected, _ := text.Tagged(said, hookTag)
	r.Mark(gemini.Unescape(injected))
	if r.Update(commandKey, func(s *trail.Step) { s.Key = r.turnKey() }) {
		return
	}
	typed := text.WithoutTags(gemini.WithoutReferenced(said), []string{hookTag, "system-reminder"})
	turn := trail.Step{Key: r.turnKey(), Text: typed, MidTurn: midTurn}
	// The text that is shown has a placeholder for a long paste, so it only stands in for one that was expanded.
	if shown := r.Payload.DisplayText; shown != "" && (midTurn || shown[0] == '/') {
		turn.Text = shown
	}
	turn.Attach(gemini.Attachments(r.Message.Parts)...)
	r.Told(turn)
}

// slashCommand records a command that asks something of the agent, in the place of its template.
func (r reader) slashCommand() {
	if p := r.Payload; p.Phase == "invocation" && p.SentToModel {
		r.Told(trail.Step{Key: commandKey, Text: p.RawCommand})
	}
}

// notification reads the end of a command or a subagent that ran in the background.
func (r reader) notification(said string) {
	field := func(tag string) string {
		value, _ := text.Tagged(said, tag)
		return gemini.Unescape(value)
	}
	r.Update(taskKey(field("task-id")), func(s *trail.Step) {
		exit, err := strconv.Atoi(field("exit-code"))
		switch {
		case s.Kind == trail.Command && err == nil:
			s.Finish(max(exit, trail.ExitUnknown), outputTail(said))
		case s.Kind == trail.Command:
			s.Finish(trail.ExitUnknown, outputTail(said))
		case field("status") == "completed":
			s.Conclude(trail.OK, field("result"))
		default:
			s.Conclude(trail.Failed, cmp.Or(field("result"), field("summary")))
		}
	})
}

func outputTail(notification string) string {
	_, rest, _ := strings.Cut(notification, "<output-tail")
	_, rest, _ = strings.Cut(rest, ">")
	output, _, _ := strings.Cut(rest, "</output-tail>")
	return gemini.Unescape(output)
}
