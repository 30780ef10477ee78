package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
)

// wraps is the annotation of a command that ends with its child's status.
const wraps = "wraps"

// child returns a command on baton's own streams. With --json, standard output is
// kept for the result.
func (a *app) child(argv []string) evidence.Command {
	c := evidence.Command{Argv: argv, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if a.json {
		c.Stdout = os.Stderr
	}
	return c
}

// endAs prints the result of a command that wraps a child, and ends with its status.
func (a *app) endAs(status int, result any) error {
	if a.json {
		if err := a.print(result, ""); err != nil {
			return err
		}
	}
	return exit{status: status}
}

func (a *app) runCommand() *cobra.Command {
	var (
		opts  evidence.RunOptions
		quiet bool
	)
	cmd := a.command("run [flags] -- COMMAND...", "Run a command, and leave a receipt", 1, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		ran, err := evidence.Run(ctx, l, a.child(args), opts)
		if err != nil {
			return err
		}
		if !quiet {
			a.say("%s", render.Ran(ran))
		}
		return a.endAs(ran.Exit, ran)
	})
	cmd.Long = `Run a command as if baton were not there, and leave a receipt: the command, how it
ended, the end of its output, and a digest of the files that it covers.

With --claim the receipt is evidence for a finding, which is verified for as long
as those files stay the same. A run of a check's command counts for that check.
Either gives "baton verify" leave to run the command again in this clone.

It ends with the command's own status, or with 125 for an error of its own.`
	cmd.Example = `  baton run --claim "Order history is under 50 ms" --on db/ -- go test ./orders
  baton run --claim "The bug shows with an empty cart" --expect-exit 1 --expect-output 'nil map' -- ./repro.sh`
	cmd.Annotations = map[string]string{wraps: "yes"}

	f := cmd.Flags()
	f.SortFlags = false
	f.SetInterspersed(false)
	f.StringVar(&opts.Claim, "claim", "", "what the run shows: the `TEXT` of a finding, or the id of a finding, dead end or check")
	f.StringArrayVar(&opts.On, "on", nil, "a `PATH` that the result depends on (repeatable; default: the whole worktree)")
	f.IntVar(&opts.ExpectExit, "expect-exit", 0, "the `STATUS` that it should end with")
	f.StringVar(&opts.ExpectOutput, "expect-output", "", "a `REGEX` that its output should match")
	f.BoolVar(&opts.NoRerun, "no-rerun", false, "give baton verify no leave to run it again")
	f.BoolVarP(&quiet, "quiet", "q", false, "print no line about the receipt")
	a.taskFlag(cmd, "use the task `NAME`")
	return cmd
}
