package database

import (
	"bytes"
	"compress/gzip"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// stored has a folder for each format that was released.
const stored = "../../../../e2e/testdata/stored"

type transaction = func(ctx context.Context, dir string, fn func(*Tx) error) error

// waysIn are all the ways to begin a transaction on a database that exists.
var waysIn = map[string]transaction{
	"Read":       Read,
	"Preview":    Preview,
	"Write":      Write,
	"WriteCache": WriteCache,
	"Held.Read": func(ctx context.Context, dir string, fn func(*Tx) error) error {
		h := Hold(ctx, dir)
		defer h.Release(ctx)
		return h.Read(ctx, fn)
	},
	"Held.WriteUnsynced": func(ctx context.Context, dir string, fn func(*Tx) error) error {
		h := Hold(ctx, dir)
		defer h.Release(ctx)
		return h.WriteUnsynced(ctx, fn)
	},
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func doNothing(*Tx) error { return nil }

// released returns a new folder with the ledger that a release stored.
func released(t *testing.T, format string) (dir string) {
	t.Helper()
	zipped, err := os.ReadFile(filepath.Join(stored, format, "ledger.db.gz"))
	must(t, err)
	z, err := gzip.NewReader(bytes.NewReader(zipped))
	must(t, err)
	db, err := io.ReadAll(z)
	must(t, err)
	heads, err := os.ReadFile(filepath.Join(stored, format, witnessFile))
	must(t, err)
	dir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, databaseFile), db, 0o600))
	must(t, os.WriteFile(filepath.Join(dir, witnessFile), heads, 0o600))
	return dir
}

// unmigrated calls fn on the database as it is on disk.
func unmigrated(t *testing.T, dir string, fn func(*Tx) error) {
	t.Helper()
	c, err := connect(t.Context(), dir, fileURI(t.Context(), dir, readWrite))
	must(t, err)
	defer c.close()
	must(t, fn(&Tx{connection: c, ctx: t.Context()}))
}

// rowsOf returns each row of a query as text.
func rowsOf(t *testing.T, tx *Tx, query string) (lines []string) {
	t.Helper()
	must(t, tx.Each(query, nil, func(rows *sql.Rows) error {
		columns, err := rows.Columns()
		if err != nil {
			return err
		}
		row := make([]sql.NullString, len(columns))
		dest := make([]any, len(row))
		for i := range row {
			dest[i] = &row[i]
		}
		err = rows.Scan(dest...)
		lines = append(lines, fmt.Sprint(row))
		return err
	}))
	return lines
}

// A state is all that is in a database.
type state struct {
	version int
	schema  []string
	rows    map[string][]string // by table
}

func stateOf(t *testing.T, tx *Tx) state {
	t.Helper()
	s := state{rows: map[string][]string{}}
	_, err := tx.Row(`PRAGMA user_version`, nil, &s.version)
	must(t, err)
	s.schema = rowsOf(t, tx, `SELECT type, name, tbl_name, sql FROM sqlite_schema ORDER BY name`)
	must(t, tx.Each(`SELECT name FROM sqlite_schema WHERE type = 'table'`, nil, func(rows *sql.Rows) error {
		var table string
		if err := rows.Scan(&table); err != nil {
			return err
		}
		s.rows[table] = slices.Sorted(slices.Values(rowsOf(t, tx, `SELECT * FROM `+table)))
		return nil
	}))
	return s
}

func onDisk(t *testing.T, dir string) (s state) {
	t.Helper()
	unmigrated(t, dir, func(tx *Tx) error {
		s = stateOf(t, tx)
		return nil
	})
	return s
}

func seenBy(t *testing.T, in transaction, dir string) (s state) {
	t.Helper()
	must(t, in(t.Context(), dir, func(tx *Tx) error {
		s = stateOf(t, tx)
		return nil
	}))
	return s
}

func (s state) equal(other state) bool {
	return s.version == other.version && slices.Equal(s.schema, other.schema) &&
		maps.EqualFunc(s.rows, other.rows, slices.Equal)
}

