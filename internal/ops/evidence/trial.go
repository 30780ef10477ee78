package evidence

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A checkRun is one run of a command, and all that it is to show.
type checkRun struct {
	command receipt.Command
	dir     string // from the top of the worktree
	aims    []*target
	leave   *bool // whether to give leave to re-run or take it back; nil for neither
}

// An target is what one receipt will be judged by. A run leaves several if its
// claims differ in the files that they cover or in what they expect.
type target struct {
	on      []string
	expect  receipt.Expectation
	claims  []ledger.Hash
	finding *entries.AddChange // a claim that is not recorded yet
}

func (t *checkRun) aimAt(a target) {
	for _, had := range t.aims {
		if slices.Equal(had.on, a.on) && had.expect == a.expect {
			had.claims = append(had.claims, a.claims...)
			return
		}
	}
	t.aims = append(t.aims, &a)
}

// takeAim finds the claim that the caller named, and the checks of the command.
func (t *checkRun) takeAim(tx *txn.Tx, asked target, named string) error {
	task, err := tx.CurrentTask()
	if err != nil {
		return err
	}
	checks, err := view.Checklist(tx, task.ID)
	if err != nil {
		return err
	}
	var claim ledger.Record
	if asked.finding != nil {
		if claim, err = findClaim(tx, asked.finding.Entry, task.ID); err != nil {
			return err
		}
	}
	line, _ := receipt.Line(t.command.Argv, t.command.Env)
	switch {
	case claim.Kind == ledger.Check && claim.Entry.Command != "" && !view.IsRunOf(claim.Entry, t.command.Argv, line, t.dir):
		return ledger.Refusedf("the check %q passes only by its own command, at the top of the worktree: baton run -- %s", named, shell.Line(receipt.Argv(claim.Entry.Command)...))
	case claim.Kind == ledger.Check && claim.Entry.Command != "":
		asked.finding, checks = nil, append(slices.DeleteFunc(checks, func(c ledger.Record) bool { return c.ID == claim.ID }), claim)
	case claim.ID != "":
		asked.finding, asked.claims = nil, []ledger.Hash{claim.ID}
		if len(asked.on) > 0 { // it covers at least what the claim is about
			asked.on = slices.Compact(slices.Sorted(slices.Values(slices.Concat(asked.on, claim.Entry.On))))
		}
	}
	t.aimAt(asked)
	t.aimAtChecks(tx, checks)
	return nil
}

// aimAtChecks lets the trial count for each check whose command it runs.
func (t *checkRun) aimAtChecks(tx *txn.Tx, checks []ledger.Record) {
	line, _ := receipt.Line(t.command.Argv, t.command.Env)
	for _, check := range checks {
		if slices.ContainsFunc(t.aims, func(a *target) bool { return slices.Contains(a.claims, check.ID) }) {
			continue
		}
		if view.IsRunOf(check.Entry, t.command.Argv, line, t.dir) {
			t.aimAt(target{on: check.Entry.On, claims: []ledger.Hash{check.ID}})
		} else if view.IsRunOf(check.Entry, t.command.Argv, line, ".") {
			tx.Note("this run does not count for the check %s, which runs at the top of the worktree", check.Ref)
		}
	}
}

// findClaim returns the live claim whose id or text is that of a finding. If there
// is none, it checks that the finding could be added.
func findClaim(tx *txn.Tx, finding ledger.Entry, task ledger.Hash) (ledger.Record, error) {
	if id := finding.Text; len(id) >= ledger.ShortLen && ledger.IsHex(id) {
		r, err := tx.Store.Resolve(id)
		if err == nil && (!r.Kind.IsClaim() || !r.Status.Live()) {
			err = ledger.Refusedf("%s is a %s %s; a receipt is evidence for a live finding, dead end or check", r.Ref, r.Status, r.Kind)
		}
		return r, err
	}
	same, err := tx.Store.Records(tx.OnlyVisible(store.Query{Kinds: ledger.Claims(), Scopes: txn.ScopesOf(task), Text: finding.Text, Live: true}))
	if err != nil {
		return ledger.Record{}, err
	}
	if len(same) > 0 {
		return same[max(0, slices.IndexFunc(same, func(r ledger.Record) bool { return r.Kind == ledger.Finding }))], nil
	}
	finding.Scope = ledger.Project
	_, err = ledger.PlanAdd(tx.Store, ledger.Addition{Entry: finding, Person: tx.Actor.Person, Reopen: true})
	return ledger.Record{}, err
}

// try runs a trial and records it.
func try(ctx context.Context, l *txn.Ledger, t *checkRun, before *txn.Survey) (ran Ran, err error) {
	for _, a := range t.aims {
		if path, found := before.EmptyAmong(a.on); found {
			l.Notify("there is no file at %s, so the receipt covers the whole worktree instead", path)
			a.on = nil
		}
		if _, err := before.Manifest(a.on); err != nil {
			l.Notify("the receipt will verify nothing, since its files cannot be read: %v", err)
		}
		re, err := a.expect.Pattern()
		if err != nil {
			return ran, err
		}
		if re != nil && !slices.ContainsFunc(t.command.Patterns, func(had *regexp.Regexp) bool { return had.String() == re.String() }) {
			t.command.Patterns = append(t.command.Patterns, re)
		}
	}
	result, err := receipt.Exec(ctx, t.command)
	if err != nil {
		return ran, err
	}
	ctx = context.WithoutCancel(ctx) // it has run, so it is recorded
	rec, err := recordingOf(l, t, result, before, l.NewSurvey(ctx))
	if err == nil {
		ran.Queued, err = l.Submit(ctx, l.Write, rec, func(tx *txn.Tx) (err error) {
			ran.Claims, err = view.Lookup(tx, rec.claims...)
			ran.Claims = slices.DeleteFunc(ran.Claims, func(e view.Entry) bool { return e.Private && !tx.SeesPrivate() })
			ran.Receipt = *view.ReceiptOf(rec.first)
			return err
		})
	}
	if err != nil {
		return Ran{}, fmt.Errorf("the command ran and exited %d, but its receipt was not recorded: %w", result.Exit, err)
	}
	ran.Interrupted = result.Interrupted
	return ran, nil
}
