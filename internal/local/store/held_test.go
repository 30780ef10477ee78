package store_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/local/store"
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
