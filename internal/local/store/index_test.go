package store_test

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/ledger/ledgertest"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/local/store"
)

func TestMain(m *testing.M) {
	longtest.FewChecks()
	m.Run()
}

func storedStates(tx *store.Tx) (map[ledger.Hash]ledger.State, error) {
	records, err := tx.Records(store.Query{})
	states := map[ledger.Hash]ledger.State{}
	for _, r := range records {
		states[r.ID] = r.State
		if (r.Entry.Text == "") != (r.Status == ledger.Redacted) {
			err = errors.Join(err, errors.New("a "+string(r.Status)+" entry has the text "+r.Entry.Text))
		}
	}
	return states, err
}

func agree(t *rapid.T, tx *store.Tx, events []ledger.Event) {
	got, err := storedStates(tx)
	if err != nil {
		t.Fatal(err)
	}
	want := ledger.Fold(events)
	for id := range want {
		g, w := got[id], want[id]
		if len(w.Challenges) == 0 {
			w.Challenges = nil
		}
		if !reflect.DeepEqual(g, w) {
			t.Fatalf("the index has\n%+v\nand the fold\n%+v", g, w)
		}
	}
	if len(got) != len(want) {
		t.Fatalf("the index has %d entries, and the fold %d", len(got), len(want))
	}
}

// The index must agree with the fold after every batch, not only at the end.
func TestAnyOrderAndSplitIndexesAsTheFold(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		events := rapid.Permutation(ledgertest.Events(rt)).Draw(rt, "order")
		err := store.Rehearse(t.Context(), t.TempDir(), func(tx *store.Tx) error {
			for done := 0; done < len(events); {
				// A batch may repeat some of the one before.
				start := max(0, done-rapid.IntRange(0, 2).Draw(rt, "overlap"))
				done = min(len(events), done+rapid.IntRange(1, 8).Draw(rt, "batch"))
				if err := tx.Merge(events[start:done], ledgertest.Bodies()...); err != nil {
					return err
				}
				agree(rt, tx, events[:done])
			}
			err := tx.Reindex()
			agree(rt, tx, events)
			return err
		})
		if err != nil {
			rt.Fatal(err)
		}
	})
}

func TestAppendsAndMergesLeaveASoundStore(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		dir, foreign := t.TempDir(), ledgertest.Events(rt)
		err := store.Write(t.Context(), dir, func(tx *store.Tx) error {
			for part := range slices.Chunk(foreign, 10) {
				err := tx.Merge(part, ledgertest.Bodies()...)
				for i := 0; i < 3 && err == nil; i++ {
					err = tx.Append([]ledger.Event{ledgertest.Draw(rt, part)}, ledgertest.Bodies()...)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			rt.Fatal(err)
		}
		if r, err := store.Check(t.Context(), dir); err != nil || len(r.Record)+len(r.Index) > 0 {
			rt.Fatalf("%+v, error %v", r, err)
		}
	})
}
