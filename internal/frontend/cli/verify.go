package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/txn"
)

func (a *app) verifyCommand() *cobra.Command {
	var opts evidence.VerifyOptions
	cmd := a.command("verify [ID...]", "Run a claim's command again, and compare", 0, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		if opts.IDs = args; isTerminal(os.Stderr) {
			opts.Ask = askLeave
		}
		list, err := evidence.Verify(ctx, l, opts)
		if err != nil && len(list) == 0 {
			return err
		}
		if len(list) == 0 {
			a.say("there is nothing to verify: no claim has a receipt or a command; baton run --claim gives one a receipt")
		}
		if err := errors.Join(err, a.print(list, render.Verifications(list))); err != nil {
			return err
		}
		for _, worst := range []struct {
			outcome string
			status  int
		}{{"failed", exitFailed}, {"refused", exitRefused}} {
			if slices.ContainsFunc(list, func(v evidence.Verification) bool { return v.Outcome == worst.outcome }) {
				return exit{status: worst.status}
			}
		}
		return nil
	})
	cmd.Long = `Run a claim's command again, and report what was run, expected and seen. With no
ID it takes the quickest claim that the next step, the goal or a check rests on.

A failure exits 3, marks the claim refuted and flags whatever rests on it.

A command runs only with leave: from "baton run" in this clone, or from a person
who is asked. Without that it exits 4, and prints the line that would run it.`
	cmd.Example = "  baton verify\n  baton verify e52d9041 --timeout 90s\n  baton verify --all"
	cmd.Flags().BoolVar(&opts.All, "all", false, "every claim of the task and of the project that has a command")
	cmd.Flags().DurationVar(&opts.Timeout, "timeout", 10*time.Minute, "a command fails after this `DURATION`")
	a.taskFlag(cmd, "use the task `NAME`")
	return cmd
}

// askLeave shows all of a command, with nothing that a terminal would hide.
func askLeave(command, dir string) (bool, error) {
	fmt.Fprintf(os.Stderr, "This command has not been run in this clone, and may have come from anybody:\n  %s\nin the folder %s\n",
		render.Visible(command), render.Visible(dir))
	return confirm("Run it, now and in later checks? [y]es [n]o ")
}

func confirm(question string) (bool, error) {
	key, err := readKey(bufio.NewReader(os.Stdin), question, "yn")
	if fmt.Fprintln(os.Stderr); errors.Is(err, io.EOF) {
		err = nil
	}
	return key == 'y', err
}
