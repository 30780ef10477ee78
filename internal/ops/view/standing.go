package view

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// Prove lets those of evidence that are receipts of this clone bear on a claim.
func Prove(tx *txn.Tx, id ledger.Hash, evidence ...ledger.Record) error {
	claim, _, err := tx.Store.Record(id)
	for i := 0; i < len(evidence) && err == nil && claim.Kind.IsClaim(); i++ {
		if e := evidence[i]; bearsOn(e.Entry, claim) {
			err = tx.Store.Prove(id, e.ID)
		} else if e.Entry.Run != nil {
			tx.Note("%s does not pass the check %s: only a run of the check's own command does", e.Ref, claim.Ref)
		}
	}
	clear(tx.Proofs)
	return err
}

// ProofOf returns how a claim is known. It is zero for an entry that is no claim.
func ProofOf(tx *txn.Tx, claim ledger.Record) (p ledger.Proof, err error) {
	if known, ok := tx.Proofs[claim.ID]; ok || !claim.Kind.IsClaim() {
		return known, nil
	}
	if p.Standing = ledger.Unconfirmed; len(claim.Evidence) > 0 {
		if p, err = provedHere(tx, claim); err == nil && p.Standing == "" {
			p, err = ProvedElsewhere(tx, claim)
		}
	}
	tx.Proofs[claim.ID] = p
	return p, err
}

// provedHere goes by the latest run. If that is stale, an earlier one may still
// be of the files as they are, as when an edit was undone.
func provedHere(tx *txn.Tx, claim ledger.Record) (ledger.Proof, error) {
	runs, err := tx.Store.Runs(claim.ID, tx.Tree.Root)
	if err != nil {
		return ledger.Proof{}, err
	}
	var latest ledger.Proof
	for i, run := range runs {
		r, _, err := tx.Store.Record(run.Receipt)
		if err != nil || !run.Met && i > 0 {
			return latest, err
		}
		p := ledger.Proof{Standing: ledger.Refuted, Receipt: r}
		if r.Entry.Run != nil {
			if p, err = freshness(tx, r, run); err != nil {
				return p, err
			}
		}
		switch {
		case !run.Met:
			p.Standing = ledger.Refuted
			return p, nil
		case p.Standing == ledger.Verified:
			return p, nil
		case latest.Standing == "" && r.Entry.Run != nil:
			latest = p
		}
	}
	return latest, nil
}

// freshness compares the files that a receipt covered with the worktree's.
func freshness(tx *txn.Tx, r ledger.Record, run store.Run) (ledger.Proof, error) {
	p := ledger.Proof{Standing: ledger.Stale, Receipt: r, Changed: r.Entry.Run.Changed}
	if r.Entry.Run.Files == "" {
		p.Standing = ledger.Observed // nobody knows which files it ran on
	}
	if p.Standing != ledger.Stale || len(p.Changed) > 0 {
		return p, nil
	}
	now, err := tx.Survey.Manifest(r.Entry.On)
	if err != nil {
		if note := "claims are taken as stale, since their files cannot be read: " + err.Error(); !slices.Contains(tx.Notes, note) {
			tx.Note("%s", note)
		}
		return p, nil
	}
	same := now.Digest == r.Entry.Run.Files
	if !same {
		var known bool
		p.Changed, known, err = now.Changed(run.Manifest, tx.Store.Piece)
		same = known && len(p.Changed) == 0
	}
	if same {
		p.Standing = ledger.Verified
	}
	return p, err
}

func ProvedElsewhere(tx *txn.Tx, claim ledger.Record) (ledger.Proof, error) {
	receipts, err := tx.Store.Receipts(claim.ID)
	if i := slices.IndexFunc(receipts, func(r ledger.Record) bool { return bearsOn(r.Entry, claim) }); i >= 0 {
		return ledger.Proof{Standing: ledger.Observed, Receipt: receipts[i]}, err
	}
	return ledger.Proof{Standing: ledger.Unconfirmed}, err
}

// isRefuted is [ProofOf] for that one question, which needs no files.
func isRefuted(tx *txn.Tx, r ledger.Record) (bool, error) {
	if !r.Kind.IsClaim() || len(r.Evidence) == 0 {
		return false, nil
	}
	runs, err := tx.Store.Runs(r.ID, tx.Tree.Root)
	return len(runs) > 0 && !runs[0].Met, err
}

// A premise is an entry that another rests on.
type premise struct {
	ledger.Record
	Refuted bool
}

// ShakyPremises returns those of a live entry's premises that are withdrawn or
// refuted, or rest at any remove on one that is. The fold knows only of the first.
func ShakyPremises(tx *txn.Tx, r ledger.Record) ([]premise, error) {
	direct, err := tx.Store.Lookup(r.Because...)
	if err != nil || !r.Status.Live() {
		return nil, err
	}
	var shaky []premise
	for _, p := range direct {
		refuted, err := firstRefuted(tx, p, r.ID)
		if err != nil {
			return nil, err
		}
		if refuted != "" || slices.Contains(r.Flagged, p.ID) {
			shaky = append(shaky, premise{p, refuted == p.ID})
		}
	}
	return shaky, nil
}

// firstRefuted returns the nearest refuted claim that is from or a premise of it,
// not going through the entry that asks.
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

// RestingOn returns the live entries that rest on any of premises, at any remove.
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
				seen[d.ID], all = true, append(all, d)
			}
		}
	}
	return all[len(premises):], nil
}
