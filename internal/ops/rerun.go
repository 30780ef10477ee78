package ops

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
)

// This file decides which recorded commands are run again, and which may be.

// A rerun is the way to test one claim again.
type rerun struct {
	claim   ledger.Record
	argv    []string
	dir     string
	aim     aim
	millis  int64
	leave   bool
	refusal string // why it can never be run
}

func (o *op) chooseReruns(opts VerifyOptions) ([]rerun, error) {
	if len(opts.IDs) > 0 {
		return o.namedReruns(opts.IDs)
	}
	task, err := o.readTask()
	if err != nil {
		return nil, err
	}
	q := o.onlyVisible(store.Query{Kinds: ledger.Claims(), Scopes: scopesOf(task.ID), Live: true})
	checks, cited := q, q
	checks.Kinds, cited.Kinds, cited.Evidenced = []ledger.Kind{ledger.Check}, []ledger.Kind{ledger.Finding, ledger.DeadEnd}, true
	some, err1 := o.tx.Records(checks)
	others, err2 := o.tx.Records(cited)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	var reruns []rerun
	for _, claim := range slices.SortedStableFunc(slices.Values(append(some, others...)), func(a, b ledger.Record) int { return cmp.Compare(a.Clock, b.Clock) }) {
		if len(claim.Evidence) == 0 && claim.Entry.Command == "" || claim.Usurps() {
			continue
		}
		r, err := o.rerunOf(claim)
		if err != nil {
			return nil, err
		}
		if r.dir != "" {
			reruns = append(reruns, r)
		}
	}
	if opts.All || len(reruns) == 0 {
		return reruns, nil
	}
	q.Kinds = []ledger.Kind{ledger.Next, ledger.Goal, ledger.Check}
	decisive, err := o.groundsOf(q)
	return []rerun{slices.MinFunc(reruns, func(a, b rerun) int {
		return cmp.Or(a.rank(decisive, task.ID)-b.rank(decisive, task.ID), cmp.Compare(a.millis, b.millis))
	})}, err
}

// rank puts first what can be run, then what is decisive, then the task's, and
// of equals the one that has leave.
func (r rerun) rank(decisive map[ledger.Hash]bool, task ledger.Hash) (n int) {
	for _, worse := range []bool{r.refusal != "", !decisive[r.claim.ID], r.claim.Task != task && r.claim.Scope == ledger.Project, !r.leave} {
		if n *= 2; worse {
			n++
		}
	}
	return n
}

// groundsOf returns all that the entries of q rest on or cite, at any remove.
func (o *op) groundsOf(q store.Query) (map[ledger.Hash]bool, error) {
	grounds := map[ledger.Hash]bool{}
	queue, err := o.tx.Records(q)
	for ; len(queue) > 0 && err == nil; queue = queue[1:] {
		fresh := slices.DeleteFunc(slices.Concat(queue[0].Because, queue[0].Evidence), func(id ledger.Hash) bool { return grounds[id] })
		for _, id := range fresh {
			grounds[id] = true
		}
		var more []ledger.Record
		more, err = o.tx.Lookup(fresh...)
		queue = append(queue, more...)
	}
	return grounds, err
}

func (o *op) namedReruns(ids []string) ([]rerun, error) {
	var reruns []rerun
	for _, id := range ids {
		if _, _, isStep := store.ParseStepRef(id); isStep {
			return nil, ledger.Refusedf("%s is a step of the trail, and those are never run again; use baton run", id)
		}
		claim, err := o.tx.Resolve(id)
		if err != nil {
			return nil, err
		}
		if !claim.Kind.IsClaim() || !claim.Status.Live() || !o.maySee(claim) {
			return nil, ledger.Refusedf("%s is a %s %s; only a live finding, dead end or check can be verified", claim.Ref, claim.Status, claim.Kind)
		}
		r, err := o.rerunOf(claim)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(reruns, func(had rerun) bool { return had.claim.ID == claim.ID }) {
			reruns = append(reruns, r)
		}
	}
	return reruns, nil
}

// rerunOf returns the way to test a claim again. Its dir is "" if it has no command.
func (o *op) rerunOf(claim ledger.Record) (rerun, error) {
	r := rerun{claim: claim, millis: math.MaxInt64, aim: aim{claims: []ledger.Hash{claim.ID}}}
	last, err := o.lastReceipt(claim)
	if err != nil {
		return r, err
	}
	if run := last.Entry.Run; run != nil {
		r.argv, r.dir, r.millis, r.aim.on = run.Argv, run.Dir, run.Millis, last.Entry.On
		r.aim.expect = receipt.Expectation{Exit: run.ExpectExit, Output: run.ExpectOutput}
	}
	if command := claim.Entry.Command; command != "" {
		// The way that it was last run here has leave. One from elsewhere has no say.
		if r.dir, r.aim.on = ".", claim.Entry.On; last.Origin != nil || r.argv == nil {
			r.argv = receipt.Argv(command)
		}
	}
	line, exact := receipt.Line(r.argv, nil)
	effects := 0
	for _, command := range slices.Compact([]string{line, cmp.Or(claim.Entry.Command, line)}) {
		n, err := o.tx.Count(store.Query{Kinds: []ledger.Kind{ledger.Effect}, Command: command})
		if effects += n; err != nil {
			return r, err
		}
	}
	_, badPattern := r.aim.expect.Pattern()
	switch {
	case r.dir == "":
		r.refusal = "it has no receipt; give it one with: baton run --claim " + claim.Ref + " -- COMMAND"
	case len(r.argv) == 0 || !exact || strings.Contains(line, secret.Marker) || badPattern != nil || !filepath.IsLocal(filepath.FromSlash(r.dir)):
		r.refusal = "its command is an effect's, held a secret or could not be kept exactly, so it is never run again"
	case effects > 0:
		r.refusal = "its command is an effect's, so it is never run again"
	default:
		r.leave, err = o.tx.HasLeave(r.dir, r.argv)
	}
	return r, err
}

// lastReceipt returns a claim's latest receipt of this clone, or else of any.
func (o *op) lastReceipt(claim ledger.Record) (ledger.Record, error) {
	runs, err := o.tx.Runs(claim.ID, o.tree.Root)
	if err != nil {
		return ledger.Record{}, err
	}
	if len(runs) > 0 {
		r, _, err := o.tx.Record(runs[0].Receipt)
		return r, err
	}
	p, err := o.provedElsewhere(claim)
	return p.Receipt, err
}
