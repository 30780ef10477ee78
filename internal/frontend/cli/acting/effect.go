package acting

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/txn"
)

func (a Commands) intentFlags(cmd *cobra.Command, in *effects.Intent) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&in.Target, "target", "",
		"the `TARGET` that it acts on; refused if another key had the same target in the last 24 hours")
	f.BoolVar(&in.Again, "again", false, "go ahead even though the target was used in the last 24 hours")
	f.BoolVar(&in.Retry, "retry", false, "try again after a failure, even though that attempt may have partly worked")
	a.TaskFlag(cmd, "use the task `NAME`")
}

// Once returns baton once.
func (a Commands) Once() *cobra.Command {
	var opts effects.OnceOptions
	cmd := &cobra.Command{
		Use:   "once KEY [flags] -- COMMAND...",
		Short: "Run a command with an outside effect, at most once",
		Long: `Run a command unless the effect with this KEY was attempted before. The key names
the action, such as one refund. baton records the attempt before the command starts.
What it does depends on the state of the key:

  new       runs the command, with BATON_IDEMPOTENCY_KEY set
  done      runs nothing, prints the recorded output and exits 0
  running   refuses, while the command or any process that it started runs
  failed    refuses without --retry, since the attempt may have partly worked
  in-doubt  refuses until --probe or "baton effect resolve" settles it

A probe that cannot tell must exit with neither 0 nor 1. Beware of "curl … | grep",
which exits 1 when the network is down.

baton guarantees at most one attempt among the clones that share a ledger, and so
syncs first. For exactly once, the receiving service must also honour the key. It
exits with the command's status, or with 125 if it refuses.`,
		Example: `  baton once release-1.4-mail --target users@example.com -- ./announce.sh
  baton once tag-1.4 --probe 't=$(git ls-remote origin v1.4) || exit 2; test -n "$t"' -- git push origin v1.4`,
		Args:        command.ArgCount(2, command.Unlimited),
		Annotations: map[string]string{command.WrapsChild: "yes"},
	}
	cmd.Flags().StringVar(&opts.Text, "text", "", "a `TEXT` that says what it is")
	cmd.Flags().StringVar(&opts.Probe, "probe", "",
		"a `COMMAND` that exits 0 if an earlier attempt happened, and 1 if it did not")
	a.intentFlags(cmd, &opts.Intent)

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if cmd.ArgsLenAtDash() != 1 {
			return command.Usagef(
				"give one key, then -- and the command, as in: baton once release-1.4-mail -- ./announce.sh")
		}
		opts.Key = args[0]
		attempt, err := effects.Once(ctx, l, a.child(args[1:]), opts)
		if err != nil {
			return err
		}
		a.Out.Say("%s", render.Attempt(attempt))
		return a.exitLikeChild(attempt.Exit, attempt)
	})
	return cmd
}

// Effect returns baton effect.
func (a Commands) Effect() *cobra.Command {
	cmd := a.effectList("effect", "Record or settle an outside action that is not a shell command")
	cmd.Long = cmd.Short + `.

Take the action only if "begin" succeeds. The effect is then in doubt until you run
"done" or "fail". "begin" prints a ticket, with which another session can "fail" it.
With no subcommand, list the effects.`
	cmd.Example = `  baton effect begin refund-8841 "Refund order 8841" --target order/8841
  baton effect done refund-8841
  baton effect resolve release-1.4-mail --done --why "it is in the sent folder"`
	cmd.AddCommand(
		a.effectBegin(),
		a.effectDone(),
		a.effectFail(),
		a.effectResolve(),
		a.effectHold(),
		a.effectList("list", "List the effects, newest first"),
	)
	return cmd
}

func (a Commands) effectBegin() *cobra.Command {
	var in effects.Intent
	cmd := &cobra.Command{
		Use:     "begin KEY [TEXT]",
		Short:   "Record that an effect is about to happen; exits 4 if it must not",
		Example: `  baton effect begin refund-8841 "Refund order 8841" --target order/8841`,
		Args:    command.ArgCount(1, command.Unlimited),
	}
	a.intentFlags(cmd, &in)

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		in.Key = args[0]
		in.Text = strings.Join(args[1:], " ")
		e, err := effects.Begin(ctx, l, in)
		if err != nil {
			return err
		}
		a.Out.Say("%s", render.Begun(e))
		return a.Out.Print(e, e.Ticket+"\n")
	})
	return cmd
}

func (a Commands) settle(ctx context.Context, l *txn.Ledger, key, outcome, why string, r effects.WorkerReport) error {
	e, err := effects.SettleReported(ctx, l, key, outcome, why, r)
	if err != nil {
		return err
	}
	a.Out.Say("%s", render.Settled(e))
	return a.Out.Print(e, "")
}

func (a Commands) effectDone() *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:     "done KEY",
		Short:   "Record that an effect happened",
		Example: "  baton effect done refund-8841",
		Args:    command.ArgCount(1, 1),
	}
	cmd.Flags().StringVar(&why, "why", "", "the `REASON`: what you saw")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		return a.settle(ctx, l, args[0], "done", why, effects.WorkerReport{})
	})
	return cmd
}

func (a Commands) effectFail() *cobra.Command {
	var why, ticket string
	cmd := &cobra.Command{
		Use:     "fail KEY",
		Short:   "Record that an effect which you began has failed",
		Example: "  baton effect fail refund-8841",
		Args:    command.ArgCount(1, 1),
	}
	cmd.Flags().StringVar(&ticket, "ticket", "", "the `TICKET` that begin printed, if another session began it")
	cmd.Flags().StringVar(&why, "why", "", "the `REASON`: what you saw")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		return a.settle(ctx, l, args[0], "failed", why, effects.WorkerReport{Ticket: ticket})
	})
	return cmd
}

func (a Commands) effectResolve() *cobra.Command {
	var (
		done, notDone, force bool
		why                  string
	)
	cmd := &cobra.Command{
		Use:     "resolve KEY --done|--not-done",
		Short:   "Settle an effect that is in doubt",
		Example: `  baton effect resolve release-1.4-mail --done --why "it is in the sent folder"`,
		Args:    command.ArgCount(1, 1),
	}
	cmd.Flags().BoolVar(&done, "done", false, "it happened")
	cmd.Flags().BoolVar(&notDone, "not-done", false, "it did not happen, so the key may be used again (a person only)")
	cmd.Flags().BoolVar(&force, "force", false, "with --not-done, even if it is recorded as done")
	cmd.Flags().StringVar(&why, "why", "", "the `REASON`: how you know")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		switch {
		case done == notDone:
			return command.Usagef("find out whether it happened, and give either --done or --not-done")
		case done:
			return a.settle(ctx, l, args[0], "done", why, effects.WorkerReport{})
		}
		return a.settle(ctx, l, args[0], "not-done", why, effects.WorkerReport{Force: force})
	})
	return cmd
}

func (a Commands) effectList(use, short string) *cobra.Command {
	cmd := &cobra.Command{
		Use:     use,
		Short:   short,
		Example: "  baton effect list --json",
		Args:    cobra.NoArgs,
	}

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		list, err := effects.List(ctx, l)
		if err != nil {
			return err
		}
		if len(list) == 0 {
			a.Out.Say("there are no effects; baton once and baton effect begin record them")
		}
		return a.Out.Print(list, render.Effects(list))
	})
	return cmd
}
