package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

func note(text string) ledger.Entry {
	return ledger.Entry{Kind: ledger.Note, Scope: ledger.Project, Text: text, On: []string{"main.go"}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// add appends a note for each text, and returns their events.
func add(t *testing.T, dir string, texts ...string) (events []ledger.Event) {
	t.Helper()
	must(t, store.Write(t.Context(), dir, func(tx *store.Tx) error {
		for _, text := range texts {
			if err := tx.Append([]ledger.Event{note(text).Add(false)}, note(text).Body()); err != nil {
				return err
			}
			history, err := tx.History(note(text).ID())
			if events = append(events, history...); err != nil {
				return err
			}
		}
		return nil
	}))
	return events
}

func tamper(t *testing.T, dir, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(dir, "ledger.db"))
	must(t, err)
	_, err = db.Exec(statements)
	must(t, errors.Join(err, db.Close()))
}

func check(t *testing.T, dir string) (record, index string) {
	t.Helper()
	r, err := store.Check(t.Context(), dir)
	must(t, err)
	return strings.Join(r.Record, "\n"), strings.Join(r.Index, "\n")
}

func TestCheckFindsTampering(t *testing.T) {
	for _, tt := range []struct{ name, sql, record, index string }{
		{"changed event", `UPDATE events SET data = replace(data, '"note"', '"goal"') WHERE seq = 2`, "event 2 was changed", ""},
		{"event that is no JSON", `UPDATE events SET data = 'x' WHERE seq = 4`, "event 4 was changed", ""},
		{"removed event", `DELETE FROM events WHERE seq = 2`, "event 2 was removed", ""},
		{"removed first event", `DELETE FROM events WHERE seq = 1`, "event 1 was removed", ""},
		{"reordered events", `UPDATE events SET seq = 5 - seq WHERE seq IN (2, 3)`, "reordered", ""},
		{"cut-off tail", `DELETE FROM events WHERE seq > 2`, "tail was cut off", ""},
		{"cut-off tail with its head", `DELETE FROM events WHERE seq > 2; UPDATE logs SET (seq, head) = (SELECT seq, hash FROM events WHERE seq = 2)`, "tail was cut off", ""},
		{"all events gone", `DELETE FROM events; DELETE FROM logs`, "tail was cut off", ""},
		{"changed text", `UPDATE bodies SET data = replace(data, 'two', 'too')`, "text of its add event was changed", ""},
		{"removed text", `DELETE FROM bodies WHERE data LIKE '%two%'`, "text of its add event was removed", ""},
		{"wrong status", `UPDATE entries SET status = 'closed' WHERE n = 1`, "", "disagrees"},
		{"lost entries", `DELETE FROM entries`, "", "disagrees"},
		{"lost words", `DELETE FROM entry_words`, "", "disagrees"},
		{"lost paths", `DELETE FROM paths`, "", "disagrees"},
		{"invented link", `INSERT INTO links VALUES ('a', 'because', 'b')`, "", "links"},
		{"lost table", `DROP TABLE entries`, "", "cannot be read"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := t.TempDir()
			add(t, dir, "one", "two", "three", "four")
			tamper(t, dir, tt.sql)
			if record, index := check(t, dir); !strings.Contains(record, tt.record) || !strings.Contains(index, tt.index) || (record == "") != (tt.record == "") {
				t.Fatalf("got %q and %q, want %q and %q", record, index, tt.record, tt.index)
			}

			// Neither a repair nor more writing may hide a fault in the record.
			must(t, store.Write(t.Context(), dir, (*store.Tx).Reindex))
			add(t, dir, "five", "six", "seven")
			if record, index := check(t, dir); (record == "") != (tt.record == "") || index != "" {
				t.Fatalf("after a repair: %q and %q", record, index)
			}
		})
	}
}

func TestACopiedCloneMergesAndStartsANewLog(t *testing.T) {
	original, copied := t.TempDir(), t.TempDir()
	first := add(t, original, "before the copy")
	must(t, os.CopyFS(copied, os.DirFS(original)))
	add(t, original, "in the original")
	forked := add(t, copied, "in the copy")

	must(t, store.Write(t.Context(), original, func(tx *store.Tx) error { return tx.Merge(forked, note("in the copy").Body()) }))
	if after := add(t, original, "after the merge"); forked[0].Log != first[0].Log || after[0].Log == first[0].Log {
		t.Errorf("logs: first %s, forked %s, after %s", first[0].Log, forked[0].Log, after[0].Log)
	}
	if r, err := store.Check(t.Context(), original); err != nil || r.Entries != 4 || len(r.Record)+len(r.Index) > 0 {
		t.Errorf("%+v, error %v", r, err)
	}
}

