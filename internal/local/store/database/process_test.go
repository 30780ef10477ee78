package database

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/longtest"
)

// childVariable makes the test binary a process that opens a database. See [child].
const childVariable = "BATON_TEST_OPEN"

func TestMain(m *testing.M) {
	oldestReadable = schemaVersion // so that readers meet migrations too
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	if err := runChild(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// child returns a process that waits for the end of its input, and then opens the database in dir by one of
// waysIn, with more statements in the first migration. It prints the version and the number of events that it saw.
func child(t *testing.T, way, dir, more string) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, way, dir, more)
	cmd.Env = append(os.Environ(), childVariable+"=1")
	return cmd
}

func runChild(way, dir, more string) (err error) {
	migrations, err = withFirstMigration(more)
	if err != nil {
		return err
	}
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		return err
	}
	return waysIn[way](context.Background(), dir, func(tx *Tx) error {
		var version, events int
		_, err := tx.Row(`SELECT user_version, (SELECT count(*) FROM events) FROM pragma_user_version`,
			nil, &version, &events)
		fmt.Print(version, events)
		return err
	})
}

func TestProcessesThatOpenAnOldDatabaseAtOnceMigrateItOnce(t *testing.T) {
	// Each run of the migration leaves a row. It also counts for a while, so that the others arrive meanwhile.
	const counting = `CREATE TABLE IF NOT EXISTS applied (n);
		INSERT INTO applied WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 50000)
		SELECT max(n) FROM c;`
	dir := released(t, "format-1")
	want := fmt.Sprint(schemaVersion, len(onDisk(t, dir).rows["events"]))

	type opener struct {
		way    string
		cmd    *exec.Cmd
		start  io.Closer
		output bytes.Buffer
	}
	var openers []*opener
	for range 2 {
		for way := range waysIn {
			o := &opener{way: way, cmd: child(t, way, dir, counting)}
			o.cmd.Stdout = &o.output
			o.cmd.Stderr = &o.output
			input, err := o.cmd.StdinPipe()
			must(t, err)
			o.start = input
			must(t, o.cmd.Start())
			openers = append(openers, o)
		}
	}
	for _, o := range openers {
		must(t, o.start.Close())
	}
	for _, o := range openers {
		if err := o.cmd.Wait(); err != nil || o.output.String() != want {
			t.Errorf("%s printed %q, not %q; error %v", o.way, &o.output, want, err)
		}
	}
	if got := onDisk(t, dir); got.version != schemaVersion || len(got.rows["applied"]) != 1 {
		t.Errorf("the version is %d, after %d migrations", got.version, len(got.rows["applied"]))
	}
}

func TestAMigrationThatIsKilledLeavesTheOldDatabaseWhole(t *testing.T) {
	longtest.Only(t)
	// It does harm, writes more than SQLite's cache holds so that pages reach the disk, and then never ends.
	const endless = `DELETE FROM events; DROP TABLE steps; CREATE TABLE filler (data);
		INSERT INTO filler WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c LIMIT 8000)
		SELECT randomblob(3000) FROM c;
		WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT max(n) FROM c;`
	for _, way := range []string{"Read", "Write", "WriteCache"} {
		t.Run(way, func(t *testing.T) {
			dir := released(t, "format-1")
			before := onDisk(t, dir)
			cmd := child(t, way, dir, endless)
			cmd.Stderr = os.Stderr
			must(t, cmd.Start())
			err := awaitSize(filepath.Join(dir, walFile), 4<<20)
			must(t, cmd.Process.Kill())
			_ = cmd.Wait() // it reports the kill
			must(t, err)

			wantMigrated(t, seenBy(t, Preview, dir), before) // which reads past what the WAL was left with
			if !onDisk(t, dir).equal(before) {
				t.Fatal("a part of the migration was kept")
			}
			must(t, waysIn[way](t.Context(), dir, doNothing))
			wantMigrated(t, onDisk(t, dir), before)
		})
	}
}

func awaitSize(path string, size int64) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if info, err := os.Stat(path); err == nil && info.Size() >= size {
			return nil
		}
	}
	return errors.New("the migration did not begin")
}
