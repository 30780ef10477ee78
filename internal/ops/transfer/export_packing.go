package transfer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A packing is the entries that are chosen to be exported with a task.
type packing struct {
	*txn.Tx
	task     ledger.Record
	from     ledger.Scope // whose entries are exported as the task's: its own, or for a subtask its parent's
	private  bool         // private entries are exported too
	records  map[ledger.Hash]ledger.Record
	withheld map[ledger.Hash]bool // the private entries that would have been chosen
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
	isSubtask := p.task.Entry.For != ""
	own := store.Query{Kinds: ledger.Authored(), Scopes: []ledger.Scope{p.from}}
	project := store.Query{Kinds: ledger.Authored(), Scopes: []ledger.Scope{ledger.Project}, Live: true}
	effects := store.Query{Kinds: []ledger.Kind{ledger.Effect}, Task: p.task.ID, OrNoTask: !isSubtask}
	if isSubtask {
		project.Task = p.task.ID
	}
	for _, q := range []store.Query{own, project, effects} {
		if err := p.addQuery(q); err != nil {
			return err
		}
	}
	if isSubtask {
		return p.addTestedClaims()
	}
	return p.addUnsettledEffects()
}

// addTestedClaims takes the project's claims that a command was run for during the task,
// whoever wrote them.
func (p *packing) addTestedClaims() error {
	q := store.Query{Kinds: ledger.Claims(), Scopes: []ledger.Scope{ledger.Project}, Live: true}
	claims, err := p.Store.Records(q)
	if err != nil {
		return err
	}
	for _, claim := range claims {
		proof, err := view.ProofOf(p.Tx, claim)
		if err != nil {
			return err
		}
		if !p.madeForTask(proof.Receipt) {
			continue
		}
		if err := p.add(claim); err != nil {
			return err
		}
	}
	return nil
}

func (p *packing) addUnsettledEffects() error {
	unsettled, err := view.UnsettledEffects(p.Tx)
	if err != nil {
		return err
	}
	return p.add(unsettled...)
}

func (p *packing) addQuery(q store.Query) error {
	records, err := p.Store.Records(q)
	if err != nil {
		return err
	}
	return p.add(records...)
}

// add takes records, with what they rest on and replace.
func (p *packing) add(records ...ledger.Record) error {
	for queue := slices.Clone(records); len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		ofOtherTask := r.Scope != ledger.Project && r.Scope != p.from
		switch {
		case r.Kind == ledger.Effect && r.Status == ledger.Redacted:
			p.Note("the effect %s is redacted and cannot be exported, "+
				"so nothing stops the receiver from repeating it", r.Ref)
			continue
		case p.has(r.ID), r.Entry.Text == "", r.Kind.HasBrief(), ofOtherTask:
			continue
		case r.Private && !p.private && r.Kind != ledger.Receipt:
			p.withheld[r.ID] = true
			continue
		}
		p.records[r.ID] = r
		evidence, err := p.evidenceOf(r)
		if err != nil {
			return err
		}
		linked, err := p.Store.Lookup(slices.Concat(supersededBy(r), r.Because, evidence)...)
		if err != nil {
			return err
		}
		queue = append(queue, linked...)
	}
	return nil
}

// supersededBy returns what r supersedes, or has proposed to.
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

// madeForTask reports whether r was written in this clone during the task, and not imported.
func (p *packing) madeForTask(r ledger.Record) bool { return r.Task == p.task.ID && r.Origin == nil }

// steps returns the task's trail, without the texts of private entries that are not exported.
func (p *packing) steps() ([]trail.Step, error) {
	steps, err := briefing.TaskSteps(p.Tx, p.task)
	if err != nil {
		return nil, err
	}
	steps, err = p.Censor(steps, p.has)
	if err != nil {
		return nil, err
	}
	return everywhere.Censor(p.Tx, steps)
}

// oldestFirst returns the records in the order in which the receiver must add them.
func (p *packing) oldestFirst() []ledger.Record {
	return slices.SortedFunc(maps.Values(p.records), func(a, b ledger.Record) int {
		return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID))
	})
}

func (p *packing) count() (n int) {
	for _, r := range p.records {
		if r.Kind != ledger.Receipt {
			n++
		}
	}
	return n
}

// rescoped returns an entry as it is exported: in the scope of the task that it goes with.
func (p *packing) rescoped(e ledger.Entry) ledger.Entry {
	if e.Scope != ledger.Project {
		e.Scope = ledger.TaskScope(p.task.ID)
	}
	return e
}

// items returns the task and then the packed entries, as an envelope holds them.
func (p *packing) items() ([]envelope.Item, error) {
	var items []envelope.Item
	for _, r := range append([]ledger.Record{p.task}, p.oldestFirst()...) {
		it, err := p.item(r)
		if err != nil {
			return nil, err
		}
		items = append(items, it)
	}
	return items, nil
}

func (p *packing) item(r ledger.Record) (envelope.Item, error) {
	proof, err := view.ProofOf(p.Tx, r)
	if err != nil {
		return envelope.Item{}, err
	}
	evidence, err := p.evidenceOf(r)
	if err != nil {
		return envelope.Item{}, err
	}
	reason, err := p.Store.Reason(r.Reason)
	if err != nil {
		return envelope.Item{}, err
	}
	it := envelope.NewItem(p.rescoped(r.Entry))
	it.Status = r.Status
	it.Reason = reason
	it.Time = r.When()
	it.Outcome = r.Outcome
	it.Standing = proof.Standing
	it.Private = r.Private && r.Kind.IsAuthored()
	it.OfTask = p.madeForTask(r) || p.madeForTask(proof.Receipt)
	it.Supersedes = p.packed(supersededBy(r))
	it.Because = p.packed(r.Because)
	it.Evidence = p.packed(evidence)
	it.Authority, it.Actor = r.Authority, r.Actor
	if r.Origin != nil && r.Authority == ledger.ByAgent { // it was imported, so pass on what its file said
		it.Authority, it.Actor = r.Origin.Authority, r.Origin.Actor
	}
	return it, nil
}

// packed returns the ids by which the receiver knows those of the entries that are exported.
func (p *packing) packed(ids []ledger.Hash) []ledger.Hash {
	var list []ledger.Hash
	for _, id := range ids {
		if r, ok := p.records[id]; ok {
			list = append(list, p.rescoped(r.Entry).ID())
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
		if r.Status.Live() && !r.AwaitsSuperseding() && r.Outcome != ledger.NotDone {
			b.Add(r, proof)
		}
	}
	b.Task = cmp.Or(b.Task, text.Head(request, 2000))
	return b.YAML()
}

// has reports whether an entry is exported with the task.
func (p *packing) has(id ledger.Hash) bool {
	_, chosen := p.records[id]
	return chosen
}
