// Package agenttest writes small transcripts in the clients' formats, for tests.
package agenttest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Object is a JSON object.
type Object = map[string]any

// A Transcript is a session's file. Each method appends to it and returns it.
type Transcript struct {
	ID, Path string
	// Now is the time of the next record. If zero, it is the clock's.
	Now time.Time

	t     testing.TB
	codex bool
	other *dialect // nil for Claude Code and Codex
	dir   string
	n     int
}

func newID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Claude starts a Claude Code session in dir, filed under home as the client would.
func Claude(t testing.TB, home, dir string) *Transcript {
	id := newID()
	folder := regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(dir, "-")
	return &Transcript{ID: id, Path: filepath.Join(home, ".claude", "projects", folder, id+".jsonl"), t: t, dir: dir}
}

// Codex starts a Codex session in dir, with meta added to its first record.
func Codex(t testing.TB, home, dir string, meta Object) *Transcript {
	return CodexAt(t, home, dir, time.Time{}, meta)
}

// CodexAt is [Codex] with [Transcript.Now] set from the first record on.
func CodexAt(t testing.TB, home, dir string, now time.Time, meta Object) *Transcript {
	id := newID()
	s := &Transcript{ID: id, Now: now, Path: filepath.Join(home, ".codex", "sessions", "2027", "01", "31", "rollout-2027-01-31T09-00-00-"+id+".jsonl"), t: t, codex: true, dir: dir}
	payload := Object{"id": id, "cwd": dir, "source": "cli"}
	maps.Copy(payload, meta)
	return s.Record(Object{"type": "session_meta", "payload": payload})
}

// Raw appends text as it is.
func (s *Transcript) Raw(text string) *Transcript {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(s.Path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	f, err := os.OpenFile(s.Path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = f.WriteString(text)
	}
	if err != nil || f.Close() != nil {
		s.t.Fatalf("writing %s: %v", s.Path, err)
	}
	return s
}

// Record appends a record, with the fields that every one has.
func (s *Transcript) Record(fields Object) *Transcript {
	s.t.Helper()
	at := s.Now
	if s.n++; at.IsZero() {
		at = time.Now()
	}
	record := Object{"timestamp": at.UTC().Format(time.RFC3339Nano)}
	if !s.codex && s.other == nil {
		maps.Copy(record, Object{"uuid": fmt.Sprint("u", s.n), "parentUuid": fmt.Sprint("u", s.n-1), "sessionId": s.ID, "cwd": s.dir})
	}
	maps.Copy(record, fields)
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		s.t.Fatal(err)
	}
	return s.Raw(line.String())
}

// Message appends a Claude Code message, with more fields in its record.
func (s *Transcript) Message(role string, content any, more Object) *Transcript {
	record := Object{"type": role, "message": Object{"role": role, "content": content}}
	maps.Copy(record, more)
	return s.Record(record)
}

// Typed appends an event of Copilot CLI or VS Code.
func (s *Transcript) Typed(event string, data Object) *Transcript {
	return s.Record(Object{"type": event, "id": fmt.Sprint("e", s.n+1), "data": data})
}

// Event appends a Codex event.
func (s *Transcript) Event(payload Object) *Transcript {
	return s.Record(Object{"type": "event_msg", "payload": payload})
}

// Item appends an item of a Codex model's history.
func (s *Transcript) Item(payload Object) *Transcript {
	return s.Record(Object{"type": "response_item", "payload": payload})
}

// User appends what the user typed.
func (s *Transcript) User(text string) *Transcript {
	if s.other != nil {
		return s.other.user(text)
	}
	if !s.codex {
		return s.Message("user", text, nil)
	}
	s.Item(Object{"type": "message", "role": "user", "content": []Object{{"type": "input_text", "text": text}}})
	return s.Event(Object{"type": "user_message", "message": text})
}

// Say appends what the agent said.
func (s *Transcript) Say(text string) *Transcript {
	if s.other != nil {
		return s.other.say(text)
	}
	if !s.codex {
		return s.Message("assistant", []Object{{"type": "text", "text": text}}, nil)
	}
	s.Event(Object{"type": "agent_message", "message": text})
	return s.Item(Object{"type": "message", "role": "assistant", "content": []Object{{"type": "output_text", "text": text}}})
}