// wantMigrated checks that got has the schema of a new database, and every row of before.
func wantMigrated(t *testing.T, got, before state) {
	t.Helper()
	fresh := seenBy(t, Rehearse, t.TempDir())
	if got.version != schemaVersion || !slices.Equal(got.schema, fresh.schema) {
		t.Errorf("version %d has the schema\n%s\nand a new database has\n%s",
			got.version, strings.Join(got.schema, "\n"), strings.Join(fresh.schema, "\n"))
	}
	if len(before.rows["events"]) == 0 || len(before.rows["steps"]) == 0 {
		t.Fatal("there were no events or no steps to keep")
	}
	for table, rows := range before.rows {
		wasAnIndex := strings.HasPrefix(table, "step_words") // which the index of exchanges has replaced
		if !wasAnIndex && !slices.Equal(got.rows[table], rows) {
			t.Errorf("the table %s has changed", table)
		}
	}
}

// withFirstMigration returns the migrations, with more statements at the end of the first.
func withFirstMigration(more string) (fs.FS, error) {
	files := fstest.MapFS{}
	for version := 2; version <= schemaVersion; version++ {
		script, err := migrationTo(version)
		if err != nil {
			return nil, err
		}
		if version == 2 {
			script += more
		}
		files[fmt.Sprintf("migrations/%04d_test.sql", version)] = &fstest.MapFile{Data: []byte(script)}
	}
	return files, nil
}

func TestEachVersionHasOneMigration(t *testing.T) {
	for version := 2; version <= schemaVersion; version++ {
		_, err := migrationTo(version)
		must(t, err)
	}
	files, err := fs.ReadDir(migrations, "migrations")
	must(t, err)
	if len(files) != schemaVersion-1 {
		t.Errorf("there are %d migrations, and schemaVersion is %d", len(files), schemaVersion)
	}
}

func TestAMigratedDatabaseHasTheSchemaOfANewOneAndAllItsRows(t *testing.T) {
	formats, err := os.ReadDir(stored)
	must(t, err)
	for _, format := range formats {
		for name, in := range waysIn {
			t.Run(format.Name()+"/"+name, func(t *testing.T) {
				dir := released(t, format.Name())
				before := onDisk(t, dir)
				seen := seenBy(t, in, dir)
				wantMigrated(t, seen, before)

				want := seen
				if name == "Preview" {
					want = before
				}
				if got := onDisk(t, dir); !got.equal(want) {
					t.Errorf("version %d is on disk, and should be %d with the same rows", got.version, want.version)
				}
			})
		}
	}
}

func TestResettingTheIndexesKeepsTheSchema(t *testing.T) {
	dir := released(t, "format-1")
	migrated := seenBy(t, Write, dir)
	must(t, Write(t.Context(), dir, (*Tx).ResetIndexes))
	if got := onDisk(t, dir).schema; !slices.Equal(got, migrated.schema) {
		t.Errorf("the schema is now\n%s", strings.Join(got, "\n"))
	}
}

func TestAReaderLeavesAReadableDatabaseAsItIs(t *testing.T) {
	oldestReadable = 1
	defer func() { oldestReadable = schemaVersion }()

	dir := released(t, "format-1")
	before := onDisk(t, dir)
	for _, name := range []string{"Read", "Held.Read"} {
		if !seenBy(t, waysIn[name], dir).equal(before) || !onDisk(t, dir).equal(before) {
			t.Errorf("%s did not take the database as it was", name)
		}
	}
	wantMigrated(t, seenBy(t, waysIn["Held.WriteUnsynced"], dir), before)
}

func TestAReaderThatCannotMigrateReadsACopy(t *testing.T) {
	obstacles := map[string]func(t *testing.T, dir string){
		"the lock cannot be opened": func(t *testing.T, dir string) {
			must(t, os.Mkdir(filepath.Join(dir, lockFile), 0o700))
		},
		"a writer is busy": func(t *testing.T, dir string) {
			unlock, err := lock(t.Context(), dir)
			must(t, err)
			t.Cleanup(unlock)
		},
		"another program is writing": func(t *testing.T, dir string) {
			c, err := connect(t.Context(), dir, fileURI(t.Context(), dir, readWrite))
			must(t, err)
			t.Cleanup(c.close)
			_, err = c.conn.ExecContext(t.Context(), `BEGIN IMMEDIATE`)
			must(t, err)
		},
	}
	for obstacle, obstruct := range obstacles {
		for _, name := range []string{"Read", "Held.Read"} {
			t.Run(obstacle+"/"+name, func(t *testing.T) {
				t.Parallel()
				dir := released(t, "format-1")
				before := onDisk(t, dir)
				obstruct(t, dir)
				wantMigrated(t, seenBy(t, waysIn[name], dir), before)
				if !onDisk(t, dir).equal(before) {
					t.Error("the database on disk has changed")
				}
			})
		}
	}
}

