package acting

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
)

// Verify returns baton verify.
func (a Commands) Verify() *cobra.Command {
	var opts evidence.VerifyOptions
	cmd := &cobra.Command{
		Use:   "verify [ID...]",
		Short: "Run a claim's command again, and compare",
		Long: `Run a claim's command again, and report what was run, expected and seen. With no ID,
it picks the quickest claim that the next step, the goal or a check depends on.

On a failure it exits 3, marks the claim as refuted and flags whatever depends on it.

A command runs only with permission: either "baton run" has run it in this clone, or a
person confirms it when asked. Otherwise verify exits 4, and prints the line that would
run it.`,
		Example: `  baton verify
  baton verify e52d9041 --timeout 90s
  baton verify --all`,
		Args: command.ArgCount(0, command.Unlimited),
	}
	cmd.Flags().BoolVar(&opts.All, "all", false, "verify every claim of the task and the project that has a command")
	cmd.Flags().DurationVar(&opts.Timeout, "timeout", 10*time.Minute, "a command fails after this `DURATION`")
	a.TaskFlag(cmd, "use the task `NAME`")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		opts.IDs = args
		if console.IsTerminal(os.Stderr) {
			opts.Ask = askToRun
		}
		list, err := evidence.Verify(ctx, l, opts)
		if err != nil && len(list) == 0 {
			return err
		}
		if len(list) == 0 {
			a.Out.Say("there is nothing to verify: no claim has a receipt or a command; " +
				"baton run --claim gives one a receipt")
		}
		if err := errors.Join(err, a.Out.Print(list, render.Verifications(list))); err != nil {
			return err
		}
		return verifyStatus(list)
	})
	return cmd
}

// verifyStatus ends the program with the status of the worst outcome.
func verifyStatus(list []evidence.Verification) error {
	has := func(outcome string) bool {
		return slices.ContainsFunc(list, func(v evidence.Verification) bool { return v.Outcome == outcome })
	}
	switch {
	case has("failed"):
		return command.QuietExit(command.CheckFailed)
	case has("refused"):
		return command.QuietExit(command.Refused)
	}
	return nil
}

// askToRun asks for permission to run a command. It shows all of it, with escapes for the
// characters that a terminal would hide.
func askToRun(command, dir string) (bool, error) {
	fmt.Fprintln(os.Stderr, "This command has not been run in this clone, and may have come from anybody:")
	fmt.Fprintf(os.Stderr, "  %s\nin the folder %s\n", render.Visible(command), render.Visible(dir))
	return console.Confirm("Run it, now and in later checks? [y]es [n]o ")
}
