package view

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// Prove lets the receipts among evidence count towards the standing of the claim with this id.
// Only those that were made in this clone do. It does nothing for an entry that is no claim.
func Prove(tx *txn.Tx, id ledger.Hash, evidence ...ledger.Record) error {
	defer clear(tx.Proofs)
	claim, _, err := tx.Store.Record(id)
	if err != nil || !claim.Kind.IsClaim() {
		return err
	}
	for _, e := range evidence {
		if e.Entry.Run == nil {
			continue
		}
		if !bearsOn(tx, e.Entry, claim) {
			tx.Note("%s does not pass the check %s: only a run of the check's own command does", e.Ref, claim.Ref)
			continue
		}
		may, err := MayTest(tx, claim, e.Entry.Text, e.Entry.Run.Dir)
		if err != nil {
			return err
		}
		if !may {
			tx.Note("%s does not pass the check %s: only a person can choose its test", e.Ref, claim.Ref)
			continue
		}
		if err := tx.Store.Prove(id, e.ID); err != nil {
			return err
		}
	}
	return nil
}

// ProofOf returns how a claim is known. It is zero for an entry that is no claim.
func ProofOf(tx *txn.Tx, claim ledger.Record) (ledger.Proof, error) {
	if known, ok := tx.Proofs[claim.ID]; ok || !claim.Kind.IsClaim() {
		return known, nil
	}
	proof, err := findProof(tx, claim)
	tx.Proofs[claim.ID] = proof
	return proof, err
}

func findProof(tx *txn.Tx, claim ledger.Record) (ledger.Proof, error) {
	if len(claim.Evidence) == 0 {
		return ledger.Proof{Standing: ledger.Unconfirmed}, nil
	}
	proof, err := provedHere(tx, claim)
	switch {
	case err != nil:
		return proof, err
	case proof.Standing == "":
		return ProofFromReceipts(tx, claim)
	case proof.Standing != ledger.Verified:
		return proof, nil
	}
	proof.FailedIn, err = failedSince(tx, proof.Receipt)
	if proof.FailedIn != "" {
		proof.Standing = ledger.Stale
	}
	return proof, err
}

// provedHere returns what this clone's runs show of a claim, or a zero proof if they show nothing.
// The latest run decides. But if that is stale, an earlier success may still match the files, as
// when an edit was undone.
func provedHere(tx *txn.Tx, claim ledger.Record) (ledger.Proof, error) {
	runs, err := RunsOf(tx, claim)
	if err != nil || len(runs) == 0 {
		return ledger.Proof{}, err
	}
	if !runs[0].Met {
		proof, err := proofOfRun(tx, runs[0])
		proof.Standing = ledger.Refuted
		return proof, err
	}
	var latest ledger.Proof
	for _, run := range runs {
		if !run.Met {
			break // a success from before a failure no longer counts
		}
		proof, err := proofOfRun(tx, run)
		if err != nil || proof.Standing == ledger.Verified {
			return proof, err
		}
		if latest.Standing == "" && proof.Standing != "" {
			latest = proof
		}
	}
	return latest, nil
}

// proofOfRun compares the files that a run covered with the worktree's, whether or not the run
// succeeded. The proof has no standing if the receipt has been redacted.
func proofOfRun(tx *txn.Tx, run store.Run) (ledger.Proof, error) {
	r, _, err := tx.Store.Record(run.Receipt)
	if err != nil {
		return ledger.Proof{}, err
	}
	ran := r.Entry.Run
	if ran == nil {
		return ledger.Proof{Receipt: r}, nil
	}
	proof := ledger.Proof{Standing: ledger.Stale, Receipt: r, Changed: ran.Changed}
	if ran.Files == "" { // nobody knows which files it ran on
		proof.Standing = ledger.Observed
		return proof, nil
	}
	if len(ran.Changed) > 0 { // they changed while it ran
		return proof, nil
	}
	// Large files are read only if the answer depends on them.
	for _, survey := range []func([]string) (*receipt.Manifest, error){tx.Survey.Glance, tx.Survey.Manifest} {
		now, err := survey(r.Entry.On)
		if err != nil {
			tx.Note("claims are taken as stale, since their files cannot be read: %v", err)
			proof.Unchecked = true
			return proof, nil
		}
		if now.Digest == ran.Files {
			proof.Standing = ledger.Verified
			return proof, nil
		}
		diff, err := now.Compare(run.Manifest, tx.Store.Piece)
		proof.Changed = diff.Paths
		if err != nil || len(diff.Paths) > 0 {
			return proof, err
		}
		if diff.Known && !diff.Unsure {
			proof.Standing = ledger.Verified
			return proof, nil
		}
	}
	return proof, nil
}

// ProofFromReceipts returns how a claim is known without this clone's own runs. It is observed if
// a receipt from anywhere bears on it, and else unconfirmed.
func ProofFromReceipts(tx *txn.Tx, claim ledger.Record) (ledger.Proof, error) {
	receipts, err := tx.Store.Receipts(claim.ID)
	if err != nil {
		return ledger.Proof{Standing: ledger.Unconfirmed}, err
	}
	for _, r := range receipts {
		if bearsOn(tx, r.Entry, claim) && (r.Actor.Person || !needsPersonsTest(claim)) {
			return ledger.Proof{Standing: ledger.Observed, Receipt: r}, nil
		}
	}
	return ledger.Proof{Standing: ledger.Unconfirmed}, nil
}
