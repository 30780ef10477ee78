package agenttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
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
		common: func() Object { return Object{"ordinal": s.firstOrdinal + s.n - 1} },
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
			changes := Object{join(s.dir, path): Object{"type": "update", "unified_diff": hunk}}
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

// CodexAfter starts a file that goes on from the first lines of base, or with 0 from nothing. If fork
// is set it is a new thread's, and if not it is that in which a thread goes on after a rewind.
func CodexAfter(t testing.TB, thread, base *Transcript, lines int, fork bool) *Transcript {
	t.Helper()
	data, err := os.ReadFile(base.Path)
	if err != nil {
		t.Fatal(err)
	}
	s := &Transcript{ID: thread.ID, t: t, dir: thread.dir}
	payload := Object{"cwd": s.dir, "source": "cli"}
	ids := s.ID + "_" + newID()
	if fork {
		s.ID = newID()
		ids = s.ID
		payload["forked_from_id"] = thread.ID
	}
	payload["id"] = s.ID
	if lines > 0 {
		s.firstOrdinal = base.firstOrdinal + lines
		name := strings.TrimSuffix(base.Path, ".jsonl")
		payload["history_base"] = Object{
			"thread_id":             name[len(name)-len(s.ID):],
			"end_ordinal_exclusive": s.firstOrdinal,
			"end_byte_offset":       len(bytes.Join(bytes.SplitAfter(data, []byte("\n"))[:lines], nil)),
		}
	}
	month := filepath.Dir(filepath.Dir(thread.Path))
	s.Path = filepath.Join(filepath.Dir(month), "02", "01", "rollout-2027-02-01T09-00-00-"+ids+".jsonl")
	s.dialect = rollout(s)
	return s.Record(Object{"type": "session_meta", "payload": payload})
}

// Lines returns how many records have been written.
func (s *Transcript) Lines() int { return s.n }
