package replica

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/store"
)

func (f fixture) redact(text string) {
	f.t.Helper()
	id := ledger.Entry{Kind: ledger.Note, Scope: ledger.Project, Text: text}.ID()
	e := ledger.Event{Op: ledger.OpRedact, Entry: id, Kind: ledger.Note, Actor: ledger.Actor{Person: true}, Signer: f.reviewer.Public()}
	err := f.Writer(f.shop)(f.t.Context(), func(tx *store.Tx) error {
		roster := must(tx.Roster())
		sign := func(e ledger.Event) ([]byte, error) { return f.reviewer.Sign(f.t.Context(), roster.Statement(e)) }
		_, err := tx.AppendSigned([]ledger.Event{e}, sign)
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f fixture) follow() {
	f.t.Helper()
	for _, p := range must(f.Follow(f.t.Context())) {
		if err := f.Refresh(f.t.Context(), p); err != nil {
			f.t.Fatal(err)
		}
	}
}

func hasWalrus(pattern string) bool {
	for _, file := range must(filepath.Glob(pattern)) {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte("walrus")) {
			return true
		}
	}
	return false
}

func TestErasedTextLeavesEveryDiskWithNoRequest(t *testing.T) {
	db, backup := filepath.Join(t.TempDir(), "hub.db"), filepath.Join(t.TempDir(), "hub.db")
	a, b := open(t, db, t.TempDir()), open(t, db, t.TempDir())
	b.add("walrus")
	for _, suffix := range []string{"", "-wal"} { // nothing is writing
		if err := os.WriteFile(backup+suffix, must(os.ReadFile(db+suffix)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	a.redact("walrus")
	cache := filepath.Join(b.cacheDir(b.shop), "*")
	if !hasWalrus(cache) || !hasWalrus(backup+"*") {
		t.Fatal("the test finds no text where there is some")
	}
	b.follow()
	if hasWalrus(cache) {
		t.Error("the other replica's cache has the text")
	}
	restored := open(t, backup, t.TempDir())
	restored.journal = b.journal
	restored.follow()
	if hasWalrus(backup + "*") {
		t.Error("the restored database has the text")
	}
	if due := must(restored.Follow(t.Context())); len(due) > 0 {
		t.Errorf("there is no end to it: %+v", due)
	}
}

// BenchmarkJournal measures what the journal adds to a write that has a note.
func BenchmarkJournal(b *testing.B) {
	h := must(hub.Open(b.Context(), filepath.Join(b.TempDir(), "hub.db")))
	journal := must(hub.OpenJournal(b.Context(), filepath.Join(b.TempDir(), "journal.db")))
	b.Cleanup(func() { _, _ = h.Close(), journal.Close() })
	shop := must(CreateProject(b.Context(), h, "shop"))
	for i := 0; b.Loop(); i++ {
		b.StopTimer()
		note := hub.Note{Data: fmt.Sprintf("%0500d", i)}
		tx := must(h.Lock(b.Context(), shop, ""))
		if err := tx.Append(hub.Batch{Notes: []hub.Note{note}}); err != nil || tx.Commit() != nil {
			b.Fatal(err)
		}
		b.StartTimer()
		if err := journal.Sync(b.Context(), h, shop, note); err != nil {
			b.Fatal(err)
		}
	}
}
