package transfer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A packing is the entries that are chosen to leave the clone with a task.
type packing struct {
	*txn.Tx
	task     ledger.Record
	from     ledger.Scope // whose entries leave as the task's: its own, or for a subtask its parent's
	private  bool
	records  map[ledger.Hash]ledger.Record
	withheld map[ledger.Hash]bool
}

func newPacking(tx *txn.Tx, task ledger.Record, private bool) *packing {
	return &packing{
		Tx: tx, task: task, from: ledger.TaskScope(task.ID), private: private && tx.SeesPrivate(),
		records: map[ledger.Hash]ledger.Record{}, withheld: map[ledger.Hash]bool{},
	}
}

// addTask takes the task's entries, the project's live ones, and the effects of
// either. A delegate answers only with what it wrote for its subtask.
func (p *packing) addTask() error {
	project := store.Query{Kinds: ledger.Authored(), Scopes: []ledger.Scope{ledger.Project}, Live: true}
	effects := store.Query{Kinds: []ledger.Kind{ledger.Effect}, Task: p.task.ID, OrNoTask: true}
	if p.task.Entry.For != "" {
		project.Task, effects.OrNoTask = p.task.ID, false
	}
	for _, q := range []store.Query{{Kinds: ledger.Authored(), Scopes: []ledger.Scope{p.from}}, project, effects} {
		if err := p.add(p.Store.Records(q)); err != nil {
			return err
		}
	}
	if p.task.Entry.For == "" {
		return p.add(view.UnsettledEffects(p.Tx))
	}
	// The claims that it ran a command for, whoever wrote them.
	claims, err := p.Store.Records(store.Query{Kinds: ledger.Claims(), Scopes: project.Scopes, Live: true})
	for i := 0; i < len(claims) && err == nil; i++ {
		var proof ledger.Proof
		if proof, err = view.ProofOf(p.Tx, claims[i]); err == nil && p.madeForTask(proof.Receipt) {
			err = p.add(claims[i:i+1], nil)
		}
	}
	return err
}

// add takes the result of a query, with what those entries rest on and replace.
func (p *packing) add(queue []ledger.Record, err error) error {
	for queue = slices.Clone(queue); len(queue) > 0 && err == nil; queue = queue[1:] {
		r := queue[0]
		switch _, had := p.records[r.ID]; {
		case r.Kind == ledger.Effect && r.Status == ledger.Redacted:
			p.Note("the effect %s is redacted and cannot leave, so nothing stops the receiver from repeating it", r.Ref)
			continue
		case had, r.Entry.Text == "", r.Kind.HasBrief(), r.Scope != ledger.Project && r.Scope != p.from:
			continue
		case r.Private && !p.private && r.Kind != ledger.Receipt:
			p.withheld[r.ID] = true
			continue
		}
		p.records[r.ID] = r
		var evidence []ledger.Hash
		var linked []ledger.Record
		if evidence, err = p.evidenceOf(r); err == nil {
			linked, err = p.Store.Lookup(slices.Concat(supersededBy(r), r.Because, evidence)...)
		}
		queue = append(queue, linked...)
	}
	return err
}

// supersededBy returns what r supersedes, or waits for leave to.
func supersededBy(r ledger.Record) []ledger.Hash {
	ids := slices.Clone(r.Replaces)
	for _, c := range r.Challenges {
		if c.Op == ledger.OpLink {
			ids = append(ids, c.Target)
		}
	}
	return ids
}

// evidenceOf returns what r cites. Of a claim's receipts, that is only the one
// which its standing rests on: an older one would say something else.
func (p *packing) evidenceOf(r ledger.Record) ([]ledger.Hash, error) {
	proof, err := view.ProofOf(p.Tx, r)
	if err != nil || proof.Receipt.ID == "" {
		return r.Evidence, err
	}
	cited, err := p.Store.Lookup(r.Evidence...)
	ids := []ledger.Hash{proof.Receipt.ID}
	for _, e := range cited {
		if e.Kind != ledger.Receipt {
			ids = append(ids, e.ID)
		}
	}
	return ids, err
}

func (p *packing) madeForTask(r ledger.Record) bool { return r.Task == p.task.ID && r.Origin == nil }

// oldestFirst returns the records in the order in which the receiver must add them.
func (p *packing) oldestFirst() []ledger.Record {
	return slices.SortedFunc(maps.Values(p.records), func(a, b ledger.Record) int { return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID)) })
}

func (p *packing) count() (n int) {
	for _, r := range p.records {
		if r.Kind != ledger.Receipt {
			n++
		}
	}
	return n
}

// leaving returns an entry as it leaves: in the scope of the task that it leaves with.
func (p *packing) leaving(e ledger.Entry) ledger.Entry {
	if e.Scope != ledger.Project {
		e.Scope = ledger.TaskScope(p.task.ID)
	}
	return e
}

func (p *packing) items() ([]envelope.Item, error) {
	var items []envelope.Item
	for _, r := range append([]ledger.Record{p.task}, p.oldestFirst()...) {
		proof, err := view.ProofOf(p.Tx, r)
		if err != nil {
			return nil, err
		}
		evidence, err := p.evidenceOf(r)
		if err != nil {
			return nil, err
		}
		it := envelope.NewItem(p.leaving(r.Entry))
		it.Status, it.Authority, it.Actor, it.Time, it.Outcome = r.Status, r.Authority, r.Actor, r.When(), r.Outcome
		it.Private, it.Standing, it.OfTask = r.Private && r.Kind.IsAuthored(), proof.Standing, p.madeForTask(r) || p.madeForTask(proof.Receipt)
		if r.Origin != nil && r.Authority == ledger.ByAgent {
			it.Authority, it.Actor = r.Origin.Authority, r.Origin.Actor
		}
		it.Supersedes, it.Because, it.Evidence = p.packed(supersededBy(r)), p.packed(r.Because), p.packed(evidence)
		if it.Reason, err = p.Store.Reason(r.Reason); err != nil {
			return nil, err
		}
		items = append(items, it)
	}
	return items, nil
}

// packed returns the ids by which those of the entries that leave are known there.
func (p *packing) packed(ids []ledger.Hash) []ledger.Hash {
	var list []ledger.Hash
	for _, id := range ids {
		if r, ok := p.records[id]; ok {
			list = append(list, p.leaving(r.Entry).ID())
		}
	}
	return list
}

// bundle returns the yaml form. With no recorded goal, its task is the request.
func (p *packing) bundle(t *envelope.Trail, request string) ([]byte, error) {
	b := bundle.Bundle{UserSaid: t.Turns()}
	for _, r := range p.oldestFirst() {
		proof, err := view.ProofOf(p.Tx, r)
		if err != nil {
			return nil, err
		}
		if r.Status.Live() && !r.Usurps() && r.Outcome != ledger.NotDone {
			b.Add(r, proof)
		}
	}
	b.Task = cmp.Or(b.Task, text.Head(request, 2000))
	return b.YAML()
}

// leaves reports whether an entry leaves the clone with the task.
func (p *packing) leaves(id ledger.Hash) bool {
	_, chosen := p.records[id]
	return chosen
}
