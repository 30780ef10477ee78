package store_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/database"
	"github.com/baton/baton/internal/local/store/salvage"
)

func watched(t *testing.T, read func(context.Context, func(*store.Tx) error) error) (text string) {
	t.Helper()
	must(t, read(t.Context(), func(tx *store.Tx) error { return tx.LocalState("key", &text) }))
	return text
}

func TestWhatIsJottedIsSeenAndTheWALStaysSmall(t *testing.T) {
	dir := t.TempDir()
	afresh := func(ctx context.Context, fn func(*store.Tx) error) error { return store.Read(ctx, dir, fn) }
	var left, emptied int
	for i := range 60 { // the first finds no store
		h, text := store.Hold(t.Context(), dir), strings.Repeat(string(rune('A'+i)), 20_000)
		must(t, h.WriteUnsynced(t.Context(), func(tx *store.Tx) error { return tx.SetLocalState("key", text) }))
		if watched(t, h.Read) != text {
			t.Fatalf("round %d does not see its own write", i)
		}
		h.Release(t.Context())

		wal, err := os.Stat(filepath.Join(dir, "ledger.db-wal"))
		if must(t, err); wal.Size() >= 512<<10 || watched(t, afresh) != text {
			t.Fatalf("round %d left %d bytes in the WAL, or lost its write", i, wal.Size())
		}
		if left++; wal.Size() == 0 {
			left, emptied = left-1, emptied+1
		}
	}
	if emptied < 2 || left < 50 {
		t.Errorf("the WAL was left %d times, and emptied %d times", left, emptied)
	}
}

func TestAHeldStoreBlocksNobodyAndKeepsNoFailedWrite(t *testing.T) {
	dir := t.TempDir()
	add(t, dir, "one")
	h := store.Hold(t.Context(), dir)
	defer h.Release(t.Context())
	failure := errors.New("no")
	if err := h.WriteUnsynced(t.Context(), func(tx *store.Tx) error { return errors.Join(tx.SetLocalState("key", "failed"), failure) }); !errors.Is(err, failure) {
		t.Fatal(err)
	}
	if text := watched(t, h.Read); text != "" {
		t.Errorf("it kept %q", text)
	}
	must(t, store.Write(t.Context(), dir, func(tx *store.Tx) error {
		return errors.Join(tx.SetLocalState("key", "another's"), tx.EraseFromTrail(nil)) // which needs the WAL to itself
	}))
	if text := watched(t, h.Read); text != "another's" {
		t.Errorf("it reads %q", text)
	}
}

// orphanPages leaves pages that belong to no table. Such a database opens and takes writes, and a repair replaces it.
const orphanPages = `CREATE TABLE orphan (x); PRAGMA writable_schema = on; DELETE FROM sqlite_schema WHERE name = 'orphan'`

func repair(t *testing.T, dir string) {
	t.Helper()
	s, err := salvage.Database(t.Context(), dir)
	if err != nil || s.Original == "" {
		t.Fatalf("the database was not replaced: %v", err)
	}
}

func TestAHeldStoreFollowsARepair(t *testing.T) {
	dir := t.TempDir()
	afresh := func(ctx context.Context, fn func(*store.Tx) error) error { return store.Read(ctx, dir, fn) }
	add(t, dir, "one")
	tamper(t, dir, orphanPages)
	writer, reader := store.Hold(t.Context(), dir), store.Hold(t.Context(), dir)
	repair(t, dir)

	must(t, writer.WriteUnsynced(t.Context(), func(tx *store.Tx) error { return tx.SetLocalState("key", "the hook's") }))
	writer.Release(t.Context())
	if text := watched(t, afresh); text != "the hook's" {
		t.Errorf("the new database has %q", text)
	}
	must(t, store.Write(t.Context(), dir, func(tx *store.Tx) error { return tx.SetLocalState("key", "another's") }))
	if text := watched(t, reader.Read); text != "another's" {
		t.Errorf("the other hook reads %q", text)
	}
	reader.Release(t.Context())
	if record, index := check(t, dir); record+index != "" {
		t.Errorf("faults: %s %s", record, index)
	}
}

// Readers open the database for each transaction, as the MCP server and the pages do.
func TestNoWriteIsLostWhileRepairsGoOn(t *testing.T) {
	dir := t.TempDir()
	add(t, dir, "one")
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	var written int
	increment := func(tx *store.Tx) error {
		var n int
		if err := tx.LocalState("count", &n); err != nil {
			return err
		}
		return tx.SetLocalState("count", n+1)
	}
	running.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) { // so that others get the lock
			h := store.Hold(t.Context(), dir)
			if err := h.WriteUnsynced(t.Context(), increment); err != nil {
				t.Error(err)
			}
			h.Release(t.Context())
			written++
		}
	})
	running.Go(func() {
		for ctx.Err() == nil {
			var events int
			err := store.Read(t.Context(), dir, func(tx *store.Tx) (err error) {
				events, err = tx.Events()
				return err
			})
			if err != nil || events != 1 {
				t.Errorf("a reader finds %d events: %v", events, err)
			}
		}
	})
	for range 5 {
		must(t, database.Write(t.Context(), dir, func(tx *database.Tx) error { return tx.Script(orphanPages) }))
		repair(t, dir)
	}
	stop()
	running.Wait()
	var count int
	must(t, store.Read(t.Context(), dir, func(tx *store.Tx) error { return tx.LocalState("count", &count) }))
	if count != written {
		t.Errorf("%d of %d writes are there", count, written)
	}
}
