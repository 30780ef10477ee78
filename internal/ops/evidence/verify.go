package evidence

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
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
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
	Outcome string        `json:"outcome"`
	Claim   view.Entry    `json:"claim"`             // as it stands now
	Receipt *view.Receipt `json:"receipt,omitempty"` // of the new run, unless it was refused
	// Flags is the live entries that rest on a claim that failed.
	Flags []view.Link `json:"dependents,omitempty"`
	// Reason is why it was refused.
	Reason string `json:"reason,omitempty"`
	// Instead is, if it was refused, the line that would run it through baton run, if any would.
	Instead string `json:"instead,omitempty"`
}

// Verify runs the commands behind claims again. It is the only operation that
// runs a recorded command, and does so only with leave. The list is empty if
// there is nothing to verify.
func Verify(ctx context.Context, l *txn.Ledger, opts VerifyOptions) ([]Verification, error) {
	if opts.Timeout < 0 || opts.All && len(opts.IDs) > 0 {
		return nil, ledger.Invalidf("name claims or ask for all, not both, and give a time limit like 90s")
	}
	var reruns []Rerun
	if err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		reruns, err = ChooseReruns(tx, opts)
		return err
	}); err != nil {
		return nil, err
	}
	list := []Verification{}
	for len(reruns) > 0 {
		first := reruns[0]
		var together []Rerun // one run serves all claims with its command
		reruns = slices.DeleteFunc(reruns, func(r Rerun) bool {
			same := r.Dir == first.Dir && slices.Equal(r.Argv, first.Argv) && r.Refusal == first.Refusal
			if same {
				together = append(together, r)
			}
			return same
		})
		done, err := verifyTogether(ctx, l, together, opts)
		if err != nil {
			return list, err
		}
		list = append(list, done...)
	}
	return list, nil
}

func verifyTogether(ctx context.Context, l *txn.Ledger, reruns []Rerun, opts VerifyOptions) (list []Verification, err error) {
	first := reruns[0]
	t := &checkRun{dir: first.Dir, command: NewCommand(l, Command{Argv: first.Argv})}
	t.command.Dir, t.command.Timeout = filepath.Join(l.Tree.Root, filepath.FromSlash(first.Dir)), cmp.Or(opts.Timeout, 10*time.Minute)
	allowed := first.Permitted && first.Refusal == ""
	if !allowed && first.Refusal == "" && l.Actor.Person && opts.Ask != nil {
		if allowed, err = opts.Ask(shell.Line(first.Argv...), first.Dir); err != nil {
			return nil, err
		}
		t.leave = &allowed
	}
	if allowed {
		for _, r := range reruns {
			t.aimAt(r.aim)
		}
		if err := l.Read(ctx, func(tx *txn.Tx) error {
			task, err := tx.CurrentTask()
			if err != nil {
				return err
			}
			checks, err := view.Checklist(tx, task.ID)
			t.aimAtChecks(tx, checks)
			return err
		}); err != nil {
			return nil, err
		}
		l.Notify("running %s", shell.Line(first.Argv...))
		ran, err := try(ctx, l, t, l.NewSurvey(ctx))
		if err != nil || ran.Interrupted {
			return nil, cmp.Or(err, errors.New("the command was interrupted, so it verified nothing"))
		}
	}
	err = l.Read(context.WithoutCancel(ctx), func(tx *txn.Tx) (err error) {
		list = make([]Verification, len(reruns))
		for i := 0; i < len(reruns) && err == nil; i++ {
			list[i], err = verification(tx, reruns[i], allowed)
		}
		return err
	})
	return list, err
}

func verification(tx *txn.Tx, r Rerun, ran bool) (v Verification, err error) {
	if v.Claim, err = view.Reload(tx, r.Claim.ID); err != nil || !ran {
		v.Outcome, v.Reason = "refused", r.Refusal
		if r.Refusal == "" {
			v.Reason, v.Instead = "there is no leave to run its command in this clone", runLine(tx, r)
		}
		return v, err
	}
	runs, err := tx.Store.Runs(r.Claim.ID, tx.Tree.Root)
	if err != nil || len(runs) == 0 {
		return v, cmp.Or(err, fmt.Errorf("the run left no evidence for %s", r.Claim.Ref))
	}
	latest, _, err := tx.Store.Record(runs[0].Receipt)
	if v.Outcome, v.Receipt = "passed", view.ReceiptOf(latest); err != nil || runs[0].Met {
		return v, err
	}
	dependents, err := view.RestingOn(tx, r.Claim)
	v.Outcome, v.Flags = "failed", view.LinksTo(tx.Visible(dependents))
	return v, err
}

// runLine returns the command line by which the caller can make the same trial,
// through its own client's permission prompt.
func runLine(tx *txn.Tx, r Rerun) string {
	dir := filepath.Join(tx.Tree.Root, filepath.FromSlash(r.Dir))
	args := []string{"baton", "run", "--claim", r.Claim.Ref}
	if r.Claim.Entry.Command == "" {
		for _, path := range r.aim.on {
			rel, _ := filepath.Rel(dir, filepath.Join(tx.Tree.Root, filepath.FromSlash(path)))
			args = append(args, "--on", rel)
		}
	}
	if r.aim.expect.Exit != 0 {
		args = append(args, "--expect-exit", strconv.Itoa(r.aim.expect.Exit))
	}
	if r.aim.expect.Output != "" {
		args = append(args, "--expect-output", r.aim.expect.Output)
	}
	line := shell.Line(slices.Concat(args, []string{"--"}, r.Argv)...)
	if dir != tx.Opts.Dir {
		return shell.Line("cd", dir) + " && " + line
	}
	return line
}
