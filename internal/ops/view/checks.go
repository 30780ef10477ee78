package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// Checklist returns the live checks of a task and of the project, oldest first. A check
// that waits for permission to replace another is not on it yet.
func Checklist(tx *txn.Tx, task ledger.Hash) ([]ledger.Record, error) {
	q := store.Query{Kinds: []ledger.Kind{ledger.Check}, Scopes: txn.ScopesOf(task), Live: true}
	checks, err := tx.Store.Records(q)
	if err != nil {
		return nil, err
	}
	slices.Reverse(checks)
	return slices.DeleteFunc(checks, ledger.Record.AwaitsSuperseding), nil
}

// IsRunOf reports whether a command is a check's own, run at the top of the worktree. The command
// is given as arguments or as a line, and dir is relative to the top.
// Secrets are not stored, so any secret may stand where the check had one. The marker itself may not.
func IsRunOf(tx *txn.Tx, check ledger.Entry, argv []string, line, dir string) bool {
	switch {
	case dir != ".", slices.ContainsFunc(argv, isRedacted):
		return false
	case line == check.Command, len(argv) > 0 && shell.Same(argv, check.Command):
		return true
	}
	return isRedacted(line) && receipt.Runs(line, check.Command, tx.Secrets.Known())
}

func isRedacted(s string) bool { return strings.Contains(s, secret.Marker) }

// bearsOn reports whether a receipt can be evidence for a claim. A check with a command takes
// only a run of that command, which was expected to succeed and covered all that the check does.
// Otherwise whoever runs it could choose an easier test.
func bearsOn(tx *txn.Tx, e ledger.Entry, claim ledger.Record) bool {
	run := e.Run
	if run == nil {
		return false
	}
	if claim.Kind != ledger.Check || claim.Entry.Command == "" {
		return true
	}
	expectsSuccess := run.ExpectExit == 0 && run.ExpectOutput == ""
	coversAll := len(e.On) == 0 || slices.Equal(e.On, claim.Entry.On)
	return expectsSuccess && coversAll && IsRunOf(tx, claim.Entry, run.Argv, e.Text, run.Dir)
}

// needsPersonsTest reports whether a claim is a check that a person stands behind, and that names no command.
func needsPersonsTest(claim ledger.Record) bool {
	return claim.Kind == ledger.Check && claim.Entry.Command == "" && claim.Authority != ledger.ByAgent
}

// MayTest reports whether the caller may make a command, run in dir, the test of a claim. For a person's
// check an agent may only repeat what a person has run for it, or it could choose one that always passes.
func MayTest(tx *txn.Tx, claim ledger.Record, line, dir string) (bool, error) {
	if tx.Actor.Person || !needsPersonsTest(claim) {
		return true, nil
	}
	chosen, err := tx.Store.RunByPeople(claim.ID)
	return hasCommand(tx, chosen, line, dir), err
}

func hasCommand(tx *txn.Tx, receipts []ledger.Record, line, dir string) bool {
	return slices.ContainsFunc(receipts, func(r ledger.Record) bool {
		if r.Entry.Run == nil || r.Entry.Run.Dir != dir {
			return false
		}
		return r.Entry.Text == line || isRedacted(line) && receipt.Runs(line, r.Entry.Text, tx.Secrets.Known())
	})
}

// RunsOf returns those of [store.Tx.Runs] that count for a claim. The tests that an agent chose
// for its own check count no more once a person has approved that.
func RunsOf(tx *txn.Tx, claim ledger.Record) ([]store.Run, error) {
	runs, err := tx.Store.Runs(claim.ID, tx.Tree.Root)
	if err != nil || len(runs) == 0 || !needsPersonsTest(claim) {
		return runs, err
	}
	chosen, err := tx.Store.RunByPeople(claim.ID)
	if err != nil {
		return nil, err
	}
	var counted []store.Run
	for _, run := range runs {
		r, _, err := tx.Store.Record(run.Receipt)
		if err != nil {
			return nil, err
		}
		if r.Entry.Run != nil && hasCommand(tx, chosen, r.Entry.Text, r.Entry.Run.Dir) {
			counted = append(counted, run)
		}
	}
	return counted, nil
}

// maxReasons is how many reasons [CheckFinished] lists.
const maxReasons = 12

// CheckFinished returns nil if a task may be finished, or is already. Otherwise it returns a
// refusal that lists the checks which have not passed, and the effects which are not settled.
func CheckFinished(tx *txn.Tx, task ledger.Record) error {
	if !task.Status.Live() {
		return nil
	}
	checks, err := checksInTheWay(tx, task.ID)
	if err != nil {
		return err
	}
	effects, err := effectsInTheWay(tx, task.ID)
	if err != nil {
		return err
	}
	reasons := slices.Concat(checks, effects)
	if len(reasons) == 0 {
		return nil
	}
	if more := len(reasons) - maxReasons; more > 0 {
		reasons = append(reasons[:maxReasons], fmt.Sprintf("and %d more", more))
	}
	return ledger.Refusedf("the task %s is not done:\n  %s\n"+
		"baton verify --all runs the checks, and baton effect resolve settles an effect; "+
		"only a person can override this, with baton task --done --force",
		task.Text(), strings.Join(reasons, "\n  "))
}

// checksInTheWay returns a sentence for each check of a task that has not passed.
func checksInTheWay(tx *txn.Tx, task ledger.Hash) ([]string, error) {
	checks, err := Checklist(tx, task)
	if err != nil {
		return nil, err
	}
	var reasons []string
	for _, check := range checks {
		proof, err := ProofOf(tx, check)
		if err != nil {
			return nil, err
		}
		problem := problemOf(proof.Standing)
		if proof.Standing == ledger.Unconfirmed && needsPersonsTest(check) {
			problem = "names no command, and waits for a person to test it or close it"
		}
		if problem == "" {
			continue
		}
		if isRedacted(check.Entry.Command) {
			problem += "; its command holds a secret, so give that command in full to baton run"
		}
		name := "the private check " + check.Ref
		if tx.MaySee(check) {
			name = fmt.Sprintf("the check %s %q", check.Ref, text.Head(text.Line(check.Text()), 80))
		}
		reasons = append(reasons, name+" "+problem)
	}
	return reasons, nil
}

// problemOf says why a check with this standing has not passed, or returns "" if it has.
func problemOf(standing ledger.Standing) string {
	switch standing {
	case ledger.Stale:
		return "is stale"
	case ledger.Refuted:
		return "is failing"
	case ledger.Observed:
		return "has not been verified here"
	case ledger.Unconfirmed:
		return "has not been run"
	}
	return ""
}

// effectsInTheWay returns a sentence for each unsettled effect of a task, or of no task.
func effectsInTheWay(tx *txn.Tx, task ledger.Hash) ([]string, error) {
	unsettled, err := UnsettledEffects(tx)
	if err != nil {
		return nil, err
	}
	var reasons []string
	for _, e := range unsettled {
		if e.Task == task || e.Task == "" {
			state := strings.ReplaceAll(EffectState(tx, e), "-", " ")
			reasons = append(reasons, fmt.Sprintf("the effect %q is %s", e.Entry.Key, state))
		}
	}
	return reasons, nil
}
