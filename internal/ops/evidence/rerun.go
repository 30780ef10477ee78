package evidence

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
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file decides which recorded commands are run again, and which may be.

// A Rerun is the way to test one claim again.
type Rerun struct {
	Claim     ledger.Record
	Argv      []string
	Dir       string
	aim       target
	millis    int64
	Permitted bool
	Refusal   string // why it can never be run
}

func ChooseReruns(tx *txn.Tx, opts VerifyOptions) ([]Rerun, error) {
	if len(opts.IDs) > 0 {
		return namedReruns(tx, opts.IDs)
	}
	task, err := tx.ReadTask()
	if err != nil {
		return nil, err
	}
	q := tx.OnlyVisible(store.Query{Kinds: ledger.Claims(), Scopes: txn.ScopesOf(task.ID), Live: true})
	checks, cited := q, q
	checks.Kinds, cited.Kinds, cited.Evidenced = []ledger.Kind{ledger.Check}, []ledger.Kind{ledger.Finding, ledger.DeadEnd}, true
	some, err1 := tx.Store.Records(checks)
	others, err2 := tx.Store.Records(cited)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	var reruns []Rerun
	for _, claim := range slices.SortedStableFunc(slices.Values(append(some, others...)), func(a, b ledger.Record) int { return cmp.Compare(a.Clock, b.Clock) }) {
		if len(claim.Evidence) == 0 && claim.Entry.Command == "" || claim.Usurps() {
			continue
		}
		r, err := RerunOf(tx, claim)
		if err != nil {
			return nil, err
		}
		if r.Dir != "" {
			reruns = append(reruns, r)
		}
	}
	if opts.All || len(reruns) == 0 {
		return reruns, nil
	}
	q.Kinds = []ledger.Kind{ledger.Next, ledger.Goal, ledger.Check}
	decisive, err := groundsOf(tx, q)
	return []Rerun{slices.MinFunc(reruns, func(a, b Rerun) int {
		return cmp.Or(a.rank(decisive, task.ID)-b.rank(decisive, task.ID), cmp.Compare(a.millis, b.millis))
	})}, err
}

// rank puts first what can be run, then what is decisive, then the task's, and
// of equals the one that has leave.
func (r Rerun) rank(decisive map[ledger.Hash]bool, task ledger.Hash) (n int) {
	for _, worse := range []bool{r.Refusal != "", !decisive[r.Claim.ID], r.Claim.Task != task && r.Claim.Scope == ledger.Project, !r.Permitted} {
		if n *= 2; worse {
			n++
		}
	}
	return n
}

// groundsOf returns all that the entries of q rest on or cite, at any remove.
func groundsOf(tx *txn.Tx, q store.Query) (map[ledger.Hash]bool, error) {
	grounds := map[ledger.Hash]bool{}
	queue, err := tx.Store.Records(q)
	for ; len(queue) > 0 && err == nil; queue = queue[1:] {
		fresh := slices.DeleteFunc(slices.Concat(queue[0].Because, queue[0].Evidence), func(id ledger.Hash) bool { return grounds[id] })
		for _, id := range fresh {
			grounds[id] = true
		}
		var more []ledger.Record
		more, err = tx.Store.Lookup(fresh...)
		queue = append(queue, more...)
	}
	return grounds, err
}

func namedReruns(tx *txn.Tx, ids []string) ([]Rerun, error) {
	var reruns []Rerun
	for _, id := range ids {
		if _, _, isStep := store.ParseStepRef(id); isStep {
			return nil, ledger.Refusedf("%s is a step of the trail, and those are never run again; use baton run", id)
		}
		claim, err := tx.Store.Resolve(id)
		if err != nil {
			return nil, err
		}
		if !claim.Kind.IsClaim() || !claim.Status.Live() || !tx.MaySee(claim) {
			return nil, ledger.Refusedf("%s is a %s %s; only a live finding, dead end or check can be verified", claim.Ref, claim.Status, claim.Kind)
		}
		r, err := RerunOf(tx, claim)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(reruns, func(had Rerun) bool { return had.Claim.ID == claim.ID }) {
			reruns = append(reruns, r)
		}
	}
	return reruns, nil
}

// RerunOf returns the way to test a claim again. Its dir is "" if it has no command.
func RerunOf(tx *txn.Tx, claim ledger.Record) (Rerun, error) {
	r := Rerun{Claim: claim, millis: math.MaxInt64, aim: target{claims: []ledger.Hash{claim.ID}}}
	last, err := lastReceipt(tx, claim)
	if err != nil {
		return r, err
	}
	if run := last.Entry.Run; run != nil {
		r.Argv, r.Dir, r.millis, r.aim.on = run.Argv, run.Dir, run.Millis, last.Entry.On
		r.aim.expect = receipt.Expectation{Exit: run.ExpectExit, Output: run.ExpectOutput}
	}
	if command := claim.Entry.Command; command != "" {
		// The way that it was last run here has leave. One from elsewhere has no say.
		if r.Dir, r.aim.on = ".", claim.Entry.On; last.Origin != nil || r.Argv == nil {
			r.Argv = receipt.Argv(command)
		}
	}
	line, exact := receipt.Line(r.Argv, nil)
	effects := 0
	for _, command := range slices.Compact([]string{line, cmp.Or(claim.Entry.Command, line)}) {
		n, err := tx.Store.Count(store.Query{Kinds: []ledger.Kind{ledger.Effect}, Command: command})
		if effects += n; err != nil {
			return r, err
		}
	}
	_, badPattern := r.aim.expect.Pattern()
	switch {
	case r.Dir == "":
		r.Refusal = "it has no receipt; give it one with: baton run --claim " + claim.Ref + " -- COMMAND"
	case len(r.Argv) == 0 || !exact || strings.Contains(line, secret.Marker) || badPattern != nil || !filepath.IsLocal(filepath.FromSlash(r.Dir)):
		r.Refusal = "its command is an effect's, held a secret or could not be kept exactly, so it is never run again"
	case effects > 0:
		r.Refusal = "its command is an effect's, so it is never run again"
	default:
		r.Permitted, err = tx.Store.HasLeave(r.Dir, r.Argv)
	}
	return r, err
}

// lastReceipt returns a claim's latest receipt of this clone, or else of any.
func lastReceipt(tx *txn.Tx, claim ledger.Record) (ledger.Record, error) {
	runs, err := tx.Store.Runs(claim.ID, tx.Tree.Root)
	if err != nil {
		return ledger.Record{}, err
	}
	if len(runs) > 0 {
		r, _, err := tx.Store.Record(runs[0].Receipt)
		return r, err
	}
	p, err := view.ProvedElsewhere(tx, claim)
	return p.Receipt, err
}
