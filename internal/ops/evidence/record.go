package evidence

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A RecordChange is the receipts of one run.
type RecordChange struct {
	Receipts []proving `json:"receipts"`

	NoRerun bool `json:"no_rerun,omitzero"`

	leave  bool // not stored, since the spool gives none
	first  ledger.Record
	claims []ledger.Hash
}

// A proving is a receipt, and the claims that it is evidence for.
type proving struct {
	Receipt  ledger.Entry       `json:"receipt"`
	Manifest ledger.Hash        `json:"manifest,omitempty"`
	Pieces   [][]byte           `json:"pieces,omitempty"`
	Claims   []ledger.Hash      `json:"claims,omitempty"`
	Finding  *entries.AddChange `json:"finding,omitempty"`
}

func recordingOf(l *txn.Ledger, t *checkRun, result *receipt.Result, before, after *txn.Survey) (rec *RecordChange, err error) {
	rec = &RecordChange{leave: t.leave != nil && *t.leave, NoRerun: t.leave != nil && !*t.leave}
	for _, a := range t.aims {
		e := ReceiptFor(l, result, t.dir, a.expect)
		then, _ := before.Manifest(a.on)
		now, _ := after.Manifest(a.on)
		receipt.Cover(e.Run, then, now)
		e.On = a.on

		p := proving{Claims: a.claims, Finding: a.finding}
		if p.Receipt, err = e.Normalize(); err != nil {
			return nil, err
		}
		if then != nil {
			p.Manifest, p.Pieces = then.Index(), then.Pieces()
		}
		if result.Interrupted {
			p.Claims, p.Finding, p.Receipt.Run.Files = nil, nil, ""
		}
		rec.Receipts = append(rec.Receipts, p)
	}
	return rec, nil
}

func ReceiptFor(l *txn.Ledger, result *receipt.Result, dir string, expect receipt.Expectation) ledger.Entry {
	e := result.Receipt(dir, expect)
	e.Scope, e.Nonce, e.Run.Commit = ledger.Project, store.Nonce(), l.Tree.Commit
	return e
}

// SpoolName implements [txn.Change].
func (*RecordChange) SpoolName() string { return "record" }

// Apply implements [txn.Change].
func (rec *RecordChange) Apply(tx *txn.Tx) error {
	rec.claims = nil
	for i, p := range rec.Receipts {
		r, claims, err := p.apply(tx)
		if err != nil {
			return err
		}
		if rec.claims = append(rec.claims, claims...); i == 0 {
			rec.first = r
		}
	}
	if run := rec.first.Entry.Run; run != nil && len(run.Argv) > 0 && (rec.NoRerun || rec.leave && tx.RequestID == "" && len(rec.claims) > 0) {
		return tx.Store.SetLeave(run.Dir, run.Argv, !rec.NoRerun)
	}
	return nil
}

func (p proving) apply(tx *txn.Tx) (r ledger.Record, claims []ledger.Hash, err error) {
	if r, err = AddReceipt(tx, p.Receipt); err != nil {
		return r, nil, err
	}
	if err := tx.Store.AddRun(store.Run{Receipt: r.ID, Root: tx.Tree.Root, Met: r.Entry.Run.Met, Manifest: p.Manifest}, p.Pieces); err != nil {
		return r, nil, err
	}
	if claims = slices.Clone(p.Claims); p.Finding != nil {
		if err := p.Finding.Apply(tx); err != nil {
			return r, nil, err
		}
		claims = slices.Insert(claims, 0, p.Finding.ID)
	}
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
func AddReceipt(tx *txn.Tx, e ledger.Entry) (ledger.Record, error) {
	e, err := e.Normalize()
	if err != nil {
		return ledger.Record{}, err
	}
	if _, known, err := tx.Store.Record(e.ID()); err != nil || known || e.Kind != ledger.Receipt {
		return ledger.Record{}, cmp.Or(err, ledger.Invalidf("it is not a new receipt"))
	}
	task, err := tx.WorkingTask()
	if err == nil {
		err = tx.Append([]ledger.Event{e.Add(true)}, task.ID, e.Body())
	}
	if err != nil {
		return ledger.Record{}, err
	}
	r, _, err := tx.Store.Record(e.ID())
	return r, err
}

// Cite links an entry to its evidence.
func Cite(tx *txn.Tx, id ledger.Hash, evidence ...ledger.Hash) error {
	r, ok, err := tx.Store.Record(id)
	if err != nil || !ok {
		return cmp.Or(err, ledger.NotFoundf("unknown id %q", id.Short()))
	}
	records, err := tx.Store.Lookup(evidence...)
	if err != nil {
		return err
	}
	return tx.AppendWhy(ledger.PlanEvidence(r, records...), "")
}
