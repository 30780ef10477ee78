package baton

import (
	"context"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/text"
)

// This file is the relay's own judgement of a task. No agent's word is part of it.

// checks returns the way to run each check of the task.
func (r *relaying) checks(ctx context.Context) (reruns []rerun, err error) {
	err = r.read(ctx, func(o *op) error {
		checks, err := o.checklist(r.task.ID)
		reruns = make([]rerun, len(checks))
		for i := 0; i < len(checks) && err == nil; i++ {
			reruns[i], err = o.rerunOf(checks[i])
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
		if check.refusal != "" {
			return ledger.Refusedf("a relay cannot run the check %s %q: %s", check.claim.Ref, text.Head(check.claim.Text(), 80), check.refusal)
		}
		commands = append(commands, shell.Line(check.argv...))
		if !check.leave {
			lines = append(lines, "baton run -- "+shell.Line(check.argv...))
		}
	}
	if len(lines) == 0 {
		for _, command := range commands {
			r.notify("between legs it runs: %s", command)
		}
		return nil
	}
	given := false
	if r.actor.Person && r.Ask != nil {
		if given, err = r.Ask(commands); err != nil {
			return err
		}
	}
	if !given {
		return ledger.Refusedf("the relay has no leave to run its checks. Start it in a terminal and agree, or first run each once yourself, "+
			"at the top of the worktree:\n  %s", strings.Join(lines, "\n  "))
	}
	return r.write(ctx, func(o *op) (err error) {
		for i := 0; i < len(reruns) && err == nil; i++ {
			err = o.tx.SetLeave(reruns[i].dir, reruns[i].argv, true)
		}
		return err
	})
}

// judge runs the checks, and stops the relay if it is done or must not go on.
func (r *relaying) judge(ctx context.Context) error {
	reruns, err := r.checks(ctx)
	if err != nil {
		return err
	}
	opts := VerifyOptions{Timeout: r.CheckTime}
	for _, check := range reruns {
		opts.IDs = append(opts.IDs, string(check.claim.ID))
	}
	if len(reruns) == 0 {
		return ledger.Refusedf("the task's checks were withdrawn while the relay ran")
	}
	// What the checks themselves write is no leg's progress, so the files are taken twice.
	before := r.files(ctx)
	quiet := *r.Ledger
	quiet.opts.Notify = nil
	results, err := quiet.Verify(ctx, opts)
	if err != nil {
		return err
	}
	r.Passing, r.Checks = 0, len(results)
	var refused []Verification
	for _, v := range results {
		switch v.Outcome {
		case "passed":
			r.Passing++
		case "refused":
			refused = append(refused, v)
		}
	}
	r.state.Judge(r.Passing, r.Checks, before)
	r.state.Judge(r.Passing, r.Checks, r.files(ctx))
	r.notify("%d of %s pass", r.Passing, text.Count(r.Checks, "check"))

	if err := r.read(ctx, r.stopForEffects); err != nil {
		return err
	}
	switch {
	case r.Passing == r.Checks:
		r.stop("passed", "its checks pass; look over the work, and finish the task with baton task --done")
	case r.Passing+len(refused) == r.Checks: // the others are work enough until then
		r.stop("no-leave", "the check %s %q was added while it ran, and cannot be run: %s; start it again in a terminal",
			refused[0].Claim.Ref, text.Head(refused[0].Claim.Text, 80), refused[0].Reason)
	case r.Outcome == "":
		if err := r.verifyPremise(ctx, &quiet, opts); err != nil {
			return err
		}
	}
	return r.save(ctx)
}

// files returns a digest of the worktree, or "" if it cannot be read.
func (r *relaying) files(ctx context.Context) string {
	m, err := r.survey(ctx).manifest(nil)
	if err != nil {
		return ""
	}
	return string(m.Digest)
}

func (r *relaying) stopForEffects(o *op) error {
	open, err := o.unsettled()
	for _, e := range open {
		if e.Task == r.task.ID || e.Task == "" {
			r.stop("in-doubt", "the effect %s is %s; find out whether it happened, settle it with baton effect resolve, and start the relay again",
				shell.Line(e.Entry.Key), strings.ReplaceAll(o.stateOf(e), "-", " "))
		}
	}
	return err
}

// verifyPremise runs the claim that baton verify would, unless it is one of the checks.
func (r *relaying) verifyPremise(ctx context.Context, quiet *Ledger, checks VerifyOptions) error {
	var chosen []rerun
	if err := r.read(ctx, func(o *op) (err error) {
		chosen, err = o.chooseReruns(VerifyOptions{})
		return err
	}); err != nil || len(chosen) == 0 || !chosen[0].leave || slices.Contains(checks.IDs, string(chosen[0].claim.ID)) {
		return err
	}
	results, err := quiet.Verify(ctx, VerifyOptions{IDs: []string{string(chosen[0].claim.ID)}, Timeout: checks.Timeout})
	if len(results) > 0 && results[0].Outcome == "failed" {
		r.notify("the claim %s %q is refuted, and the brief says so", results[0].Claim.Ref, text.Head(results[0].Claim.Text, 80))
	}
	return err
}
