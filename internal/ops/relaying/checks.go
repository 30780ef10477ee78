package relaying

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// This file is the relay's own judgement of a task. No agent's word is part of it.

// checks returns the way to run each check of the task.
func (r *relaying) checks(ctx context.Context) (reruns []evidence.Rerun, err error) {
	err = r.Read(ctx, func(tx *txn.Tx) error {
		checks, err := view.Checklist(tx, r.task.ID)
		reruns = make([]evidence.Rerun, len(checks))
		for i := 0; i < len(checks) && err == nil; i++ {
			reruns[i], err = evidence.RerunOf(tx, checks[i])
		}
		return err
	})
	return reruns, err
}

// askLeave shows the checks' commands, and goes on only if all may be run.
func (r *relaying) askLeave(ctx context.Context) error {
	reruns, err := r.checks(ctx)
	if err != nil {
		return err
	}
	var commands, lines []string
	for _, check := range reruns {
		if check.Refusal != "" {
			return ledger.Refusedf("a relay cannot run the check %s %q: %s", check.Claim.Ref, text.Head(check.Claim.Text(), 80), check.Refusal)
		}
		commands = append(commands, shell.Line(check.Argv...))
		if !check.Permitted {
			lines = append(lines, "baton run -- "+shell.Line(check.Argv...))
		}
	}
	if r.allowed = commands; len(lines) == 0 {
		for _, command := range commands {
			r.Notify("between legs it runs: %s", command)
		}
		return nil
	}
	given := false
	if r.Actor.Person && r.Ask != nil {
		if given, err = r.Ask(commands); err != nil {
			return err
		}
	}
	if !given {
		return ledger.Refusedf("the relay has no leave to run its checks. Start it in a terminal and agree, or first run each once yourself, "+
			"at the top of the worktree:\n  %s", strings.Join(lines, "\n  "))
	}
	return r.Write(ctx, func(tx *txn.Tx) (err error) {
		for i := 0; i < len(reruns) && err == nil; i++ {
			err = tx.Store.SetLeave(reruns[i].Dir, reruns[i].Argv, true)
		}
		return err
	})
}

// runChecks counts those that pass. It returns the ids of those that it ran, and the
// checks that it did not: an agent's run gives leave, but nobody was shown these.
func (r *relaying) runChecks(ctx context.Context, quiet *txn.Ledger) (ran []string, unshown []ledger.Record, err error) {
	reruns, err := r.checks(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, check := range reruns {
		if check.Permitted && slices.Contains(r.allowed, shell.Line(check.Argv...)) {
			ran = append(ran, string(check.Claim.ID))
		} else {
			unshown = append(unshown, check.Claim)
		}
	}
	if r.Passing, r.Checks = 0, len(reruns); len(reruns) == 0 {
		return nil, nil, ledger.Refusedf("the task's checks were withdrawn while the relay ran")
	}
	var results []evidence.Verification
	if len(ran) > 0 {
		results, err = evidence.Verify(ctx, quiet, evidence.VerifyOptions{IDs: ran, Timeout: r.CheckTime})
	}
	r.Passing = len(slices.DeleteFunc(results, func(v evidence.Verification) bool { return v.Outcome != "passed" }))
	return ran, unshown, err
}

// judge runs the checks, and stops the relay if it is done or must not go on.
func (r *relaying) judge(ctx context.Context) error {
	quiet := r.WithoutNotes()
	before := r.files(ctx)
	ran, unshown, err := r.runChecks(ctx, quiet)
	if err == nil && r.Passing == r.Checks && r.files(ctx) != before { // one may have undone another
		ran, unshown, err = r.runChecks(ctx, quiet)
	}
	if err != nil {
		return err
	}
	// What the checks themselves write is no leg's progress, so the files are taken twice.
	r.state.Judge(r.Passing, r.Checks, before)
	r.state.Judge(r.Passing, r.Checks, r.files(ctx))
	r.Notify("%d of %s pass", r.Passing, text.Count(r.Checks, "check"))

	if err := r.Read(ctx, r.stopForEffects); err != nil {
		return err
	}
	switch {
	case r.Passing == r.Checks:
		r.stop("passed", "its checks pass; look over the work, and finish the task with baton task --done")
	case r.Passing == len(ran): // the others are work enough until then
		r.stop("no-leave", "the check %s %q was added while it ran, so it was not run; look at it, and start the relay again",
			unshown[0].Ref, text.Head(unshown[0].Text(), 80))
	case r.Outcome == "":
		if err := r.verifyPremise(ctx, quiet); err != nil {
			return err
		}
	}
	return r.save(ctx)
}

// files returns a digest of the worktree, or "" if it cannot be read.
func (r *relaying) files(ctx context.Context) string {
	m, err := r.NewSurvey(ctx).Manifest(nil)
	if err != nil {
		return ""
	}
	return string(m.Digest)
}

func (r *relaying) stopForEffects(tx *txn.Tx) error {
	open, err := view.UnsettledEffects(tx)
	for _, e := range open {
		if e.Task == r.task.ID || e.Task == "" {
			r.stop("in-doubt", "the effect %s is %s; find out whether it happened, settle it with baton effect resolve, and start the relay again",
				shell.Line(e.Entry.Key), strings.ReplaceAll(view.StateOf(tx, e), "-", " "))
		}
	}
	return err
}

// verifyPremise runs the claim that baton verify would, unless it is one of the checks.
func (r *relaying) verifyPremise(ctx context.Context, quiet *txn.Ledger) error {
	var chosen []evidence.Rerun
	if err := r.Read(ctx, func(tx *txn.Tx) (err error) {
		chosen, err = evidence.ChooseReruns(tx, evidence.VerifyOptions{})
		return err
	}); err != nil || len(chosen) == 0 || !chosen[0].Permitted || chosen[0].Claim.Kind == ledger.Check {
		return err
	}
	results, err := evidence.Verify(ctx, quiet, evidence.VerifyOptions{IDs: []string{string(chosen[0].Claim.ID)}, Timeout: r.CheckTime})
	if len(results) > 0 && results[0].Outcome == "failed" {
		r.Notify("the claim %s %q is refuted, and the brief says so", results[0].Claim.Ref, text.Head(results[0].Claim.Text, 80))
	}
	return err
}
