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

// A call is a tool's, as its updates have left it.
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
	t.add(trail.Step{Kind: trail.Reply, Text: string(t.said), Interim: interim})
	t.said = nil
}

func (t *Turn) update(u sdk.SessionUpdate) {
	switch {
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil:
		if t.said = append(t.said, u.AgentMessageChunk.Content.Text.Text...); len(t.said) > 1<<20 {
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

func set[T any](field *T, p sdk.Patch[T]) {
	if v, ok := p.Value(); ok {
		*field = v
	}
}

// record brings the step of a call up to date, if it runs a command or changes files.
func (t *Turn) record(c *call) {
	s, output := t.stepOf(c)
	ended := c.Status == sdk.ToolCallStatusCompleted || c.Status == sdk.ToolCallStatusFailed
	switch {
	case c.rejected:
		s.Outcome = trail.Rejected
	case ended && s.Kind == trail.Command:
		s.Finish(exitOf(c), output)
	case ended:
		s.Outcome = map[bool]trail.Outcome{true: trail.OK, false: trail.Failed}[c.Status == sdk.ToolCallStatusCompleted]
	}
	if ended {
		delete(t.calls, c.ToolCallId)
	}
	if s.Kind != "" && !t.rec.Amend(s.Key, func(old *trail.Step) { s.Seq, s.At = old.Seq, old.At; *old = s }) {
		t.add(s)
	}
}

func (t *Turn) stepOf(c *call) (s trail.Step, output string) {
	s = trail.Step{Key: "call " + string(c.ToolCallId), Dir: t.Dir}
	var paths []string
	for _, content := range c.Content {
		switch {
		case content.Diff != nil:
			paths = append(paths, content.Diff.Path)
		case content.Content != nil && content.Content.Content.Text != nil:
			output += content.Content.Content.Text.Text + "\n"
		}
	}
	switch c.Kind {
	case sdk.ToolKindExecute:
		var in struct {
			Command jsontext.Value `json:"command"`
		}
		var argv []string
		jsonl.Decode(c.RawInput, &in)
		jsonl.Decode(in.Command, &s.Text)
		jsonl.Decode(in.Command, &argv)
		script, _ := shell.Inner(argv)
		s.Kind, s.Text = trail.Command, cmp.Or(s.Text, script, shell.Line(argv...), strings.Trim(c.Title, "`"))
		s.Files = shell.Parse(s.Text, s.Dir).Changes()
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		for _, at := range c.Locations {
			paths = append(paths, at.Path)
		}
		for _, path := range slices.Compact(paths) {
			s.Kind, s.Files = trail.Edit, append(s.Files, shell.Change{Path: shell.Join(t.Dir, path), Removed: c.Kind == sdk.ToolKindDelete})
		}
	}
	return s, output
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
	return map[bool]int{true: 1, false: trail.ExitUnknown}[c.Status == sdk.ToolCallStatusFailed]
}