func TestNewerEventsAreKept(t *testing.T) {
	dir := t.TempDir()
	e, err := ledger.ParseEvent(fmt.Appendf(nil, `{"clock":40,"log":"%032d","op":"unheard-of","seq":1,"v":3}`, 0))
	must(t, err)
	must(t, store.Write(t.Context(), dir, func(tx *store.Tx) error { return tx.Merge([]ledger.Event{e}) }))
	if after := add(t, dir, "later"); after[0].Clock != 41 {
		t.Errorf("the next clock is %d, want 41", after[0].Clock)
	}
	if r, err := store.Check(t.Context(), dir); err != nil || r.Newer != 1 || len(r.Record)+len(r.Index) > 0 {
		t.Errorf("%+v, error %v", r, err)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	dir := t.TempDir()
	add(t, dir, "one")
	tamper(t, dir, `PRAGMA user_version = 99`)
	if err := store.Read(t.Context(), dir, func(*store.Tx) error { return nil }); err == nil || !strings.Contains(err.Error(), "upgrade baton") {
		t.Errorf("got error %v", err)
	}
}

func TestAFailedWriteKeepsNothing(t *testing.T) {
	dir, failure := t.TempDir(), errors.New("changed my mind")
	add(t, dir, "one")
	err := store.Write(t.Context(), dir, func(tx *store.Tx) error {
		return errors.Join(tx.Append([]ledger.Event{note("two").Add(false)}, note("two").Body()), failure)
	})
	if r, checkErr := store.Check(t.Context(), dir); !errors.Is(err, failure) || checkErr != nil || r.Events != 1 || len(r.Record) > 0 {
		t.Errorf("write: %v; check: %+v, %v", err, r, checkErr)
	}
}

func TestFilesArePrivateAndReadingCreatesNone(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b#c?d%20")
	if runtime.GOOS == "windows" {
		dir = strings.ReplaceAll(dir, "?", "") // no name may have one
	}
	must(t, store.Read(t.Context(), dir, func(tx *store.Tx) error {
		_, err := tx.Records(store.Query{})
		return err
	}))
	if _, err := os.Stat(dir); err == nil {
		t.Fatal("a read created the store")
	}
	add(t, dir, "one")
	files, err := os.ReadDir(dir)
	must(t, err)
	var names []string
	for _, f := range files {
		info, err := f.Info()
		must(t, err)
		if names = append(names, f.Name()); info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", f.Name(), info.Mode())
		}
	}
	if got, want := strings.Join(names, " "), ".gitignore heads ledger.db ledger.db-shm ledger.db-wal lock"; got != want {
		t.Errorf("files: %s; want %s", got, want)
	}
}

func TestRefsAreUnambiguous(t *testing.T) {
	// Among this many texts, two have ids that start alike.
	seen, dir := map[string]string{}, t.TempDir()
	var texts []string
	for i := 0; texts == nil; i++ {
		text := fmt.Sprint(i)
		short := ledger.Sum([]byte(`{"kind":"note","on":["main.go"],"scope":"project","text":"` + text + `"}`)).Short()
		if other, ok := seen[short]; ok {
			texts = []string{other, text}
		}
		seen[short] = text
	}
	add(t, dir, texts...)
	must(t, store.Read(t.Context(), dir, func(tx *store.Tx) error {
		if _, err := tx.Resolve(note(texts[0]).ID().Short()); !errors.Is(err, ledger.ErrNotFound) || !strings.Contains(err.Error(), "ambiguous") {
			t.Errorf("the shared prefix gives the error %v", err)
		}
		records, err := tx.Records(store.Query{})
		for _, r := range records {
			if found, err := tx.Resolve(r.Ref); err != nil || found.ID != r.ID || len(r.Ref) <= ledger.ShortLen {
				t.Errorf("%s resolves to %s, error %v", r.Ref, found.ID, err)
			}
		}
		return err
	}))
}
