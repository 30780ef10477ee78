package view

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
)

// A Premise is an entry that another rests on.
type Premise struct {
	ledger.Record
	// Refuted says that the premise is itself a refuted claim.
	Refuted bool
}

// ShakyPremises returns those of a live entry's premises that are withdrawn or refuted, or that
// rest, directly or not, on one that is. The record itself knows only of withdrawals, since
// refutation depends on this clone's runs.
func ShakyPremises(tx *txn.Tx, r ledger.Record) ([]Premise, error) {
	direct, err := tx.Store.Lookup(r.Because...)
	if err != nil || !r.Status.Live() {
		return nil, err
	}
	var shaky []Premise
	for _, p := range direct {
		refuted, err := firstRefuted(tx, p, r.ID)
		if err != nil {
			return nil, err
		}
		if refuted != "" || slices.Contains(r.Flagged, p.ID) {
			shaky = append(shaky, Premise{Record: p, Refuted: refuted == p.ID})
		}
	}
	return shaky, nil
}

// firstRefuted returns the nearest refuted claim among from and all that it rests on, or "".
// It does not search through the entry that is asking.
func firstRefuted(tx *txn.Tx, from ledger.Record, asking ledger.Hash) (ledger.Hash, error) {
	seen := map[ledger.Hash]bool{asking: true}
	for queue := []ledger.Record{from}; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		if seen[r.ID] || !r.Status.Live() {
			continue
		}
		seen[r.ID] = true
		if refuted, err := isRefuted(tx, r); err != nil || refuted {
			return r.ID, err
		}
		further, err := tx.Store.Lookup(r.Because...)
		if err != nil {
			return "", err
		}
		queue = append(queue, further...)
	}
	return "", nil
}

// isRefuted reports whether [ProofOf] would find a record refuted. It reads no files.
func isRefuted(tx *txn.Tx, r ledger.Record) (bool, error) {
	if !r.Kind.IsClaim() || len(r.Evidence) == 0 {
		return false, nil
	}
	runs, err := RunsOf(tx, r)
	return len(runs) > 0 && !runs[0].Met, err
}

// RestingOn returns the live entries that rest on any of premises, directly or not.
func RestingOn(tx *txn.Tx, premises ...ledger.Record) ([]ledger.Record, error) {
	all := slices.Clone(premises)
	seen := map[ledger.Hash]bool{}
	for _, r := range premises {
		seen[r.ID] = true
	}
	for i := 0; i < len(all); i++ {
		dependents, err := tx.Store.Dependents(all[i].ID)
		if err != nil {
			return nil, err
		}
		for _, d := range dependents {
			if !seen[d.ID] && d.Status.Live() {
				seen[d.ID] = true
				all = append(all, d)
			}
		}
	}
	return all[len(premises):], nil
}
