package replica

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/store"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

type fixture struct {
	*Replica
	t    *testing.T
	shop hub.Project
}

func open(t *testing.T, db, cache string) fixture {
	h := must(hub.Open(t.Context(), db))
	t.Cleanup(func() { _ = h.Close() })
	shop, err := h.Project(t.Context(), "shop")
	if err != nil {
		shop = must(CreateProject(t.Context(), h, "shop"))
	}
	journal := must(hub.OpenJournal(t.Context(), filepath.Join(t.TempDir(), "journal.db")))
	t.Cleanup(func() { _ = journal.Close() })
	return fixture{must(New(t.Context(), h, journal, cache, slog.New(slog.DiscardHandler))), t, shop}
}

func adding(texts ...string) func(*store.Tx) error {
	var events []ledger.Event
	var bodies [][]byte
	for _, text := range texts {
		e := ledger.Entry{Kind: ledger.Note, Scope: ledger.Project, Text: text}
		events, bodies = append(events, e.Add(text == "private")), append(bodies, e.Body())
	}
	return func(tx *store.Tx) error { return tx.Append(events, bodies...) }
}

func (f fixture) add(texts ...string) {
	f.t.Helper()
	if err := f.Writer(f.shop)(f.t.Context(), adding(texts...)); err != nil {
		f.t.Fatal(err)
	}
}

// want checks the notes that the replica shows, and that the hub's logs are whole,
// unforked and signed to their ends.
func (f fixture) want(texts ...string) {
	f.t.Helper()
	var got []string
	err := f.Reader(f.shop)(f.t.Context(), func(tx *store.Tx) error {
		records, err := tx.Records(store.Query{})
		for _, r := range slices.Backward(records) {
			got = append(got, r.Text())
		}
		return err
	})
	if err != nil || !slices.Equal(got, texts) {
		f.t.Fatalf("the notes are %q, not %q: %v", got, texts, err)
	}
	events := must(f.hub.Since(f.t.Context(), f.shop, store.Cursor{}, 10*pageSize)).Events
	ends := map[string]ledger.Head{}
	for _, e := range events {
		if end := ends[e.Log]; e.Seq != end.Seq+1 || e.Prev != end.Hash {
			f.t.Fatalf("the log %s forks or has a gap at %d", e.Log, e.Seq)
		}
		ends[e.Log] = ledger.Head{Log: e.Log, Seq: e.Seq, Hash: e.Hash}
	}
	for _, h := range must(f.hub.Heads(f.t.Context(), f.shop)) {
		if h.Head == ends[h.Log] && h.Key == f.headSigner.Public() && bytes.Equal(h.Sig, must(f.headSigner.Sign(f.t.Context(), h.Statement()))) {
			delete(ends, h.Log)
		}
	}
	if len(ends) > 0 || !ledger.RosterAfter(events[:1]).Has(f.reviewer.Public()) {
		f.t.Fatalf("unsigned heads, or no reviewer from the start: %v", ends)
	}
}

func TestALostCacheLosesNothing(t *testing.T) {
	db := filepath.Join(t.TempDir(), "hub.db")
	a, b := open(t, db, t.TempDir()), open(t, db, t.TempDir())
	a.add("one")
	b.add("two")
	if err := os.RemoveAll(a.dir); err != nil {
		t.Fatal(err)
	}
	a.add("three")
	a.want("one", "two", "three")
	b.want("one", "two", "three")
}

func TestACommitThatSeemsToFailForksNothing(t *testing.T) {
	for _, tookEffect := range []bool{true, false} {
		f, cut := open(t, filepath.Join(t.TempDir(), "hub.db"), t.TempDir()), errors.New("the connection broke")
		f.add("before")
		err := f.Take(t.Context(), f.shop, "", func(turn *Turn) error {
			err := turn.Transact(t.Context(), adding("in doubt"))
			if tookEffect && err == nil {
				err = turn.Hub.Commit()
			}
			return errors.Join(err, cut)
		})
		if !errors.Is(err, cut) {
			t.Fatal(err)
		}
		if f.add("after"); tookEffect {
			f.want("before", "in doubt", "after")
		} else {
			f.want("before", "after")
		}
	}
}

func TestACacheFollowsARestoredDatabase(t *testing.T) {
	db, backup, cache := filepath.Join(t.TempDir(), "hub.db"), filepath.Join(t.TempDir(), "hub.db"), t.TempDir()
	f := open(t, db, cache)
	f.add("kept")
	for _, suffix := range []string{"", "-wal"} { // nothing is writing
		if err := os.WriteFile(backup+suffix, must(os.ReadFile(db+suffix)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f.add("lost")
	open(t, backup, t.TempDir()).add("written since") // so that the lengths agree
	restored := open(t, backup, cache)
	restored.add("last")
	restored.want("kept", "written since", "last")
	f.want("kept", "lost")
}

// After a restore, clones send the lost events in another order, and the last may land in its old place.
func TestACacheIsNotMisledByItsLastEvent(t *testing.T) {
	db, cache := filepath.Join(t.TempDir(), "hub.db"), t.TempDir()
	f := open(t, db, cache)
	backups := []string{filepath.Join(t.TempDir(), "hub.db"), filepath.Join(t.TempDir(), "hub.db")}
	for _, backup := range backups {
		for _, suffix := range []string{"", "-wal"} { // nothing is writing
			if err := os.WriteFile(backup+suffix, must(os.ReadFile(db+suffix)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	send := func(to fixture, texts ...string) {
		for _, text := range texts {
			e, head := ledger.Entry{Kind: ledger.Note, Scope: ledger.Project, Text: text}, ledger.Head{Log: string(ledger.Sum([]byte(text))[:32])}
			clock := map[string]int64{"lost": 2, "other": 2, "last": 3}[text]
			b := hub.Batch{Events: []ledger.Event{head.Append(e.Add(false), clock)}, Bodies: [][]byte{e.Body()}}
			tx := must(to.hub.Lock(t.Context(), to.shop, ""))
			if err := errors.Join(to.signHead(t.Context(), &b, head), tx.Append(b), tx.Commit()); err != nil {
				t.Fatal(err)
			}
		}
	}
	send(f, "lost", "last")
	f.want("lost", "last")
	reader, writer := open(t, backups[0], cache), open(t, backups[1], cache)
	send(reader, "other", "last")
	reader.want("other", "last")
	send(writer, "lost", "last")
	writer.add("new")
	writer.want("lost", "last", "new")
}

func TestAWriterCatchesUpOverManyPages(t *testing.T) {
	db := filepath.Join(t.TempDir(), "hub.db")
	var texts []string
	for i := range pageSize + 5 {
		texts = append(texts, fmt.Sprint("note ", i))
	}
	open(t, db, t.TempDir()).add(texts...)
	cold := open(t, db, t.TempDir())
	cold.add("last")
	cold.want(append(texts, "last")...)
}

func TestNothingIsKeptOnlyInTheCache(t *testing.T) {
	f := open(t, filepath.Join(t.TempDir(), "hub.db"), t.TempDir())
	if err := f.Writer(f.shop)(t.Context(), adding("shared", "private")); err == nil {
		t.Error("a private event was accepted")
	}
	f.want()
}
