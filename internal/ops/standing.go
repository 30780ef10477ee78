package ops

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// prove lets those of evidence that are receipts of this clone bear on a claim.
func (o *op) prove(id ledger.Hash, evidence ...ledger.Record) error {
	claim, _, err := o.tx.Record(id)
	for i := 0; i < len(evidence) && err == nil && claim.Kind.IsClaim(); i++ {
		if e := evidence[i]; bearsOn(e.Entry, claim) {
			err = o.tx.Prove(id, e.ID)
		} else if e.Entry.Run != nil {
			o.note("%s does not pass the check %s: only a run of the check's own command does", e.Ref, claim.Ref)
		}
	}
	clear(o.proofs)
	return err
}

// proof returns how a claim is known. It is zero for an entry that is no claim.
func (o *op) proof(claim ledger.Record) (p ledger.Proof, err error) {
	if known, ok := o.proofs[claim.ID]; ok || !claim.Kind.IsClaim() {
		return known, nil
	}
	if p.Standing = ledger.Unconfirmed; len(claim.Evidence) > 0 {
		if p, err = o.provedHere(claim); err == nil && p.Standing == "" {
			p, err = o.provedElsewhere(claim)
		}
	}
	o.proofs[claim.ID] = p
	return p, err
}

// provedHere goes by the latest run. If that is stale, an earlier one may still
// be of the files as they are, as when an edit was undone.
func (o *op) provedHere(claim ledger.Record) (ledger.Proof, error) {
	runs, err := o.tx.Runs(claim.ID, o.tree.Root)
	if err != nil {
		return ledger.Proof{}, err
	}
	var latest ledger.Proof
	for i, run := range runs {
		r, _, err := o.tx.Record(run.Receipt)
		if err != nil || !run.Met && i > 0 {
			return latest, err
		}
		p := ledger.Proof{Standing: ledger.Refuted, Receipt: r}
		if r.Entry.Run != nil {
			if p, err = o.freshness(r, run); err != nil {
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
func (o *op) freshness(r ledger.Record, run store.Run) (ledger.Proof, error) {
	p := ledger.Proof{Standing: ledger.Stale, Receipt: r, Changed: r.Entry.Run.Changed}
	if r.Entry.Run.Files == "" {
		p.Standing = ledger.Observed // nobody knows which files it ran on
	}
	if p.Standing != ledger.Stale || len(p.Changed) > 0 {
		return p, nil
	}
	now, err := o.files.manifest(r.Entry.On)
	if err != nil {
		if note := "claims are taken as stale, since their files cannot be read: " + err.Error(); !slices.Contains(o.notes, note) {
			o.note("%s", note)
		}
		return p, nil
	}
	same := now.Digest == r.Entry.Run.Files
	if !same {
		var known bool
		p.Changed, known, err = now.Changed(run.Manifest, o.tx.Piece)
		same = known && len(p.Changed) == 0
	}
	if same {
		p.Standing = ledger.Verified
	}
	return p, err
}

func (o *op) provedElsewhere(claim ledger.Record) (ledger.Proof, error) {
	receipts, err := o.tx.Receipts(claim.ID)
	if i := slices.IndexFunc(receipts, func(r ledger.Record) bool { return bearsOn(r.Entry, claim) }); i >= 0 {
		return ledger.Proof{Standing: ledger.Observed, Receipt: receipts[i]}, err
	}
	return ledger.Proof{Standing: ledger.Unconfirmed}, err
}

// isRefuted is [op.proof] for that one question, which needs no files.
func (o *op) isRefuted(r ledger.Record) (bool, error) {
	if !r.Kind.IsClaim() || len(r.Evidence) == 0 {
		return false, nil
	}
	runs, err := o.tx.Runs(r.ID, o.tree.Root)
	return len(runs) > 0 && !runs[0].Met, err
}

// A premise is an entry that another rests on.
type premise struct {
	ledger.Record
	refuted bool
}

// shakyPremises returns those of a live entry's premises that are withdrawn or
// refuted, or rest at any remove on one that is. The fold knows only of the first.
func (o *op) shakyPremises(r ledger.Record) ([]premise, error) {
	direct, err := o.tx.Lookup(r.Because...)
	if err != nil || !r.Status.Live() {
		return nil, err
	}
	var shaky []premise
	for _, p := range direct {
		refuted, err := o.firstRefuted(p, r.ID)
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
func (o *op) firstRefuted(from ledger.Record, asking ledger.Hash) (ledger.Hash, error) {
	seen := map[ledger.Hash]bool{asking: true}
	for queue := []ledger.Record{from}; len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		if seen[r.ID] || !r.Status.Live() {
			continue
		}
		seen[r.ID] = true
		if refuted, err := o.isRefuted(r); err != nil || refuted {
			return r.ID, err
		}
		further, err := o.tx.Lookup(r.Because...)
		if err != nil {
			return "", err
		}
		queue = append(queue, further...)
	}
	return "", nil
}
