package agenttest

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	_ "modernc.org/sqlite" // the driver
)

// A Stored session is one in opencode's database, which stays open for writing
// until the test ends. Each method adds to it and returns it.
type Stored struct {
	ID, Path string
	// LastMessage and LastPart are the ids of the rows that were last added.
	LastMessage, LastPart string
	// Changed, if set, is called after each write.
	Changed func()

	t   testing.TB
	db  *sql.DB
	dir string
	now int64
}

const opencodeSchema = `PRAGMA journal_mode = wal; PRAGMA synchronous = off;
CREATE TABLE IF NOT EXISTS session (id text PRIMARY KEY, parent_id text, directory text, permission text, revert text,
	time_updated integer, title text NOT NULL, time_created integer);
CREATE TABLE IF NOT EXISTS message (id text PRIMARY KEY, session_id text, time_created integer,
	time_updated integer, data text);
CREATE TABLE IF NOT EXISTS part (id text PRIMARY KEY, message_id text, time_updated integer, data text);`

// Opencode starts a session in dir, as a subagent of the one with the id parent if that is given.
func Opencode(t testing.TB, home, dir, parent string) *Stored {
	t.Helper()
	path := filepath.Join(home, ".local", "share", "opencode", "opencode.db")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	s := &Stored{ID: "ses_" + newID()[:8], Path: path, t: t, db: db, dir: dir}
	t.Cleanup(s.Close)
	s.Exec(opencodeSchema)
	return s.Exec(`INSERT INTO session VALUES (?, nullif(?, ''), ?, NULL, NULL, ?4, ?5, ?4)`,
		s.ID, parent, dir, s.tick(), "New session - 2027-01-31T09:00:00.000Z")
}

// Close lets go of the database, as the client does when it ends.
func (s *Stored) Close() { _ = s.db.Close() }

func (s *Stored) tick() int64 {
	s.now = max(s.now+1, time.Now().UnixMilli())
	return s.now
}

// Exec runs a statement. An [Object] among args is given as JSON.
func (s *Stored) Exec(query string, args ...any) *Stored {
	s.t.Helper()
	for i, arg := range args {
		if o, ok := arg.(Object); ok {
			data, _ := json.Marshal(o)
			args[i] = string(data)
		}
	}
	if _, err := s.db.Exec(query, args...); err != nil {
		s.t.Fatal(err)
	}
	if s.Changed != nil {
		s.Changed()
	}
	return s
}

// Message adds a message that has no parts yet, with more in its info.
func (s *Stored) Message(role string, more Object) *Stored {
	now := s.tick()
	info := Object{"role": role, "time": Object{"created": now}}
	maps.Copy(info, more)
	s.LastMessage = fmt.Sprint("msg_", now, s.ID)
	return s.Exec(`INSERT INTO message VALUES (?, ?, ?, ?, ?)`, s.LastMessage, s.ID, now, now, info)
}

// Part adds a part to the last message.
func (s *Stored) Part(part Object) *Stored {
	s.LastPart = fmt.Sprint("prt_", s.tick(), s.ID)
	return s.Exec(`INSERT INTO part VALUES (?, ?, ?, ?)`, s.LastPart, s.LastMessage, s.now, part)
}

// Update merges a change into the last part.
func (s *Stored) Update(change Object) *Stored {
	const query = `UPDATE part SET data = json_patch(data, ?), time_updated = ? WHERE id = ?`
	return s.Exec(query, change, s.tick(), s.LastPart)
}

// End completes the last message, with more in its info.
func (s *Stored) End(more Object) *Stored {
	change := Object{"time": Object{"completed": s.tick()}}
	maps.Copy(change, more)
	const query = `UPDATE message SET data = json_patch(data, ?), time_updated = ? WHERE id = ?`
	return s.Exec(query, change, s.now, s.LastMessage)
}

// User adds what the user typed.
func (s *Stored) User(text string) *Stored {
	return s.Message("user", nil).Part(Object{"type": "text", "text": text})
}

// Say adds what the agent said, streamed.
func (s *Stored) Say(text string) *Stored {
	s.Message("assistant", nil).Part(Object{"type": "text", "text": text[:len(text)/2]})
	return s.Update(Object{"text": text, "time": Object{"end": s.now}}).End(nil)
}

// Tool adds a message with a call, and takes that through its states to the last.
func (s *Stored) Tool(name string, input, last Object) *Stored {
	pending := Object{"status": "pending", "input": Object{}}
	s.Message("assistant", nil).Part(Object{"type": "tool", "tool": name, "callID": "call_0", "state": pending})
	s.Update(Object{"state": Object{"status": "running", "input": input}})
	if last == nil {
		return s
	}
	state := Object{"status": "completed"}
	maps.Copy(state, last)
	return s.Update(Object{"state": state}).End(nil)
}

// Run adds a command and its result.
func (s *Stored) Run(command string, exit int, output string) *Stored {
	return s.Tool("bash", Object{"command": command}, Object{"output": output, "metadata": Object{"exit": exit}})
}

// Edit adds a change to a file of the session's folder.
func (s *Stored) Edit(path string) *Stored {
	return s.Tool("edit", Object{"filePath": join(s.dir, path)}, Object{})
}

// Limit ends the turn at a rate limit.
func (s *Stored) Limit() *Stored {
	failure := Object{"name": "APIError", "data": Object{"message": "Slow down", "statusCode": 429}}
	return s.Message("assistant", nil).End(Object{"error": failure})
}

// Export writes the session as `opencode export` does, and returns the file's path.
func (s *Stored) Export() string {
	s.t.Helper()
	var doc string
	err := s.db.QueryRow(`SELECT json_pretty(json_object(
		'info', json_object('id', id, 'directory', directory, 'title', title,
			'parentID', parent_id, 'permission', json(permission), 'revert', json(revert)),
		'messages', json((SELECT json_group_array(json_object('info', json_set(m.data, '$.id', m.id), 'parts',
			json((SELECT json_group_array(json_set(p.data, '$.id', p.id) ORDER BY p.id)
				FROM part p WHERE message_id = m.id))) ORDER BY m.id)
			FROM message m WHERE session_id = session.id)))) FROM session WHERE id = ?`, s.ID).Scan(&doc)
	if err != nil {
		s.t.Fatal(err)
	}
	path := filepath.Join(s.t.TempDir(), "export.json")
	writeFile(s.t, path, doc)
	return path
}
