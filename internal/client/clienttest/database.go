package clienttest

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
)

// A Database is a client's, which that client has open and goes on writing.
type Database struct {
	Path string
	t    *testing.T
	db   *sql.DB
}

// NewDatabase makes one with a write-ahead log.
func NewDatabase(t *testing.T, path, schema string) *Database {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite", path+"?_pragma=journal_mode(wal)&_pragma=synchronous(off)")
	if err != nil {
		t.Fatal(err)
	}
	d := &Database{Path: path, t: t, db: db}
	t.Cleanup(d.Close)
	d.Exec(schema)
	return d
}

// Exec runs statements.
func (d *Database) Exec(query string, args ...any) {
	d.t.Helper()
	if _, err := d.db.Exec(query, args...); err != nil {
		d.t.Fatal(err)
	}
}

// Close ends the client, which moves its log into the file.
func (d *Database) Close() { _ = d.db.Close() }

// JSON returns v as text.
func JSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// A Follower keeps a session's steps from one reading to the next, as a ledger does.
type Follower struct {
	Session trail.Session
	Steps   []trail.Step
}

// Follow returns a follower of a session that has not been read.
func Follow(client, path, id string) *Follower {
	return &Follower{Session: trail.Session{Client: client, Path: path, ID: id}}
}

// Read reads what is new, and returns the [Facts] of all steps.
func (f *Follower) Read(t *testing.T) string {
	t.Helper()
	before, given := f.Session.Clone(), slices.Clone(f.Steps)
	rereading := before.Rereading()
	if rereading != nil {
		given = rereading.Passed(f.Steps)
	}
	r, err := agent.Read(t.Context(), &f.Session, given, nil)
	if err != nil || len(r.Warnings) > 0 {
		t.Fatalf("error %v, warnings %q", err, r.Warnings)
	}
	if len(f.Steps) > 0 && (r.Rewrite.Restarted || rereading != nil) {
		r.Rejoin(before, f.Steps, r.Rewrite)
	}
	f.Steps = r.Steps()
	return Facts(r)
}

// Want checks that the session has changed since it was last read, and then its facts, in which tabs do not count.
func (f *Follower) Want(t *testing.T, facts string) {
	t.Helper()
	if !agent.Behind(f.Session) {
		t.Error("the change does not show before a reading")
	}
	if got, want := f.Read(t), strings.ReplaceAll(facts, "\t", ""); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
