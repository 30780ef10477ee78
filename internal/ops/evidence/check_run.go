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
	"github.com/baton/baton/internal/ops/txn/survey"
	"github.com/baton/baton/internal/ops/view"
)

// A checkRun is one run of a command, and all that it is to be evidence for.
type checkRun struct {
	command receipt.Command
	dir     string // from the top of the worktree
	targets []*target
	// permit gives permission to run the command again, and noRerun takes it back.
	// With neither, it stays as it is.
	permit, noRerun bool
}

// A target is what one receipt will be judged by. A run leaves several receipts if its
// claims differ in the files that they cover or in what they expect.
type target struct {
	on      []string
	expect  receipt.Expectation
	claims  []ledger.Hash
	finding *entries.AddChange // a claim that is not recorded yet
}

// addTarget adds t, or only its claims if a target has the same files and expectation.
func (c *checkRun) addTarget(t target) {
	for _, had := range c.targets {
		if slices.Equal(had.on, t.on) && had.expect == t.expect {
			had.claims = append(had.claims, t.claims...)
			return
		}
	}
	c.targets = append(c.targets, &t)
}

// findTargets adds the claim that the caller named, and the checks of the command.
func (c *checkRun) findTargets(tx *txn.Tx, asked target, named string) error {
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
		claim, err = findClaim(tx, asked.finding.Entry, task.ID)
		if err != nil {
			return err
		}
	}
	switch {
	case claim.Kind == ledger.Check && claim.Entry.Command != "":
		line, _ := c.command.Line()
		if !view.IsRunOf(tx, claim.Entry, c.command.Argv, line, c.dir) {
			return ledger.Refusedf("the check %q passes only by its own command, at the top of the worktree: "+
				"baton run -- %s", named, shell.Line(receipt.Argv(claim.Entry.Command)...))
		}
		// It is judged by its own terms, like the other checks, and not by the caller's.
		asked.finding = nil
		checks = slices.DeleteFunc(checks, func(other ledger.Record) bool { return other.ID == claim.ID })
		checks = append(checks, claim)
	case claim.ID != "":
		if err := c.mayTest(tx, claim); err != nil {
			return err
		}
		asked.finding = nil
		asked.claims = []ledger.Hash{claim.ID}
		if len(asked.on) > 0 { // it covers at least what the claim is about
			paths := slices.Concat(asked.on, claim.Entry.On)
			slices.Sort(paths)
			asked.on = slices.Compact(paths)
		}
	}
	c.addTarget(asked)
	c.addChecks(tx, checks)
	c.permit = c.permit && slices.ContainsFunc(c.targets, (*target).hasClaim)
	return c.addClaims(tx)
}

func (t *target) hasClaim() bool { return t.finding != nil || len(t.claims) > 0 }

// mayTest refuses a command that the caller may not choose as the test of a claim.
func (c *checkRun) mayTest(tx *txn.Tx, claim ledger.Record) error {
	line, _ := c.command.Line()
	may, err := view.MayTest(tx, claim, line, c.dir)
	if err != nil || may {
		return err
	}
	return ledger.Refusedf("the check %s is a person's and names no command, so only a person can choose its test; "+
		"ask them to run: baton run --claim %[1]s -- %s", claim.Ref, line)
}

// addClaims lets the run count for each claim whose latest run had the same command, whoever's claim that is.
func (c *checkRun) addClaims(tx *txn.Tx) error {
	line, _ := c.command.Line()
	claims, err := tx.Store.ProvedBy(line)
	if err != nil {
		return err
	}
	for _, claim := range claims {
		last, err := lastReceipt(tx, claim)
		if err != nil {
			return err
		}
		run := last.Entry.Run
		if c.isFor(claim) || run == nil || last.Entry.Text != line || run.Dir != c.dir {
			continue
		}
		expect := receipt.Expectation{Exit: run.ExpectExit, Output: run.ExpectOutput}
		c.addTarget(target{on: last.Entry.On, expect: expect, claims: []ledger.Hash{claim.ID}})
	}
	return nil
}

func (c *checkRun) isFor(claim ledger.Record) bool {
	return slices.ContainsFunc(c.targets, func(t *target) bool { return slices.Contains(t.claims, claim.ID) })
}

