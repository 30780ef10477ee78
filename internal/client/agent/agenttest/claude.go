package agenttest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"
)

// Claude starts a Claude Code session in dir, filed under home as the client would.
func Claude(t testing.TB, home, dir string) *Transcript {
	id := newID()
	folder := regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(dir, "-")
	s := &Transcript{ID: id, Path: filepath.Join(home, ".claude", "projects", folder, id+".jsonl"), t: t, dir: dir}
	s.dialect = &dialect{
		common: func() Object {
			uuid, parent := fmt.Sprint("u", s.n), fmt.Sprint("u", s.n-1)
			return Object{"uuid": uuid, "parentUuid": parent, "sessionId": s.ID, "cwd": dir}
		},
		user: func(text string) *Transcript { return s.Message("user", text, nil) },
		say: func(text string) *Transcript {
			return s.Message("assistant", []Object{{"type": "text", "text": text}}, nil)
		},
		call: func(id, tool string, input any) *Transcript {
			return s.Message("assistant", []Object{{"type": "tool_use", "id": id, "name": tool, "input": input}}, nil)
		},
		result: func(id string, output any, failed bool, details any) *Transcript {
			block := Object{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
			return s.Message("user", []Object{block}, Object{"toolUseResult": details})
		},
		run: func(id, command string, exit int, output string) *Transcript {
			if exit != 0 {
				output = fmt.Sprintf("Exit code %d\n%s", exit, output)
			}
			return s.Call(id, "Bash", Object{"command": command}).Result(id, output, exit != 0, nil)
		},
		edit: s.editBy("Edit", "file_path"),
		replace: func(id, path, removed, added string) *Transcript {
			input := Object{"file_path": filepath.Join(dir, path), "old_string": removed, "new_string": added}
			return s.Call(id, "Edit", input).Result(id, "updated", false, nil)
		},
		limit: func() *Transcript {
			content := []Object{{"type": "text", "text": "You've hit your limit · resets 5pm"}}
			return s.Record(Object{
				"type": "assistant", "isApiErrorMessage": true, "error": "rate_limit",
				"message": Object{"role": "assistant", "model": "<synthetic>", "content": content},
			})
		},
	}
	return s
}
