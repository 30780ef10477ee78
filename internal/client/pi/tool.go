package pi

import (
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A replacement is one edit of a file's text.
type replacement struct {
	Old string `json:"oldText"`
	New string `json:"newText"`
}

func (r reader) call(b block) {
	var args struct {
		replacement
		Edits   []replacement `json:"edits"`
		Command string        `json:"command"`
		Content string        `json:"content"`
		Path    string        `json:"path"`
	}
	jsonl.Decode(b.Arguments, &args)
	s := trail.Step{Key: b.ID, Dir: r.Session.Dir}
	switch b.Name {
	case "bash", "powershell":
		s.Kind, s.Text = trail.Command, args.Command
	case "edit", "write":
		s.Kind, s.Files = trail.Edit, []shell.Change{{Path: shell.Join(s.Dir, strings.TrimPrefix(args.Path, "@"))}}
		for _, edit := range append(args.Edits, args.replacement) {
			s.Files[0].Replace(edit.Old, edit.New)
		}
		s.Files[0].Write(args.Content)
	default: // pi has no MCP of its own; other tools come from extensions
		call, outward := trail.ToolCall("extension", b.Name, jsonl.Compact(b.Arguments))
		if !outward {
			return
		}
		s.Kind, s.Text = call.Kind, call.Text
	}
	r.Add(s)
}

// finish reads a result. Only the last line of a failed command's says how it ended.
func finish(s *trail.Step, output string, failed bool) {
	output = strings.TrimSpace(output)
	start := strings.LastIndexByte(output, '\n') + 1
	code, exited := strings.CutPrefix(output[start:], "Command exited with code ")
	switch exit, err := strconv.Atoi(code); {
	case failed && strings.HasPrefix(output, "Skipped due to"):
		s.Outcome = trail.Rejected // a message from the user came first
	case s.Kind != trail.Command && failed:
		s.Conclude(trail.Failed, output)
	case s.Kind != trail.Command:
		s.Conclude(trail.OK, output)
	case exited && err == nil:
		s.Finish(max(exit, trail.ExitUnknown), output[:start])
	case !failed:
		s.Finish(0, strings.TrimPrefix(output, "(no output)"))
	case strings.HasPrefix(output[start:], "Command timed out"):
		s.Finish(124, output) // as timeout(1) reports it
	default:
		s.Finish(trail.ExitUnknown, output)
	}
}
