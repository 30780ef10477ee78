package agenttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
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
			input := Object{"file_path": join(dir, path), "old_string": removed, "new_string": added}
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

// ClaudeFork starts the session that Claude Code's /branch makes of another, with a copy of each of its records.
func ClaudeFork(t testing.TB, parent *Transcript) *Transcript {
	t.Helper()
	data, err := os.ReadFile(parent.Path)
	if err != nil {
		t.Fatal(err)
	}
	home := filepath.Dir(filepath.Dir(filepath.Dir(filepath.Dir(parent.Path))))
	s := Claude(t, home, parent.dir)
	s.Common = parent.Common
	for line := range bytes.Lines(data) {
		var record Object
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		record["sessionId"] = s.ID
		record["forkedFrom"] = Object{"sessionId": parent.ID, "messageUuid": record["uuid"]}
		s.Record(record)
	}
	return s
}
