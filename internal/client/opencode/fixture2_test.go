package opencode_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

const tables2 = `PRAGMA journal_mode = wal; PRAGMA synchronous = off;
CREATE TABLE IF NOT EXISTS session_v2 (id text PRIMARY KEY, parent_id text, fork_session_id text, directory text,
	title text, revert text, time_created integer, time_updated integer);
CREATE TABLE IF NOT EXISTS session_message (id text PRIMARY KEY, session_id text, type text, seq integer,
	time_created integer, time_updated integer, data text);
CREATE TABLE IF NOT EXISTS session_part (message_id text, ordinal integer, data text);
CREATE TABLE IF NOT EXISTS session_inbox (id text, session_id text, type text, payload text, enqueued_seq integer,
	time_created integer);`

// A session2 writes a session as version 2 does. Each method adds to it and returns it.
type session2 struct {
	t        *testing.T
	db       *sql.DB
	path, id string
	last     string // the id of the last message
	now      int64
	changed  func()
}

func newSession2(t *testing.T, path, id string) *session2 {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	s := &session2{t: t, db: db, path: path, id: id}
	const insert = `INSERT INTO session_v2 (id, directory, time_created, time_updated) VALUES (?1, ?2, ?3, ?3)`
	return s.exec(tables2).exec(insert, id, clienttest.Project, s.tick())
}

func start2(t *testing.T) *session2 {
	t.Helper()
	return newSession2(t, filepath.Join(t.TempDir(), "opencode.db"), "ses_1")
}

func (s *session2) tick() int64 {
	s.now = max(s.now+1, time.Now().UnixMilli())
	return s.now
}

func (s *session2) exec(query string, args ...any) *session2 {
	s.t.Helper()
	for i, arg := range args {
		if o, ok := arg.(object); ok {
			data, _ := json.Marshal(o)
			args[i] = string(data)
		}
	}
	if _, err := s.db.Exec(query, args...); err != nil {
		s.t.Fatal(err)
	}
	if s.changed != nil {
		s.changed()
	}
	return s
}

func (s *session2) add(kind string, data object) *session2 {
	s.last = fmt.Sprint("msg_", s.id, s.tick())
	data["time"] = object{"created": s.now}
	return s.exec(`INSERT INTO session_message VALUES (?1, ?2, ?3,
		(SELECT coalesce(max(seq) + 1, 0) FROM session_message WHERE session_id = ?2), ?4, ?4, ?5)`,
		s.last, s.id, kind, s.now, data)
}

// update merges a change into the last message.
func (s *session2) update(change object) *session2 {
	const query = `UPDATE session_message SET data = json_patch(data, ?), time_updated = ? WHERE id = ?`
	return s.exec(query, change, s.tick(), s.last)
}

func (s *session2) end(more object) *session2 {
	change := object{"time": object{"completed": s.tick()}}
	maps.Copy(change, more)
	return s.update(change)
}

func (s *session2) user(text string) *session2 { return s.add("user", object{"text": text}) }

func texts(text string) []object { return []object{{"type": "text", "text": text}} }

// say adds what the agent said, streamed.
func (s *session2) say(text string) *session2 {
	s.add("assistant", object{"content": texts(text[:len(text)/2])})
	return s.update(object{"content": texts(text), "time": object{"streamed": s.now}}).end(nil)
}

// tool takes a call through its states to the last, which is nil if the call never ends.
func (s *session2) tool(name string, input, last object) *session2 {
	with := func(state object) object {
		return object{"content": []object{{"type": "tool", "id": "call_0", "name": name, "state": state}}}
	}
	s.add("assistant", with(object{"status": "streaming", "input": "{"}))
	s.update(with(object{"status": "running", "input": input}))
	if last == nil {
		return s
	}
	state := object{"status": "completed", "input": input}
	maps.Copy(state, last)
	return s.update(with(state)).end(nil)
}

func (s *session2) run(command string, exit int) *session2 {
	return s.tool("shell", object{"command": command}, object{"metadata": object{"exit": exit}})
}

func errorOf(kind, message string) object {
	return object{"status": "error", "error": object{"type": kind, "message": message}}
}

func (s *session2) read() agent.Reading {
	s.t.Helper()
	r, err := agent.Read(s.t.Context(), &trail.Session{Client: "opencode", ID: s.id, Path: s.path}, nil, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	return r
}

func (s *session2) follow() *agent.Reading {
	r := s.read()
	s.changed = catchUp(s.t, &r)
	return &r
}

// export writes the session as `opencode session export` does, and returns the file's path.
func (s *session2) export() string {
	s.t.Helper()
	var doc []byte
	err := s.db.QueryRow(`SELECT json_pretty(json_object(
		'info', json_object('id', id, 'title', title, 'location', json_object('directory', directory),
			'fork', json_object('sessionID', fork_session_id), 'revert', json(revert)),
		'messages', json((SELECT json_group_array(json_set(data, '$.id', m.id, '$.type', type) ORDER BY seq)
			FROM session_message m WHERE session_id = session_v2.id)))) FROM session_v2 WHERE id = ?`, s.id).Scan(&doc)
	if err != nil {
		s.t.Fatal(err)
	}
	path := filepath.Join(s.t.TempDir(), "export.json")
	if err := os.WriteFile(path, doc, 0o600); err != nil {
		s.t.Fatal(err)
	}
	return path
}