// addChecks lets the run count for each check whose command it runs.
func (c *checkRun) addChecks(tx *txn.Tx, checks []ledger.Record) {
	line, _ := c.command.Line()
	for _, check := range checks {
		if c.isFor(check) {
			continue
		}
		if view.IsRunOf(tx, check.Entry, c.command.Argv, line, c.dir) {
			c.addTarget(target{on: check.Entry.On, claims: []ledger.Hash{check.ID}})
		} else if view.IsRunOf(tx, check.Entry, c.command.Argv, line, ".") {
			tx.Note("this run does not count for the check %s, which runs at the top of the worktree", check.Ref)
		}
	}
}

// findClaim returns the live claim whose id or text is that of a finding. If there
// is none, it checks that the finding could be added.
func findClaim(tx *txn.Tx, finding ledger.Entry, task ledger.Hash) (ledger.Record, error) {
	if id := finding.Text; len(id) >= ledger.ShortLen && ledger.IsHex(id) {
		r, err := tx.Store.Resolve(id)
		if err != nil {
			return r, err
		}
		if !r.Kind.IsClaim() || !r.Status.Live() {
			return r, ledger.Refusedf("%s is a %s %s; a receipt is evidence for a live finding, dead end or check",
				r.Ref, r.Status, r.Kind)
		}
		return r, nil
	}
	q := store.Query{Kinds: ledger.Claims(), Scopes: txn.ScopesOf(task), Text: finding.Text, Live: true}
	same, err := tx.Store.Records(tx.OnlyVisible(q))
	if err != nil {
		return ledger.Record{}, err
	}
	for _, r := range same {
		if r.Kind == ledger.Finding {
			return r, nil
		}
	}
	if len(same) > 0 {
		return same[0], nil
	}
	finding.Scope = ledger.Project
	_, err = ledger.PlanAdd(tx.Store, ledger.Addition{Entry: finding, Person: tx.Actor.Person, Reopen: true})
	return ledger.Record{}, err
}

// run runs the command and records its receipts. before is the worktree as it is now.
func (c *checkRun) run(ctx context.Context, l *txn.Ledger, before *survey.Survey) (Ran, error) {
	if err := c.prepare(l, before); err != nil {
		return Ran{}, err
	}
	result, err := receipt.Test(ctx, c.command)
	if err != nil {
		return Ran{}, err
	}
	ran, err := c.record(context.WithoutCancel(ctx), l, result, before) // it has run, so it is recorded
	if err != nil {
		return Ran{}, fmt.Errorf("the command ran and exited %d, but its receipt was not recorded: %w",
			result.Exit, err)
	}
	return ran, nil
}

// prepare reads the files that each target covers, and gives the command the patterns
// to look for in its output.
func (c *checkRun) prepare(l *txn.Ledger, before *survey.Survey) error {
	for _, t := range c.targets {
		if path, found := before.EmptyAmong(t.on); found {
			l.Notify("there is no file at %s, so the receipt covers the whole worktree instead", path)
			t.on = nil
		}
		if _, err := before.Manifest(t.on); err != nil {
			l.Notify("the receipt will verify nothing, since its files cannot be read: %v", err)
		}
		pattern, err := t.expect.Pattern()
		if err != nil {
			return err
		}
		same := func(had *regexp.Regexp) bool { return had.String() == pattern.String() }
		if pattern != nil && !slices.ContainsFunc(c.command.Patterns, same) {
			c.command.Patterns = append(c.command.Patterns, pattern)
		}
	}
	return nil
}

func (c *checkRun) record(
	ctx context.Context, l *txn.Ledger, result *receipt.Result, before *survey.Survey,
) (Ran, error) {
	change, err := c.change(l, result, before, l.NewSurvey(ctx))
	if err != nil {
		return Ran{}, err
	}
	ran := Ran{Interrupted: result.Interrupted}
	ran.Queued, err = l.Submit(ctx, l.Write, change, func(tx *txn.Tx) error {
		claims, err := view.Lookup(tx, change.claims...)
		if err != nil {
			return err
		}
		ran.Claims = slices.DeleteFunc(claims, func(e view.Entry) bool { return e.Private && !tx.SeesPrivate() })
		ran.Receipt = *view.ReceiptOf(change.first)
		return nil
	})
	return ran, err
}
