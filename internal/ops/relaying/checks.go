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

// This file is the relay's own judgement of a task. It runs the checks itself, and relies
// on nothing that an agent says.

// loadChecks returns the way to run each check of the task.
func (r *relaying) loadChecks(ctx context.Context) ([]evidence.Rerun, error) {
	var reruns []evidence.Rerun
	err := r.Read(ctx, func(tx *txn.Tx) error {
		checks, err := view.Checklist(tx, r.task.ID)
		if err != nil {
			return err
		}
		reruns = make([]evidence.Rerun, len(checks))
		for i, check := range checks {
			reruns[i], err = evidence.RerunOf(tx, check)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return reruns, err
}

// askPermission shows the checks' commands, and goes on only if all may be run.
func (r *relaying) askPermission(ctx context.Context) error {
	checks, err := r.loadChecks(ctx)
	if err != nil {
		return err
	}
	var byHand []string // the lines that would give the missing permissions
	for _, check := range checks {
		if check.Refusal != "" {
			return ledger.Refusedf("a relay cannot run the check %s %q: %s",
				check.Claim.Ref, text.Head(check.Claim.Text(), 80), check.Refusal)
		}
		command := shell.Line(check.Argv...)
		r.allowed = append(r.allowed, command)
		if !check.Permitted {
			byHand = append(byHand, "baton run -- "+command)
		}
	}
	if len(byHand) == 0 {
		for _, command := range r.allowed {
			r.Notify("between legs it runs: %s", command)
		}
		return nil
	}
	given := false
	if r.Actor.Person && r.Ask != nil {
		given, err = r.Ask(r.allowed)
		if err != nil {
			return err
		}
	}
	if !given {
		return ledger.Refusedf("the relay has no permission to run its checks. Start it in a terminal and agree, "+
			"or first run each once yourself, at the top of the worktree:\n  %s", strings.Join(byHand, "\n  "))
	}
	return r.Write(ctx, func(tx *txn.Tx) error {
		for _, check := range checks {
			if err := tx.Store.SetPermission(check.Dir, check.Argv, true); err != nil {
				return err
			}
		}
		return nil
	})
}

// runChecks runs the checks, and sets r.Passing and r.Checks. It skips and returns those
// whose commands nobody was shown at the start. Permission alone is not enough for them,
// since an agent's own baton run gives that.
func (r *relaying) runChecks(ctx context.Context) (skipped []ledger.Record, _ error) {
	checks, err := r.loadChecks(ctx)
	if err != nil {
		return nil, err
	}
	r.Passing, r.Checks = 0, len(checks)
	if len(checks) == 0 {
		return nil, ledger.Refusedf("the task's checks were withdrawn while the relay ran")
	}
	var ids []string
	for _, check := range checks {
		if check.Permitted && slices.Contains(r.allowed, shell.Line(check.Argv...)) {
			ids = append(ids, string(check.Claim.ID))
		} else {
			skipped = append(skipped, check.Claim)
		}
	}
	if len(ids) == 0 {
		return skipped, nil
	}
	results, err := r.verify(ctx, ids...)
	for _, v := range results { // an interrupted relay reports those that had passed
		if v.Outcome == "passed" {
			r.Passing++
		}
	}
	return skipped, err
}

// verify runs claims again, without telling the caller of each command.
func (r *relaying) verify(ctx context.Context, ids ...string) ([]evidence.Verification, error) {
	return evidence.Verify(ctx, r.WithoutNotes(), evidence.VerifyOptions{IDs: ids, Timeout: r.CheckTime})
}

// judge runs the checks, and stops the relay if it is done or must not go on.
func (r *relaying) judge(ctx context.Context) error {
	before := r.filesDigest(ctx)
	skipped, err := r.runChecks(ctx)
	if err != nil {
		return err
	}
	if r.Passing == r.Checks && r.filesDigest(ctx) != before { // one check may have undone another
		skipped, err = r.runChecks(ctx)
		if err != nil {
			return err
		}
	}
	// What the checks themselves write is no leg's progress. So the leg is judged by the
	// files as it left them, and the next leg starts from the files as the checks left them.
	r.state.Judge(r.Passing, r.Checks, before)
	r.state.Judge(r.Passing, r.Checks, r.filesDigest(ctx))
	r.Notify("%d of %s pass", r.Passing, text.Count(r.Checks, "check"))

	if err := r.Read(ctx, r.stopForEffects); err != nil {
		return err
	}
	switch {
	case r.Passing == r.Checks:
		r.stop("passed", "its checks pass; look over the work, and finish the task with baton task --done")
	case r.Passing == r.Checks-len(skipped): // only the skipped ones are left to work on
		r.stop("no-leave", "the check %s %q was added while it ran, so it was not run; "+
			"look at it, and start the relay again", skipped[0].Ref, text.Head(skipped[0].Text(), 80))
	case r.Outcome == "":
		if err := r.verifyPremise(ctx); err != nil {
			return err
		}
	}
	return r.save(ctx)
}

// filesDigest returns a digest of the worktree, or "" if it cannot be read.
func (r *relaying) filesDigest(ctx context.Context) string {
	m, err := r.NewSurvey(ctx).Manifest(nil)
	if err != nil {
		return ""
	}
	return string(m.Digest)
}

// stopForEffects stops the relay if an effect of its task, or of none, has no outcome.
func (r *relaying) stopForEffects(tx *txn.Tx) error {
	unsettled, err := view.UnsettledEffects(tx)
	if err != nil {
		return err
	}
	for _, e := range unsettled {
		if e.Task == r.task.ID || e.Task == "" {
			state := strings.ReplaceAll(view.EffectState(tx, e), "-", " ")
			r.stop("in-doubt", "the effect %s is %s; find out whether it happened, "+
				"settle it with baton effect resolve, and start the relay again", shell.Line(e.Entry.Key), state)
		}
	}
	return nil
}

// verifyPremise runs the claim that baton verify would, unless it is one of the checks.
func (r *relaying) verifyPremise(ctx context.Context) error {
	var chosen []evidence.Rerun
	err := r.Read(ctx, func(tx *txn.Tx) (err error) {
		chosen, err = evidence.ChooseReruns(tx, evidence.VerifyOptions{})
		return err
	})
	if err != nil {
		return err
	}
	if len(chosen) == 0 || !chosen[0].Permitted || chosen[0].Claim.Kind == ledger.Check {
		return nil
	}
	results, err := r.verify(ctx, string(chosen[0].Claim.ID))
	if err != nil {
		return err
	}
	if v := results[0]; v.Outcome == "failed" {
		r.Notify("the claim %s %q is refuted, and the brief says so", v.Claim.Ref, text.Head(v.Claim.Text, 80))
	}
	return nil
}
