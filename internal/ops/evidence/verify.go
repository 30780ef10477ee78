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
	// Ask, if set, asks for permission to run a command in a folder of the worktree.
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
// runs a recorded command, and does so only with permission. The list is empty if
// there is nothing to verify.
func Verify(ctx context.Context, l *txn.Ledger, opts VerifyOptions) ([]Verification, error) {
	if opts.Timeout < 0 || opts.All && len(opts.IDs) > 0 {
		return nil, ledger.Invalidf("name claims or ask for all, not both, and give a time limit like 90s")
	}
	var reruns []Rerun
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		reruns, err = ChooseReruns(tx, opts)
		return err
	})
	if err != nil {
		return nil, err
	}
	list := []Verification{}
	for _, group := range byCommand(reruns) {
		verified, err := verifyTogether(ctx, l, group, opts)
		if err != nil {
			return list, err
		}
		list = append(list, verified...)
	}
	return list, nil
}

// byCommand groups the reruns that one run can serve, and keeps their order.
func byCommand(reruns []Rerun) [][]Rerun {
	var groups [][]Rerun
	for _, r := range reruns {
		i := slices.IndexFunc(groups, func(group []Rerun) bool {
			first := group[0]
			return r.Dir == first.Dir && slices.Equal(r.Argv, first.Argv) && r.Refusal == first.Refusal
		})
		if i < 0 {
			groups = append(groups, []Rerun{r})
		} else {
			groups[i] = append(groups[i], r)
		}
	}
	return groups
}

// verifyTogether runs the command that reruns share, if it may, and reports on each claim.
func verifyTogether(ctx context.Context, l *txn.Ledger, reruns []Rerun, opts VerifyOptions) ([]Verification, error) {
	first := reruns[0]
	check := &checkRun{dir: first.Dir, command: NewCommand(l, Command{Argv: first.Argv})}
	check.command.Dir = filepath.Join(l.Tree.Root, filepath.FromSlash(first.Dir))
	check.command.Timeout = cmp.Or(opts.Timeout, 10*time.Minute)

	if !first.Permitted && first.Refusal == "" && l.Actor.Person && opts.Ask != nil {
		yes, err := opts.Ask(shell.Line(first.Argv...), first.Dir)
		if err != nil {
			return nil, err
		}
		check.permit = yes
	}
	allowed := first.Permitted || check.permit
	if allowed {
		if err := check.rerun(ctx, l, reruns); err != nil {
			return nil, err
		}
	}
	list := make([]Verification, len(reruns))
	err := l.Read(context.WithoutCancel(ctx), func(tx *txn.Tx) (err error) {
		for i, r := range reruns {
			list[i], err = verification(tx, r, allowed)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return list, err
}

// rerun runs the command for the claims of reruns, and for any other that has it too.
func (c *checkRun) rerun(ctx context.Context, l *txn.Ledger, reruns []Rerun) error {
	for _, r := range reruns {
		c.addTarget(r.target)
	}
	err := l.Read(ctx, func(tx *txn.Tx) error {
		task, err := tx.CurrentTask()
		if err != nil {
			return err
		}
		checks, err := view.Checklist(tx, task.ID)
		if err != nil {
			return err
		}
		c.addChecks(tx, checks)
		return c.addClaims(tx)
	})
	if err != nil {
		return err
	}
	release, err := c.takeTurn(ctx, l)
	if err != nil {
		return err
	}
	defer release()
	l.Notify("running %s", shell.Line(c.command.Argv...))
	ran, err := c.run(ctx, l, l.NewSurvey(ctx))
	if err != nil {
		return err
	}
	if ran.Interrupted {
		return errors.New("the command was interrupted, so it verified nothing")
	}
	return nil
}

// verification reports on one claim, after its command ran or was refused.
func verification(tx *txn.Tx, r Rerun, ran bool) (Verification, error) {
	claim, err := view.Reload(tx, r.Claim.ID)
	if err != nil {
		return Verification{}, err
	}
	if r.Refusal != "" {
		return Verification{Outcome: "refused", Claim: claim, Reason: r.Refusal}, nil
	}
	if !ran {
		const reason = "there is no permission to run its command in this clone"
		return Verification{Outcome: "refused", Claim: claim, Reason: reason, Instead: runLine(tx, r)}, nil
	}
	runs, err := tx.Store.Runs(r.Claim.ID, tx.Tree.Root)
	if err != nil {
		return Verification{}, err
	}
	if len(runs) == 0 {
		return Verification{}, fmt.Errorf("the run left no evidence for %s", r.Claim.Ref)
	}
	latest, _, err := tx.Store.Record(runs[0].Receipt)
	if err != nil {
		return Verification{}, err
	}
	v := Verification{Outcome: "passed", Claim: claim, Receipt: view.ReceiptOf(latest)}
	if runs[0].Met {
		return v, nil
	}
	dependents, err := view.RestingOn(tx, r.Claim)
	if err != nil {
		return Verification{}, err
	}
	v.Outcome = "failed"
	v.Flags = view.LinksTo(tx.Visible(dependents))
	return v, nil
}

// runLine returns the command line by which the caller can make the same run,
// through its own client's permission prompt.
func runLine(tx *txn.Tx, r Rerun) string {
	dir := filepath.Join(tx.Tree.Root, filepath.FromSlash(r.Dir))
	args := []string{"baton", "run", "--claim", r.Claim.Ref}
	if r.Claim.Entry.Command == "" {
		for _, path := range r.target.on {
			rel, _ := filepath.Rel(dir, filepath.Join(tx.Tree.Root, filepath.FromSlash(path)))
			args = append(args, "--on", rel)
		}
	}
	if r.target.expect.Exit != 0 {
		args = append(args, "--expect-exit", strconv.Itoa(r.target.expect.Exit))
	}
	if r.target.expect.Output != "" {
		args = append(args, "--expect-output", r.target.expect.Output)
	}
	line := shell.Line(slices.Concat(args, []string{"--"}, r.Argv)...)
	if dir != tx.Opts.Dir {
		return shell.Line("cd", dir) + " && " + line
	}
	return line
}
