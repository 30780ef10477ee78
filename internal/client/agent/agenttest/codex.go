package agenttest

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Codex starts a Codex session in dir, with meta added to its first record.
func Codex(t testing.TB, home, dir string, meta Object) *Transcript {
	return CodexAt(t, home, dir, time.Time{}, meta)
}

// CodexAt is [Codex] with [Transcript.Now] set from the first record on.
func CodexAt(t testing.TB, home, dir string, now time.Time, meta Object) *Transcript {
	id := newID()
	path := filepath.Join(home, ".codex", "sessions", "2027", "01", "31", "rollout-2027-01-31T09-00-00-"+id+".jsonl")
	s := &Transcript{ID: id, Now: now, Path: path, t: t, dir: dir}
	s.dialect = rollout(s)
	payload := Object{"id": id, "cwd": dir, "source": "cli"}
	maps.Copy(payload, meta)
	return s.Record(Object{"type": "session_meta", "payload": payload})
}

func rollout(s *Transcript) *dialect {
	const patched = "Success. Updated the following files"
	message := func(role, kind, text string) *Transcript {
		return s.Item(Object{"type": "message", "role": role, "content": []Object{{"type": kind, "text": text}}})
	}
	patch := func(id, path, hunk string) *Transcript {
		return s.Call(id, "apply_patch", "*** Begin Patch\n*** Update File: "+path+"\n"+hunk+"*** End Patch")
	}
	return &dialect{
		user: func(text string) *Transcript {
			return message("user", "input_text", text).Event(Object{"type": "user_message", "message": text})
		},
		say: func(text string) *Transcript {
			s.Event(Object{"type": "agent_message", "message": text})
			return message("assistant", "output_text", text)
		},
		call: func(id, tool string, input any) *Transcript {
			if text, custom := input.(string); custom {
				return s.Item(Object{"type": "custom_tool_call", "call_id": id, "name": tool, "input": text})
			}
			arguments, _ := json.Marshal(input)
			return s.Item(Object{"type": "function_call", "call_id": id, "name": tool, "arguments": string(arguments)})
		},
		result: func(id string, output any, _ bool, _ any) *Transcript {
			return s.Item(Object{"type": "function_call_output", "call_id": id, "output": output})
		},
		run: func(id, command string, exit int, output string) *Transcript {
			output = fmt.Sprintf("Wall time: 0.1 seconds\nProcess exited with code %d\nOutput:\n%s", exit, output)
			return s.Call(id, "exec_command", Object{"cmd": command}).Result(id, output, false, nil)
		},
		edit: func(id, path string) *Transcript { return patch(id, path, "").Result(id, patched, false, nil) },
		replace: func(id, path, removed, added string) *Transcript {
			hunk := "@@\n" + prefixLines("-", removed) + prefixLines("+", added)
			patch(id, path, hunk)
			changes := Object{filepath.Join(s.dir, path): Object{"type": "update", "unified_diff": hunk}}
			s.Event(Object{"type": "patch_apply_end", "call_id": id, "success": true, "changes": changes})
			return s.Result(id, patched, false, nil)
		},
		limit: func() *Transcript {
			const said = "You've hit your usage limit. Try again at 6:04 AM."
			s.Event(Object{"type": "error", "message": said, "codex_error_info": "usage_limit_exceeded"})
			return s.Event(Object{"type": "task_complete"})
		},
	}
}

func prefixLines(prefix, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}
