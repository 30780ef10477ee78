package ops

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
)

// A recording is the receipts of one run.
type recording struct {
	Receipts []proving `json:"receipts"`

	NoRerun bool `json:"no_rerun,omitzero"`

	leave  bool // not stored, since the spool gives none
	first  ledger.Record
	claims []ledger.Hash
}

// A proving is a receipt, and the claims that it is evidence for.
type proving struct {
	Receipt  ledger.Entry  `json:"receipt"`
	Manifest ledger.Hash   `json:"manifest,omitempty"`
	Pieces   [][]byte      `json:"pieces,omitempty"`
	Claims   []ledger.Hash `json:"claims,omitempty"`
	Finding  *adding       `json:"finding,omitempty"`
}

func (l *Ledger) recordingOf(t *trial, result *receipt.Result, before, after *survey) (rec *recording, err error) {
	rec = &recording{leave: t.leave != nil && *t.leave, NoRerun: t.leave != nil && !*t.leave}
	for _, a := range t.aims {
		e := l.receiptFor(result, t.dir, a.expect)
		then, _ := before.manifest(a.on)
		now, _ := after.manifest(a.on)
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

func (l *Ledger) receiptFor(result *receipt.Result, dir string, expect receipt.Expectation) ledger.Entry {
	e := result.Receipt(dir, expect)
	e.Scope, e.Nonce, e.Run.Commit = ledger.Project, store.Nonce(), l.tree.Commit
	return e
}

// SpoolName implements [change].
func (*recording) SpoolName() string { return "record" }

// Apply implements [change].
func (rec *recording) Apply(o *op) error {
	rec.claims = nil
	for i, p := range rec.Receipts {
		r, claims, err := p.apply(o)
		if err != nil {
			return err
		}
		if rec.claims = append(rec.claims, claims...); i == 0 {
			rec.first = r
		}
	}
	if run := rec.first.Entry.Run; run != nil && len(run.Argv) > 0 && (rec.NoRerun || rec.leave && o.request == "" && len(rec.claims) > 0) {
		return o.tx.SetLeave(run.Dir, run.Argv, !rec.NoRerun)
	}
	return nil
}

func (p proving) apply(o *op) (r ledger.Record, claims []ledger.Hash, err error) {
	if r, err = o.addReceipt(p.Receipt); err != nil {
		return r, nil, err
	}
	if err := o.tx.AddRun(store.Run{Receipt: r.ID, Root: o.tree.Root, Met: r.Entry.Run.Met, Manifest: p.Manifest}, p.Pieces); err != nil {
		return r, nil, err
	}
	if claims = slices.Clone(p.Claims); p.Finding != nil {
		if err := p.Finding.Apply(o); err != nil {
			return r, nil, err
		}
		claims = slices.Insert(claims, 0, p.Finding.id)
	}
	for _, id := range claims {
		if err := o.cite(id, r.ID); err != nil {
			return r, nil, err
		}
		if err := o.prove(id, r); err != nil {
			return r, nil, err
		}
	}
	return r, claims, nil
}

// addReceipt puts a receipt in the local log, where it stays until a shared entry cites it.
func (o *op) addReceipt(e ledger.Entry) (ledger.Record, error) {
	e, err := e.Normalize()
	if err != nil {
		return ledger.Record{}, err
	}
	if _, known, err := o.tx.Record(e.ID()); err != nil || known || e.Kind != ledger.Receipt {
		return ledger.Record{}, cmp.Or(err, ledger.Invalidf("it is not a new receipt"))
	}
	task, err := o.workingTask()
	if err == nil {
		err = o.append([]ledger.Event{e.Add(true)}, task.ID, e.Body())
	}
	if err != nil {
		return ledger.Record{}, err
	}
	r, _, err := o.tx.Record(e.ID())
	return r, err
}

// cite links an entry to its evidence.
func (o *op) cite(id ledger.Hash, evidence ...ledger.Hash) error {
	r, ok, err := o.tx.Record(id)
	if err != nil || !ok {
		return cmp.Or(err, ledger.NotFoundf("unknown id %q", id.Short()))
	}
	records, err := o.tx.Lookup(evidence...)
	if err != nil {
		return err
	}
	return o.appendWhy(ledger.PlanEvidence(r, records...), "")
}
