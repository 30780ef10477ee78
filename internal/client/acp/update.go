package acp

import (
	"cmp"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// maxReply is the length at which the agent's words are recorded without waiting for their end.
const maxReply = 1 << 20

// A call is a tool call, with all its updates so far applied.
type call struct {
	sdk.SessionUpdateToolCall
	rejected bool
}

func (t *Turn) add(s trail.Step) {
	t.rec.Clock(time.Now().Format(time.RFC3339Nano))
	t.rec.Add(s)
}

// flush records the words so far as one reply.
func (t *Turn) flush(interim bool) {
	t.add(trail.Step{Kind: trail.Reply, Text: string(t.reply), Interim: interim})
	t.reply = nil
}

func (t *Turn) update(u sdk.SessionUpdate) {
	switch {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		t.reply = append(t.reply, u.AgentMessageChunk.Content.Text.Text...)
		if len(t.reply) > maxReply {
			t.flush(true)
		}
	case u.ToolCall != nil:
		t.flush(true)
		c := &call{SessionUpdateToolCall: *u.ToolCall}
		t.calls[c.ToolCallId] = c
		t.record(c)
	case u.ToolCallUpdate != nil:
		t.record(t.patch(u.ToolCallUpdate.ToolCallId, *u.ToolCallUpdate))
	case u.Plan != nil:
		s := trail.Step{Kind: trail.Todos, Outcome: trail.OK}
		for _, e := range u.Plan.Entries {
			s.Todos = append(s.Todos, trail.Todo{Text: e.Content, Status: string(e.Status)})
		}
		t.add(s)
	case u.UsageUpdate != nil:
		t.rec.Request(int(u.UsageUpdate.Used), int(u.UsageUpdate.Size))
	}
}

// patch applies an update to a call, which it starts if the agent never announced it.
func (t *Turn) patch(id sdk.ToolCallId, u sdk.SessionToolCallUpdate) *call {
	c := t.calls[id]
	if c == nil {
		t.flush(true)
		c = &call{SessionUpdateToolCall: sdk.SessionUpdateToolCall{ToolCallId: id}}
		t.calls[id] = c
	}
	set(&c.Kind, u.Kind)
	set(&c.Title, u.Title)
	set(&c.Status, u.Status)
	set(&c.Content, u.Content)
	set(&c.Locations, u.Locations)
	set(&c.RawInput, u.RawInput)
	set(&c.RawOutput, u.RawOutput)
	return c
}

// set changes a field if the update has a value for it.
func set[T any](field *T, p sdk.Patch[T]) {
	if v, ok := p.Value(); ok {
		*field = v
	}
}

// record brings the step of a call up to date, if it runs a command or changes files.
func (t *Turn) record(c *call) {
	s := t.stepOf(c)
	ended := c.Status == sdk.ToolCallStatusCompleted || c.Status == sdk.ToolCallStatusFailed
	switch {
	case c.rejected:
		s.Outcome = trail.Rejected
	case ended && s.Kind == trail.Command:
		s.Finish(exitOf(c), outputOf(c))
	case c.Status == sdk.ToolCallStatusCompleted:
		s.Outcome = trail.OK
	case c.Status == sdk.ToolCallStatusFailed:
		s.Outcome = trail.Failed
	}
	if ended {
		delete(t.calls, c.ToolCallId)
	}
	if s.Kind == "" {
		return
	}
	replaced := t.rec.Update(s.Key, func(old *trail.Step) {
		s.Seq = old.Seq
		s.At = old.At
		*old = s
	})
	if !replaced {
		t.add(s)
	}
}

// stepOf returns a call as a step without an outcome. It has no kind unless it runs a command or changes files.
func (t *Turn) stepOf(c *call) trail.Step {
	s := trail.Step{Key: "call " + string(c.ToolCallId), Dir: t.Dir}
	switch c.Kind {
	case sdk.ToolKindExecute:
		s.Kind = trail.Command
		s.Text = commandOf(c)
		s.Files = shell.Parse(s.Text, s.Dir).Changes()
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		removed := c.Kind == sdk.ToolKindDelete
		for _, path := range pathsOf(c) {
			s.Kind = trail.Edit
			s.Files = append(s.Files, shell.Change{Path: shell.Join(t.Dir, path), Removed: removed})
		}
	}
	return s
}

// commandOf returns the command line of a call. Agents give it as a string, as an argv, or only as the title.
func commandOf(c *call) string {
	var in struct {
		Command jsontext.Value `json:"command"`
	}
	var line string
	var argv []string
	jsonl.Decode(c.RawInput, &in)
	jsonl.Decode(in.Command, &line)
	jsonl.Decode(in.Command, &argv)
	script, _ := shell.Inner(argv)
	return cmp.Or(line, script, shell.Line(argv...), strings.Trim(c.Title, "`"))
}

// pathsOf returns the files that a call names, in its diffs and as its locations.
func pathsOf(c *call) []string {
	var paths []string
	for _, content := range c.Content {
		if content.Diff != nil {
			paths = append(paths, content.Diff.Path)
		}
	}
	for _, location := range c.Locations {
		paths = append(paths, location.Path)
	}
	return slices.Compact(paths)
}

// outputOf returns the text that a call has reported.
func outputOf(c *call) string {
	var output strings.Builder
	for _, content := range c.Content {
		if content.Content != nil && content.Content.Content.Text != nil {
			output.WriteString(content.Content.Content.Text.Text + "\n")
		}
	}
	return output.String()
}

// exitOf finds a command's status where agents put it. The protocol has no place for
// one, and some agents call a command completed whatever its status.
func exitOf(c *call) int {
	var out struct {
		Snake    *int `json:"exit_code"`
		Camel    *int `json:"exitCode"`
		Metadata struct {
			Exit *int `json:"exit"`
		} `json:"metadata"`
	}
	jsonl.Decode(c.RawOutput, &out)
	if exit := cmp.Or(out.Snake, out.Camel, out.Metadata.Exit); exit != nil {
		return max(*exit, trail.ExitUnknown)
	}
	if c.Status == sdk.ToolCallStatusFailed {
		return 1
	}
	return trail.ExitUnknown
}
