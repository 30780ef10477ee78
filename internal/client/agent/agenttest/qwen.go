package agenttest

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/client/where"
)

// Qwen starts a Qwen Code session in dir. Its nth record has the uuid "un".
func Qwen(t testing.TB, home, dir string) *Transcript {
	t.Helper()
	id := newID()
	path := filepath.Join(home, ".qwen", "projects", where.Slug(dir), "chats", id+".jsonl")
	s := &Transcript{ID: id, Path: path, t: t, dir: dir}
	message := func(kind string, part Object) Object {
		return Object{"type": kind, "message": Object{"parts": []Object{part}}}
	}
	s.dialect = &dialect{
		common: func() Object {
			uuid, parent := fmt.Sprint("u", s.n), fmt.Sprint("u", s.n-1)
			return Object{"uuid": uuid, "parentUuid": parent, "sessionId": id, "cwd": dir}
		},
		user: func(text string) *Transcript { return s.Record(message("user", Object{"text": text})) },
		say:  func(text string) *Transcript { return s.Record(message("assistant", Object{"text": text})) },
		call: func(id, tool string, input any) *Transcript {
			return s.Record(message("assistant", Object{"functionCall": Object{"id": id, "name": tool, "args": input}}))
		},
		result: func(id string, output any, failed bool, details any) *Transcript {
			response := Object{"output": output}
			if failed {
				response = Object{"error": output}
			}
			record := message("tool_result", Object{"functionResponse": Object{"id": id, "response": response}})
			record["toolCallResult"] = details
			return s.Record(record)
		},
		run: func(id, command string, exit int, output string) *Transcript {
			const form = "Command: %s\nOutput: %s\nError: (none)\nExit Code: %d\nSignal: (none)\nProcess Group PGID: 7"
			s.Call(id, "run_shell_command", Object{"command": command})
			return s.Result(id, fmt.Sprintf(form, command, output, exit), exit != 0, nil)
		},
		edit: s.editBy("edit", "file_path"),
		limit: func() *Transcript {
			event := Object{"event.name": "qwen-code.api_error", "prompt_id": id + "########0", "status_code": 429}
			payload := Object{"uiEvent": event}
			return s.Record(Object{"type": "system", "subtype": "ui_telemetry", "systemPayload": payload})
		},
	}
	return s
}
