package evidence

import (
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/txn/survey"
	"github.com/baton/baton/internal/ops/view"
)

// A RecordChange is the write that stores the receipts of one run, in the form in which
// it can wait in the spool.
type RecordChange struct {
	Receipts []recordedRun `json:"receipts"`
	// NoRerun takes back the permission to run the command again.
	NoRerun bool `json:"no_rerun,omitzero"`

	// permit gives that permission. It is not stored, since a write from the spool gives none.
	permit bool

	// Apply sets these.
	first  ledger.Record // the first receipt
	claims []ledger.Hash // all that the receipts are evidence for
}

// A recordedRun is a receipt, the files that it covers, and the claims that it is evidence for.
type recordedRun struct {
	Receipt  ledger.Entry       `json:"receipt"`
	Manifest ledger.Hash        `json:"manifest,omitempty"`
	Pieces   [][]byte           `json:"pieces,omitempty"`
	Claims   []ledger.Hash      `json:"claims,omitempty"`
	Finding  *entries.AddChange `json:"finding,omitempty"`
}

// change returns a receipt for each target, given the worktree before and after the run.
func (c *checkRun) change(l *txn.Ledger, result *receipt.Result, before, after *survey.Survey) (*RecordChange, error) {
	rec := &RecordChange{permit: c.permit, NoRerun: c.noRerun}
	for _, t := range c.targets {
		e := ReceiptFor(l, result, c.dir, t.expect)
		then, _ := before.Manifest(t.on) // files that cannot be read give a receipt that verifies nothing
		now, _ := after.Manifest(t.on)
		receipt.Cover(e.Run, then, now)
		e.On = t.on
		e, err := e.Normalize()
		if err != nil {
			return nil, err
		}

		run := recordedRun{Receipt: e}
		if then != nil {
			run.Manifest, run.Pieces = then.Index(), then.Pieces()
		}
		if result.Interrupted { // it is evidence for nothing
			run.Receipt.Run.Files = ""
		} else {
			run.Claims, run.Finding = t.claims, t.finding
		}
		rec.Receipts = append(rec.Receipts, run)
	}
	return rec, nil
}

// ReceiptFor returns the entry for a command that ran in dir, a path from the top of the
// worktree. The entry covers no files yet, and is not stored: see [AddReceipt].
func ReceiptFor(l *txn.Ledger, result *receipt.Result, dir string, expect receipt.Expectation) ledger.Entry {
	e := result.Receipt(dir, expect)
	e.Scope = ledger.Project
	e.Nonce = store.Nonce()
	e.Run.Commit = l.Tree.Commit
	return e
}

// SpoolName implements [txn.Change].
func (*RecordChange) SpoolName() string { return "record" }

// Apply implements [txn.Change].
func (rec *RecordChange) Apply(tx *txn.Tx) error {
	rec.claims = nil
	for i, run := range rec.Receipts {
		r, claims, err := run.apply(tx)
		if err != nil {
			return err
		}
		if i == 0 {
			rec.first = r
		}
		rec.claims = append(rec.claims, claims...)
	}
	run := rec.first.Entry.Run
	if run == nil || len(run.Argv) == 0 {
		return nil
	}
	queued := tx.RequestID != ""
	permits := rec.permit && !queued && len(rec.claims) > 0
	if !permits && !rec.NoRerun {
		return nil
	}
	return tx.Store.SetPermission(run.Dir, run.Argv, !rec.NoRerun)
}

// apply stores the receipt, and returns it with the claims that now cite it.
func (p recordedRun) apply(tx *txn.Tx) (ledger.Record, []ledger.Hash, error) {
	r, err := AddReceipt(tx, p.Receipt)
	if err != nil {
		return r, nil, err
	}
	run := store.Run{Receipt: r.ID, Root: tx.Tree.Root, Met: r.Entry.Run.Met, Manifest: p.Manifest}
	if err := tx.Store.AddRun(run, p.Pieces); err != nil {
		return r, nil, err
	}
	var claims []ledger.Hash
	if p.Finding != nil {
		if err := p.Finding.Apply(tx); err != nil {
			return r, nil, err
		}
		claims = append(claims, p.Finding.ID)
	}
	claims = append(claims, p.Claims...)
	for _, id := range claims {
		if err := Cite(tx, id, r.ID); err != nil {
			return r, nil, err
		}
		if err := view.Prove(tx, id, r); err != nil {
			return r, nil, err
		}
	}
	return r, claims, nil
}

// AddReceipt puts a receipt in the local log, where it stays until a shared entry cites it.
// It refuses any other kind of entry, and a receipt that the ledger has already.
func AddReceipt(tx *txn.Tx, e ledger.Entry) (ledger.Record, error) {
	e, err := e.Normalize()
	if err != nil {
		return ledger.Record{}, err
	}
	erased, err := tx.Store.Erased()
	if err != nil {
		return ledger.Record{}, err
	}
	e = e.Masked(erased.Mask)
	_, known, err := tx.Store.Record(e.ID())
	if err != nil {
		return ledger.Record{}, err
	}
	if known || e.Kind != ledger.Receipt {
		return ledger.Record{}, ledger.Invalidf("it is not a new receipt")
	}
	task, err := tx.WorkingTask()
	if err != nil {
		return ledger.Record{}, err
	}
	if err := tx.Append([]ledger.Event{e.Add(true)}, task.ID, e.Body()); err != nil {
		return ledger.Record{}, err
	}
	r, _, err := tx.Store.Record(e.ID())
	return r, err
}

// Cite links an entry, which must exist, to the entries that are its evidence.
func Cite(tx *txn.Tx, id ledger.Hash, evidence ...ledger.Hash) error {
	r, known, err := tx.Store.Record(id)
	if err != nil {
		return err
	}
	if !known {
		return ledger.NotFoundf("unknown id %q", id.Short())
	}
	records, err := tx.Store.Lookup(evidence...)
	if err != nil {
		return err
	}
	return tx.AppendWhy(ledger.PlanEvidence(r, records...), "")
}
