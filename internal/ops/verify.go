package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
)

// VerifyOptions say which claims to verify. By default it is one: the quickest
// of those that the next step, the goal or a check rests on, else of the task's.
type VerifyOptions struct {
	IDs []string
	All bool // every claim of the task and of the project that has a command
	// Timeout is for each command, and is 10 minutes by default. A command that
	// exceeds it has failed.
	Timeout time.Duration
	// Ask, if set, asks for leave to run a command in a folder of the worktree.
	// It is called only for a person, and a yes is remembered.
	Ask func(command, dir string) (bool, error)
}

// A Verification is what became of one claim.
type Verification struct {
	// Outcome is passed, failed or refused.
	Outcome string   `json:"outcome"`
	Claim   Entry    `json:"claim"`             // as it stands now
	Receipt *Receipt `json:"receipt,omitempty"` // of the new run, unless it was refused
	// Flags is the live entries that rest on a claim that failed.
	Flags []Link `json:"dependents,omitempty"`
	// Reason is why it was refused.
	Reason string `json:"reason,omitempty"`
	// Instead is, if it was refused, the line that would run it through baton run, if any would.
	Instead string `json:"instead,omitempty"`
}

// Verify runs the commands behind claims again. It is the only operation that
// runs a recorded command, and does so only with leave. The list is empty if
// there is nothing to verify.
func (l *Ledger) Verify(ctx context.Context, opts VerifyOptions) ([]Verification, error) {
	if opts.Timeout < 0 || opts.All && len(opts.IDs) > 0 {
		return nil, ledger.Invalidf("name claims or ask for all, not both, and give a time limit like 90s")
	}
	var reruns []rerun
	if err := l.read(ctx, func(o *op) (err error) {
		reruns, err = o.chooseReruns(opts)
		return err
	}); err != nil {
		return nil, err
	}
	list := []Verification{}
	for len(reruns) > 0 {
		first := reruns[0]
		var together []rerun // one run serves all claims with its command
		reruns = slices.DeleteFunc(reruns, func(r rerun) bool {
			same := r.dir == first.dir && slices.Equal(r.argv, first.argv) && r.refusal == first.refusal
			if same {
				together = append(together, r)
			}
			return same
		})
		done, err := l.verifyTogether(ctx, together, opts)
		if err != nil {
			return list, err
		}
		list = append(list, done...)
	}
	return list, nil
}

func (l *Ledger) verifyTogether(ctx context.Context, reruns []rerun, opts VerifyOptions) (list []Verification, err error) {
	first := reruns[0]
	t := &trial{dir: first.dir, command: l.command(Command{Argv: first.argv})}
	t.command.Dir, t.command.Timeout = filepath.Join(l.tree.Root, filepath.FromSlash(first.dir)), cmp.Or(opts.Timeout, 10*time.Minute)
	allowed := first.leave && first.refusal == ""
	if !allowed && first.refusal == "" && l.actor.Person && opts.Ask != nil {
		if allowed, err = opts.Ask(shell.Line(first.argv...), first.dir); err != nil {
			return nil, err
		}
		t.leave = &allowed
	}
	if allowed {
		for _, r := range reruns {
			t.aimAt(r.aim)
		}
		if err := l.read(ctx, func(o *op) error {
			task, err := o.currentTask()
			if err != nil {
				return err
			}
			checks, err := o.checklist(task.ID)
			t.aimAtChecks(o, checks)
			return err
		}); err != nil {
			return nil, err
		}
		l.notify("running %s", shell.Line(first.argv...))
		ran, err := l.try(ctx, t, l.survey(ctx))
		if err != nil || ran.Interrupted {
			return nil, cmp.Or(err, errors.New("the command was interrupted, so it verified nothing"))
		}
	}
	err = l.read(context.WithoutCancel(ctx), func(o *op) (err error) {
		list = make([]Verification, len(reruns))
		for i := 0; i < len(reruns) && err == nil; i++ {
			list[i], err = o.verification(reruns[i], allowed)
		}
		return err
	})
	return list, err
}

func (o *op) verification(r rerun, ran bool) (v Verification, err error) {
	if v.Claim, err = o.reload(r.claim.ID); err != nil || !ran {
		v.Outcome, v.Reason = "refused", r.refusal
		if r.refusal == "" {
			v.Reason, v.Instead = "there is no leave to run its command in this clone", o.runLine(r)
		}
		return v, err
	}
	runs, err := o.tx.Runs(r.claim.ID, o.tree.Root)
	if err != nil || len(runs) == 0 {
		return v, cmp.Or(err, fmt.Errorf("the run left no evidence for %s", r.claim.Ref))
	}
	latest, _, err := o.tx.Record(runs[0].Receipt)
	if v.Outcome, v.Receipt = "passed", receiptOf(latest); err != nil || runs[0].Met {
		return v, err
	}
	dependents, err := o.restingOn(r.claim)
	v.Outcome, v.Flags = "failed", linksTo(o.visible(dependents))
	return v, err
}

// restingOn returns the live entries that rest on any of premises, at any remove.
func (o *op) restingOn(premises ...ledger.Record) ([]ledger.Record, error) {
	all := slices.Clone(premises)
	seen := map[ledger.Hash]bool{}
	for _, r := range premises {
		seen[r.ID] = true
	}
	for i := 0; i < len(all); i++ {
		dependents, err := o.tx.Dependents(all[i].ID)
		if err != nil {
			return nil, err
		}
		for _, d := range dependents {
			if !seen[d.ID] && d.Status.Live() {
				seen[d.ID], all = true, append(all, d)
			}
		}
	}
	return all[len(premises):], nil
}

// runLine returns the command line by which the caller can make the same trial,
// through its own client's permission prompt.
func (o *op) runLine(r rerun) string {
	dir := filepath.Join(o.tree.Root, filepath.FromSlash(r.dir))
	args := []string{"baton", "run", "--claim", r.claim.Ref}
	if r.claim.Entry.Command == "" {
		for _, path := range r.aim.on {
			rel, _ := filepath.Rel(dir, filepath.Join(o.tree.Root, filepath.FromSlash(path)))
			args = append(args, "--on", rel)
		}
	}
	if r.aim.expect.Exit != 0 {
		args = append(args, "--expect-exit", strconv.Itoa(r.aim.expect.Exit))
	}
	if r.aim.expect.Output != "" {
		args = append(args, "--expect-output", r.aim.expect.Output)
	}
	line := shell.Line(slices.Concat(args, []string{"--"}, r.argv)...)
	if dir != o.opts.Dir {
		return shell.Line("cd", dir) + " && " + line
	}
	return line
}
