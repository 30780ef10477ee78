package agenttest

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

// Droid starts a Droid session in dir, with more fields in its header.
func Droid(t testing.TB, home, dir string, more Object) *Transcript {
	t.Helper()
	id := newID()
	path := filepath.Join(home, ".factory", "sessions", strings.ReplaceAll(dir, "/", "-"), id+".jsonl")
	s := &Transcript{ID: id, Path: path, t: t, dir: dir}
	message := func(role string, block Object) *Transcript {
		return s.Message(role, []Object{block}, Object{"type": "message"})
	}
	s.dialect = &dialect{
		user: func(text string) *Transcript { return message("user", Object{"type": "text", "text": text}) },
		say:  func(text string) *Transcript { return message("assistant", Object{"type": "text", "text": text}) },
		call: func(id, tool string, input any) *Transcript {
			return message("assistant", Object{"type": "tool_use", "id": id, "name": tool, "input": input})
		},
		result: func(id string, output any, failed bool, _ any) *Transcript {
			block := Object{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
			return message("user", block)
		},
		run: func(id, command string, exit int, output string) *Transcript {
			if exit != 0 {
				output = fmt.Sprintf("Error: Command failed (exit code: %d)\n%s", exit, output)
			}
			output += fmt.Sprintf("\n\n[Process exited with code %d]", exit)
			return s.Call(id, "Execute", Object{"command": command}).Result(id, output, exit != 0, nil)
		},
		edit: s.editBy("Edit", "file_path"),
		limit: func() *Transcript {
			return s.Record(Object{"type": "agent_turn_outcome", "reason": "model_usage_exhausted"})
		},
	}
	header := Object{"type": "session_start", "id": id, "cwd": dir}
	maps.Copy(header, more)
	return s.Record(header)
}