func TestAFailedMigrationIsAnErrorAndChangesNothing(t *testing.T) {
	failing, err := withFirstMigration(`DELETE FROM events; SELECT * FROM no_such_table;`)
	must(t, err)
	migrations = failing
	defer func() { migrations = migrationFiles }()

	dir := released(t, "format-1")
	before := onDisk(t, dir)
	for name, in := range waysIn {
		if err := in(t.Context(), dir, doNothing); !strings.Contains(fmt.Sprint(err), "migration to format 2 failed") {
			t.Errorf("%s gives the error %v", name, err)
		}
		if !onDisk(t, dir).equal(before) {
			t.Fatalf("%s changed the database", name)
		}
	}
}

func TestAFailedWriteUndoesItsMigration(t *testing.T) {
	dir := released(t, "format-1")
	before := onDisk(t, dir)
	failure := errors.New("bad input")
	if err := Write(t.Context(), dir, func(*Tx) error { return failure }); !errors.Is(err, failure) {
		t.Errorf("got the error %v", err)
	}
	if !onDisk(t, dir).equal(before) {
		t.Error("the database has changed")
	}
}

func setVersion(t *testing.T, dir string, version int) {
	t.Helper()
	unmigrated(t, dir, func(tx *Tx) error { return tx.Script(fmt.Sprint(`PRAGMA user_version = `, version)) })
}

func TestAnUnknownVersionIsRefusedByEveryWayIn(t *testing.T) {
	for version, advice := range map[int]string{schemaVersion + 1: "upgrade baton", -1: "baton fsck"} {
		dir := released(t, "format-1")
		setVersion(t, dir, version)
		before := onDisk(t, dir)
		for name, in := range waysIn {
			err := in(t.Context(), dir, func(*Tx) error { return errors.New("the transaction began") })
			if !strings.Contains(fmt.Sprint(err), advice) {
				t.Errorf("on version %d, %s gives the error %v", version, name, err)
			}
		}
		if !onDisk(t, dir).equal(before) {
			t.Errorf("the database of version %d has changed", version)
		}
	}
}

func TestAHeldDatabaseNoticesAnotherVersion(t *testing.T) {
	dir := released(t, "format-1")
	before := seenBy(t, Write, dir)
	h := Hold(t.Context(), dir)
	defer h.Release(t.Context())

	setVersion(t, dir, schemaVersion+1)
	for _, err := range []error{h.Read(t.Context(), doNothing), h.WriteUnsynced(t.Context(), doNothing)} {
		if !strings.Contains(fmt.Sprint(err), "upgrade baton") {
			t.Errorf("got the error %v", err)
		}
	}

	setVersion(t, dir, 1)
	read := func(ctx context.Context, _ string, fn func(*Tx) error) error { return h.Read(ctx, fn) }
	wantMigrated(t, seenBy(t, read, dir), before)
}

func TestADamagedDatabaseIsReplacedUnlessItIsNewer(t *testing.T) {
	const page = 4096
	damages := map[string]func(db []byte) []byte{
		"the root of the table events is zeroed": func(db []byte) []byte {
			clear(db[page : 2*page])
			return db
		},
		"the end is cut off": func(db []byte) []byte { return db[:len(db)-page] },
	}
	for name, damage := range damages {
		for _, version := range []int{1, schemaVersion + 1} {
			dir := released(t, "format-1")
			setVersion(t, dir, version)
			path := filepath.Join(dir, databaseFile)
			db, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(path, damage(db), 0o600))

			original, err := ReplaceIfDamaged(t.Context(), dir, func(*Tx, *Damaged) error { return nil })
			if version > schemaVersion {
				if original != "" || !strings.Contains(fmt.Sprint(err), "upgrade baton") {
					t.Errorf("%s: a newer one gives %q and the error %v", name, original, err)
				}
				continue
			}
			must(t, err)
			if got := onDisk(t, dir).version; original == "" || got != schemaVersion {
				t.Errorf("%s: an older one gives %q and version %d", name, original, got)
			}
		}
	}
}
