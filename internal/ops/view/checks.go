package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// Checklist returns the checks of a task and of the project, oldest first. One
// that waits for leave to replace another is not on it yet.
func Checklist(tx *txn.Tx, task ledger.Hash) ([]ledger.Record, error) {
	checks, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Check}, Scopes: txn.ScopesOf(task), Live: true})
	slices.Reverse(checks)
	return slices.DeleteFunc(checks, ledger.Record.Usurps), err
}

// IsRunOf reports whether a command, in a folder of the worktree, is a check's.
func IsRunOf(check ledger.Entry, argv []string, line, dir string) bool {
	return dir == "." && (line == check.Command || len(argv) > 0 && shell.Same(argv, check.Command))
}

// bearsOn reports whether a receipt can be evidence for a claim. A check with a
// command takes only a run of that, which was to succeed and covered all that
// the check does. Otherwise whoever runs it could choose an easier test.
func bearsOn(receipt ledger.Entry, claim ledger.Record) bool {
	run := receipt.Run
	if run == nil || claim.Kind != ledger.Check || claim.Entry.Command == "" {
		return run != nil
	}
	return IsRunOf(claim.Entry, run.Argv, receipt.Text, run.Dir) && run.ExpectExit == 0 && run.ExpectOutput == "" &&
		(len(receipt.On) == 0 || slices.Equal(receipt.On, claim.Entry.On))
}

// CheckFinished returns a refusal that lists what keeps a task from being done.
func CheckFinished(tx *txn.Tx, task ledger.Record) error {
	checks, err := Checklist(tx, task.ID)
	if err != nil || !task.Status.Live() {
		return err
	}
	var reasons []string
	for _, check := range checks {
		p, err := ProofOf(tx, check)
		if err != nil {
			return err
		}
		how := map[ledger.Standing]string{
			ledger.Stale: "is stale", ledger.Refuted: "is failing", ledger.Observed: "has not been verified here", ledger.Unconfirmed: "has not been run",
		}[p.Standing]
		switch {
		case how == "":
		case !tx.MaySee(check):
			reasons = append(reasons, fmt.Sprintf("the private check %s %s", check.Ref, how))
		default:
			reasons = append(reasons, fmt.Sprintf("the check %s %q %s", check.Ref, text.Head(text.Line(check.Text()), 80), how))
		}
	}
	open, err := UnsettledEffects(tx)
	for _, e := range open {
		if e.Task == task.ID || e.Task == "" {
			reasons = append(reasons, fmt.Sprintf("the effect %q is %s", e.Entry.Key, strings.ReplaceAll(StateOf(tx, e), "-", " ")))
		}
	}
	if err != nil || len(reasons) == 0 {
		return err
	}
	if most := 12; len(reasons) > most {
		reasons = append(reasons[:most], fmt.Sprintf("and %d more", len(reasons)-most))
	}
	return ledger.Refusedf("the task %s is not done:\n  %s\nbaton verify --all runs the checks, and baton effect resolve settles an effect; "+
		"only a person can override this, with baton task --done --force", task.Text(), strings.Join(reasons, "\n  "))
}
