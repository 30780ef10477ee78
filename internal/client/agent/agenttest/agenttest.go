// Package agenttest writes small transcripts in the clients' formats, for tests.
package agenttest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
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
	// Common holds more fields for every record from now on.
	Common Object

	t       testing.TB
	dialect *dialect
	dir     string
	n       int // the number of records so far

	firstOrdinal int // of a Codex rollout
}

func newID() string {
	var b [16]byte
	_, _ = rand.Read(b[:])
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// Raw appends text as it is.
func (s *Transcript) Raw(text string) *Transcript {
	s.t.Helper()
	if err := os.MkdirAll(filepath.Dir(s.Path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	f, err := os.OpenFile(s.Path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		s.t.Fatal(err)
	}
	_, writeErr := f.WriteString(text)
	if err := errors.Join(writeErr, f.Close()); err != nil {
		s.t.Fatalf("writing %s: %v", s.Path, err)
	}
	return s
}

// Record appends a record, with the fields that every one has.
func (s *Transcript) Record(fields Object) *Transcript {
	s.t.Helper()
	s.n++
	at := s.Now
	if at.IsZero() {
		at = time.Now()
	}
	record := Object{"timestamp": at.UTC().Format(time.RFC3339Nano)}
	if s.dialect != nil && s.dialect.common != nil {
		maps.Copy(record, s.dialect.common())
	}
	maps.Copy(record, s.Common)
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
func (s *Transcript) User(text string) *Transcript { return s.dialect.user(text) }

// Say appends what the agent said.
func (s *Transcript) Say(text string) *Transcript { return s.dialect.say(text) }

// Call appends a tool call with the given id, and no result.
func (s *Transcript) Call(id, tool string, input any) *Transcript {
	return s.dialect.call(id, tool, input)
}

// Result appends the result of a call. Codex has no failed, and only Claude Code has details.
func (s *Transcript) Result(id string, output any, failed bool, details any) *Transcript {
	return s.dialect.result(id, output, failed, details)
}

func (s *Transcript) newCallID() string { return fmt.Sprint("call", s.n) }

// Run appends a command and its result.
func (s *Transcript) Run(command string, exit int, output string) *Transcript {
	return s.dialect.run(s.newCallID(), command, exit, output)
}

// Edit appends a change to a file of the session's folder.
func (s *Transcript) Edit(path string) *Transcript { return s.dialect.edit(s.newCallID(), path) }

// Replace appends an edit of a file of the session's folder that puts added in the
// place of removed. It is for Claude Code and Codex.
func (s *Transcript) Replace(path, removed, added string) *Transcript {
	s.t.Helper()
	if s.dialect.replace == nil {
		s.t.Fatal("Replace writes only the formats of Claude Code and Codex")
	}
	return s.dialect.replace(s.newCallID(), path, removed, added)
}

// Limit ends the turn at a usage limit.
func (s *Transcript) Limit() *Transcript { return s.dialect.limit() }

// A dialect is how a client that appends to a file writes the common things.
type dialect struct {
	common    func() Object // the fields of every record, if there are any
	user, say func(text string) *Transcript
	call      func(id, tool string, input any) *Transcript
	result    func(id string, output any, failed bool, details any) *Transcript
	run       func(id, command string, exit int, output string) *Transcript
	edit      func(id, path string) *Transcript
	replace   func(id, path, removed, added string) *Transcript
	limit     func() *Transcript
}

// tooManyRequests is how most clients report a limit.
const tooManyRequests = "429 Too Many Requests"

// editBy returns a dialect's edit for a tool that takes the file's path in one argument.
func (s *Transcript) editBy(tool, argument string) func(id, path string) *Transcript {
	return func(id, path string) *Transcript {
		s.Call(id, tool, Object{argument: join(s.dir, path)})
		return s.Result(id, "updated", false, nil)
	}
}

func writeFile(t testing.TB, path, content string) {
	t.Helper()
	(&Transcript{Path: path, t: t}).Raw(content)
}

// join returns a path in dir. A made-up Unix folder keeps its slashes on Windows too.
func join(dir, path string) string {
	if strings.HasPrefix(dir, "/") {
		return filepath.ToSlash(filepath.Join(dir, path))
	}
	return filepath.Join(dir, path)
}
