package agenttest

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

// Kimi starts a Kimi Code session in dir.
func Kimi(t testing.TB, home, dir string) *Transcript {
	t.Helper()
	id := "session_" + newID()
	folder := filepath.Join(home, ".kimi-code", "sessions", "wd_shop_0a1b2c3d4e5f", id)
	writeFile(t, filepath.Join(folder, "state.json"), fmt.Sprintf(`{"cwd":%q}`, dir))
	return kimiLog(&Transcript{ID: id, Path: filepath.Join(folder, "agents", "main", "wire.jsonl"), t: t, dir: dir})
}

// KimiAgent starts the log of a subagent of a Kimi Code session.
func KimiAgent(main *Transcript, name string) *Transcript {
	path := filepath.Join(main.Path, "..", "..", name, "wire.jsonl")
	return kimiLog(&Transcript{Path: path, t: main.t, dir: main.dir})
}

func kimiLog(s *Transcript) *Transcript {
	loop := func(event Object) *Transcript {
		return s.Record(Object{"type": "context.append_loop_event", "event": event})
	}
	s.dialect = &dialect{
		common: func() Object { return Object{"time": time.Now().UnixMilli()} },
		user: func(text string) *Transcript {
			message := Object{"role": "user", "content": text, "origin": Object{"kind": "user"}}
			return s.Record(Object{"type": "context.append_message", "message": message})
		},
		say: func(text string) *Transcript {
			return loop(Object{"type": "content.part", "part": Object{"type": "text", "text": text}})
		},
		call: func(id, tool string, input any) *Transcript {
			return loop(Object{"type": "tool.call", "toolCallId": id, "name": tool, "args": input})
		},
		result: func(id string, output any, failed bool, _ any) *Transcript {
			result := Object{"output": output, "isError": failed}
			return loop(Object{"type": "tool.result", "toolCallId": id, "result": result})
		},
		run: func(id, command string, exit int, output string) *Transcript {
			if exit != 0 {
				output += fmt.Sprintf("\nCommand failed with exit code: %d.", exit)
			}
			return s.Call(id, "Bash", Object{"command": command}).Result(id, output, exit != 0, nil)
		},
		edit: s.editBy("Edit", "path"),
		limit: func() *Transcript {
			cause := Object{"code": "provider.rate_limit"}
			return s.Record(Object{"type": "turn.ended", "reason": "failed", "error": cause})
		},
	}
	return s.Record(Object{"type": "metadata", "protocol_version": "1.5", "created_at": time.Now().UnixMilli()})
}