// Call appends a tool call with the given id, and no result.
func (s *Transcript) Call(id, tool string, input any) *Transcript {
	switch text, custom := input.(string); {
	case s.other != nil:
		return s.other.call(id, tool, input)
	case !s.codex:
		return s.Message("assistant", []Object{{"type": "tool_use", "id": id, "name": tool, "input": input}}, nil)
	case custom:
		return s.Item(Object{"type": "custom_tool_call", "call_id": id, "name": tool, "input": text})
	}
	arguments, _ := json.Marshal(input)
	return s.Item(Object{"type": "function_call", "call_id": id, "name": tool, "arguments": string(arguments)})
}

// Result appends the result of a call. Codex has no failed, and only Claude Code has details.
func (s *Transcript) Result(id string, output any, failed bool, details any) *Transcript {
	if s.other != nil {
		return s.other.result(id, output, failed)
	}
	if s.codex {
		return s.Item(Object{"type": "function_call_output", "call_id": id, "output": output})
	}
	return s.Message("user", []Object{{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}}, Object{"toolUseResult": details})
}

// Run appends a command and its result.
func (s *Transcript) Run(command string, exit int, output string) *Transcript {
	id := fmt.Sprint("call", s.n)
	if s.other != nil {
		return s.other.run(id, command, exit, output)
	}
	if s.codex {
		return s.Call(id, "exec_command", Object{"cmd": command}).
			Result(id, fmt.Sprintf("Wall time: 0.1 seconds\nProcess exited with code %d\nOutput:\n%s", exit, output), false, nil)
	}
	if exit != 0 {
		output = fmt.Sprintf("Exit code %d\n%s", exit, output)
	}
	return s.Call(id, "Bash", Object{"command": command}).Result(id, output, exit != 0, nil)
}

// Edit appends a change to a file of the session's folder.
func (s *Transcript) Edit(path string) *Transcript {
	id := fmt.Sprint("call", s.n)
	if s.other != nil {
		return s.Call(id, s.other.editTool, Object{s.other.editPath: filepath.Join(s.dir, path)}).Result(id, "updated", false, nil)
	}
	if s.codex {
		return s.Call(id, "apply_patch", "*** Begin Patch\n*** Update File: "+path+"\n*** End Patch").Result(id, "Success. Updated the following files", false, nil)
	}
	return s.Call(id, "Edit", Object{"file_path": filepath.Join(s.dir, path)}).Result(id, "updated", false, nil)
}

// Replace appends an edit of a file of the session's folder that puts added in the
// place of removed. It is for Claude Code and Codex.
func (s *Transcript) Replace(path, removed, added string) *Transcript {
	s.t.Helper()
	if s.other != nil {
		s.t.Fatal("Replace writes only the formats of Claude Code and Codex")
	}
	id := fmt.Sprint("call", s.n)
	file := filepath.Join(s.dir, path)
	if !s.codex {
		s.Call(id, "Edit", Object{"file_path": file, "old_string": removed, "new_string": added})
		return s.Result(id, "updated", false, nil)
	}
	hunk := "@@\n" + prefixLines("-", removed) + prefixLines("+", added)
	s.Call(id, "apply_patch", "*** Begin Patch\n*** Update File: "+path+"\n"+hunk+"*** End Patch")
	changes := Object{file: Object{"type": "update", "unified_diff": hunk}}
	s.Event(Object{"type": "patch_apply_end", "call_id": id, "success": true, "changes": changes})
	return s.Result(id, "Success. Updated the following files", false, nil)
}

func prefixLines(prefix, text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		b.WriteString(prefix + strings.TrimSuffix(line, "\n") + "\n")
	}
	return b.String()
}

// Limit ends the turn at a usage limit.
func (s *Transcript) Limit() *Transcript {
	if s.other != nil {
		return s.other.fail("429 Too Many Requests")
	}
	if s.codex {
		s.Event(Object{"type": "error", "message": "You've hit your usage limit. Try again at 6:04 AM.", "codex_error_info": "usage_limit_exceeded"})
		return s.Event(Object{"type": "task_complete"})
	}
	return s.Record(Object{
		"type": "assistant", "isApiErrorMessage": true, "error": "rate_limit",
		"message": Object{"role": "assistant", "model": "<synthetic>", "content": []Object{{"type": "text", "text": "You've hit your limit · resets 5pm"}}},
	})
}
