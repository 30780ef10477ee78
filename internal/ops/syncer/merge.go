package syncer

import (
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/unshare"
)

// Merge adds other clones' events, which the caller has verified. Set compare unless the ledger had nothing
// before. What people decided then goes on counting here, and Merge returns the texts that one side has and the
// other has redacted, for the caller to erase from the trail.
func Merge(tx *txn.Tx, events []ledger.Event, bodies [][]byte, compare bool) (erased []string, _ error) {
	if !compare {
		return nil, tx.Store.Merge(events, bodies...)
	}
	if err := keepWhatCounts(tx, events); err != nil {
		return nil, err
	}
	texts, err := textsAtRisk(tx, events, bodies)
	if err != nil {
		return nil, err
	}
	if err := tx.Store.Merge(events, bodies...); err != nil {
		return nil, err
	}
	records, err := tx.Store.Lookup(slices.Collect(maps.Keys(texts))...)
	if err != nil {
		return nil, err
	}
	for _, r := range records {
		if r.Status == ledger.Redacted {
			erased = append(erased, texts[r.ID]...)
		}
	}
	return erased, nil
}

// textsAtRisk returns, by entry, the texts that a merge may erase: those here that the events
// redact, or whose redaction they may approve, and those that arrive in the bodies.
func textsAtRisk(tx *txn.Tx, events []ledger.Event, bodies [][]byte) (map[ledger.Hash][]string, error) {
	texts := map[ledger.Hash][]string{}
	for _, e := range events {
		if e.Op != ledger.OpRedact && e.Op != ledger.OpApprove {
			continue
		}
		r, _, err := tx.Store.Record(e.Entry)
		if err != nil {
			return nil, err
		}
		texts[e.Entry] = r.Entry.DistinctTexts()
	}
	for _, body := range bodies {
		e, err := ledger.ParseEntry(body)
		if err != nil {
			continue // it is a reason's
		}
		texts[ledger.Sum(body)] = e.DistinctTexts()
	}
	return texts, nil
}

// mergeArrived merges the verified events that a sync has brought, and tells what a person
// must know of them.
func mergeArrived(tx *txn.Tx, arrived snapshot.Log) error {
	if len(arrived.Lines) == 0 {
		return nil
	}
	before, err := tx.Store.Roster()
	if err != nil {
		return err
	}
	events := arrived.Events()
	erased, err := Merge(tx, events, arrived.Bodies(), true)
	if err != nil {
		return err
	}
	if len(erased) > 0 {
		if err := place.DropCache(tx.StoreDir); err != nil {
			return err
		}
		if err := unshare.Quoting(tx, erased); err != nil {
			return err
		}
		if err := tx.Store.EraseFromTrail(erased); err != nil {
			return err
		}
	}
	if err := noteUnreadable(tx, arrived); err != nil {
		return err
	}
	return noteReviewers(tx, events, before)
}

// noteUnreadable tells of events of a newer format, and of entries that came without their text.
func noteUnreadable(tx *txn.Tx, arrived snapshot.Log) error {
	newer := 0
	var bare []ledger.Hash
	for _, line := range arrived.Lines {
		if line.Newer() {
			newer++
		} else if line.Op == ledger.OpAdd && len(line.Bodies) == 0 {
			bare = append(bare, line.Entry)
		}
	}
	if newer > 0 {
		tx.Note("%s of a newer format arrived, which this baton keeps and cannot read; upgrade it",
			text.Count(newer, "event"))
	}
	records, err := tx.Store.Lookup(bare...)
	if err != nil {
		return err
	}
	missing := slices.DeleteFunc(records, func(r ledger.Record) bool {
		return r.Status == ledger.Redacted || r.Entry.Text != ""
	})
	if len(missing) > 0 {
		tx.Note("%s came without text, such as %s; it returns when a clone that has it syncs",
			text.Count(len(missing), "entry"), missing[0].Ref)
	}
	return nil
}
