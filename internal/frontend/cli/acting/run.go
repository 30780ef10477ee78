package acting

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
)

// child returns a command on baton's own streams. With --json, standard output is
// kept for the result.
func (a Commands) child(argv []string) evidence.Command {
	c := evidence.Command{Argv: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if a.Out.JSON {
		c.Stdout = os.Stderr
	}
	return c
}

// exitLikeChild prints the result of a command that wraps a child, and ends with its status.
func (a Commands) exitLikeChild(status int, result any) error {
	if a.Out.JSON {
		if err := a.Out.Print(result, ""); err != nil {
			return err
		}
	}
	return command.QuietExit(status)
}

// Run returns baton run.
func (a Commands) Run() *cobra.Command {
	var (
		opts  evidence.RunOptions
		quiet bool
	)
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND...",
		Short: "Run a command, and record a receipt",
		Long: `Run a command as if baton were not there, and record a receipt: the command, how it
ended, the end of its output, and a digest of the files that it covers.

With --claim the receipt is evidence for a finding, which counts as verified for as long
as those files stay the same. Running a check's command counts as evidence for that check.
In both cases "baton verify" gets permission to run the command again in this clone.

A test that fails behind a pipe, or before "|| true", verifies nothing.

It exits with the command's status, or with 125 for an error of its own.`,
		Example: `  baton run --claim "Order history is under 50 ms" --on db/ -- go test ./orders
  baton run --claim "The bug shows with an empty cart" --expect-exit 1 --expect-output 'nil map' -- ./repro.sh`,
		Args:        command.ArgCount(1, command.Unlimited),
		Annotations: map[string]string{command.WrapsChild: "yes"},
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.SetInterspersed(false)
	f.StringVar(&opts.Claim, "claim", "",
		"what the run shows: the `TEXT` of a finding, or the id of a finding, dead end or check")
	f.StringArrayVar(&opts.On, "on", nil,
		"a `PATH` that the result depends on (repeatable; default: the whole worktree)")
	f.IntVar(&opts.ExpectExit, "expect-exit", 0, "the `STATUS` that it should exit with")
	f.StringVar(&opts.ExpectOutput, "expect-output", "", "a `REGEX` that its output should match")
	f.BoolVar(&opts.NoRerun, "no-rerun", false, "do not permit baton verify to run it again")
	f.BoolVarP(&quiet, "quiet", "q", false, "print no line about the receipt")
	a.TaskFlag(cmd, "use the task `NAME`")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		ran, err := evidence.Run(ctx, l, a.child(args), opts)
		if err != nil {
			return err
		}
		if !quiet {
			a.Out.Say("%s", render.Ran(ran))
		}
		return a.exitLikeChild(ran.Exit, ran)
	})
	return cmd
}
