package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/txn"
)

func (a *app) intentFlags(cmd *cobra.Command, in *effects.Intent) {
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&in.Target, "target", "", "the `TARGET` that it acts on; a new key with a target of the last 24 hours is refused")
	f.BoolVar(&in.Again, "again", false, "it is a new action, though its target is a recent one")
	f.BoolVar(&in.Retry, "retry", false, "try again after a failure, which may have half happened")
	a.taskFlag(cmd, "use the task `NAME`")
}

func (a *app) onceCommand() *cobra.Command {
	var (
		opts effects.OnceOptions
		cmd  *cobra.Command
	)
	cmd = a.command("once KEY [flags] -- COMMAND...", "Run a command with an outside effect, at most once", 2, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		if cmd.ArgsLenAtDash() != 1 {
			return usagef("give one key, then -- and the command, as in: baton once release-1.4-mail -- ./announce.sh")
		}
		opts.Key = args[0]
		attempt, err := effects.Once(ctx, l, a.child(args[1:]), opts)
		if err != nil {
			return err
		}
		a.say("%s", render.Attempt(attempt))
		return a.endAs(attempt.Exit, attempt)
	})
	cmd.Long = `Run a command unless the effect with this KEY was attempted before. The key names
the business action. The intent is on disk before the command starts.

  new       runs it, with BATON_IDEMPOTENCY_KEY set
  done      runs nothing, prints the recorded output and exits 0
  running   refuses
  failed    refuses without --retry, since it may have half happened
  in-doubt  refuses until --probe or "baton effect resolve" settles it

A probe must not exit 1 when it cannot tell, as "curl … | grep" does with no network.

The promise is at most one attempt in this clone. Exactly once needs a target that
honours the key. It ends with the command's status, or with 125 if it refuses.`
	cmd.Example = `  baton once release-1.4-mail --target users@example.com -- ./announce.sh
  baton once tag-1.4 --probe 't=$(git ls-remote origin v1.4) || exit 2; test -n "$t"' -- git push origin v1.4`
	cmd.Annotations = map[string]string{wraps: "yes"}
	cmd.Flags().StringVar(&opts.Text, "text", "", "a `TEXT` that says what it is")
	cmd.Flags().StringVar(&opts.Probe, "probe", "", "a `COMMAND` that exits 0 if an earlier attempt happened, and 1 if it did not")
	a.intentFlags(cmd, &opts.Intent)
	return cmd
}

func (a *app) effectCommand() *cobra.Command {
	cmd := a.effectList("effect", "Record an outside action that is no shell command, or settle one")
	cmd.Long = cmd.Short + `.

Take the action only if "begin" succeeds. It is in doubt until "done" or "fail".
With no command, list the effects.`
	cmd.Example = `  baton effect begin refund-8841 "Refund order 8841" --target order/8841
  baton effect done refund-8841
  baton effect resolve release-1.4-mail --done --why "it is in the sent folder"`
	cmd.AddCommand(a.effectBegin(), a.effectEnd("done", "done", "Record that an effect happened"),
		a.effectEnd("fail", "failed", "Record that an effect which you began has failed"), a.effectResolve(), a.effectHold(),
		a.effectList("list", "List the effects, newest first"))
	return cmd
}

func (a *app) effectBegin() *cobra.Command {
	var in effects.Intent
	cmd := a.command("begin KEY [TEXT]", "Record that an effect is about to happen; exits 4 if it must not", 1, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		in.Key, in.Text = args[0], strings.Join(args[1:], " ")
		e, err := effects.Begin(ctx, l, in)
		if err != nil {
			return err
		}
		a.say("%s", render.Begun(e))
		return a.print(e, "")
	})
	a.intentFlags(cmd, &in)
	cmd.Example = `  baton effect begin refund-8841 "Refund order 8841" --target order/8841`
	return cmd
}

func (a *app) settle(ctx context.Context, l *txn.Ledger, key, outcome, why string) error {
	e, err := effects.Settle(ctx, l, key, outcome, why)
	if err != nil {
		return err
	}
	a.say("%s", render.Settled(e))
	return a.print(e, "")
}

func (a *app) effectEnd(verb, outcome, short string) *cobra.Command {
	var why string
	cmd := a.command(verb+" KEY", short, 1, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		return a.settle(ctx, l, args[0], outcome, why)
	})
	cmd.Flags().StringVar(&why, "why", "", "the `REASON` to think so: what was seen")
	cmd.Example = "  baton effect " + verb + " refund-8841"
	return cmd
}

func (a *app) effectResolve() *cobra.Command {
	var (
		done, notDone bool
		why           string
	)
	cmd := a.command("resolve KEY --done|--not-done", "Settle an effect that is in doubt", 1, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		switch {
		case done == notDone:
			return usagef("find out whether it happened, and give either --done or --not-done")
		case done:
			return a.settle(ctx, l, args[0], "done", why)
		}
		return a.settle(ctx, l, args[0], "not-done", why)
	})
	cmd.Flags().BoolVar(&done, "done", false, "it happened")
	cmd.Flags().BoolVar(&notDone, "not-done", false, "it did not, so the key may be used again (a person only)")
	cmd.Flags().StringVar(&why, "why", "", "the `REASON` to think so: how you know")
	cmd.Example = `  baton effect resolve release-1.4-mail --done --why "it is in the sent folder"`
	return cmd
}

func (a *app) effectList(use, short string) *cobra.Command {
	cmd := a.command(use, short, 0, 0, func(ctx context.Context, l *txn.Ledger, _ []string) error {
		list, err := effects.List(ctx, l)
		if err != nil {
			return err
		}
		if len(list) == 0 {
			a.say("there are no effects; baton once and baton effect begin record them")
		}
		return a.print(list, render.Effects(list))
	})
	cmd.Args = cobra.NoArgs
	cmd.Example = "  baton effect list --json"
	return cmd
}
