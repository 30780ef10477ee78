package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a app) addCommand() *cobra.Command {
	d := entries.Draft{Reopen: true}
	var inAll bool
	cmd := &cobra.Command{
		Use:   "add KIND TEXT",
		Short: "Record an entry, and print its id",
		Long: `Record an entry, and print its id. Secrets are removed first. TEXT "-" is read
from standard input.

Kinds of the task:    goal, todo, next, check
Kinds of the project: constraint, decision, dead-end, finding, note, profile

An agent's constraint belongs to its task, unless it gives --project. An agent's
constraints, decisions and profiles are proposals until a person approves them.

With --hold, hooks refuse an agent's edits of a constraint's paths, if a person wrote
or approved it. Without TEXT, a constraint takes the words, paths and scope of the one
that it supersedes: that is how to put a hold on a rule, or take it off.`,
		Example: `  baton add constraint "Do not modify the payment path" --on payments/
  baton add constraint "Never touch generated code" --on generated/ --hold
  baton add constraint "Answer in English" --everywhere
  baton add dead-end "Raise the pool limit" --observed "p99 moved 2 ms" --why "the pool was never saturated"
  baton add decision "Fix it in the query" --supersedes 88ac03fe --why "no new service"`,
		Args:      command.ArgCount(1, command.Unlimited),
		ValidArgs: view.Kinds(),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&d.Why, "why", "", "the `REASON`")
	f.StringArrayVar(&d.On, "on", nil, "a `PATH` that it is about (repeatable)")
	f.BoolVar(&d.Hold, "hold", false, "constraint: refuse agents' edits of the paths that it is on")
	f.StringSliceVar(&d.Supersedes, "supersedes", nil, "the `ID` of an entry that it replaces (repeatable)")
	f.StringSliceVar(&d.Because, "because", nil, "the `ID` of an entry that it depends on (repeatable)")
	f.StringSliceVar(&d.Evidence, "evidence", nil, "the `ID` of an entry that supports it (repeatable)")
	f.BoolVar(&d.Private, "private", false, "keep it in this clone, and never sync it")
	f.BoolVar(&d.Project, "project", false, "it applies to every task")
	f.BoolVar(&inAll, "everywhere", false, "constraint, profile: it applies to all your projects (a person only)")
	a.TaskFlag(cmd, "it applies to the task `NAME`, which is started if it is new")
	f.StringVar(&d.DoneWhen, "done-when", "", "goal: how to tell that it is reached")
	f.StringVar(&d.ReplyTo, "reply-to", "", "goal: who asked, and where")
	f.StringVar(&d.WaitingOn, "waiting-on", "", "todo: what it waits for")
	f.StringVar(&d.Due, "due", "", "todo: when it is due; briefs flag a date like 2027-01-31 from that day on")
	f.StringVar(&d.Every, "every", "", "todo: how often it recurs")
	f.StringVar(&d.Command, "command", "", "next, check: the command")
	f.StringVar(&d.PassMeans, "pass-means", "", "next: what success would show")
	f.StringVar(&d.FailMeans, "fail-means", "", "next: what failure would show")
	f.StringVar(&d.Observed, "observed", "", "dead-end: what you saw happen (the suspected cause goes in --why)")
	f.StringVar(&d.How, "how", "", "finding: how it is known")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) (err error) {
		d.Kind = args[0]
		d.Text = strings.Join(args[1:], " ")
		d.Task = a.Task
		if d.Text == "-" {
			data, err := io.ReadAll(io.LimitReader(text.Decoded(os.Stdin), 1<<20)) // enough to be refused as too large
			if err != nil {
				return fmt.Errorf("cannot read the text: %w", err)
			}
			d.Text = string(data)
		}
		if len(args) == 1 && !inAll {
			d, err = entries.Restate(ctx, l, d)
			if err != nil {
				return err
			}
		}
		add := entries.Add
		if inAll {
			add = everywhere.Add
		}
		e, changed, err := add(ctx, l, d)
		if err != nil {
			return err
		}
		a.Out.Say("%s", render.Added(d, e, changed, render.Flags))
		return a.Out.Print(e, e.Ref+"\n")
	})
	return cmd
}

func (a app) closeCommand() *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:   "close ID --why REASON",
		Short: "Withdraw an entry that is done or no longer holds",
		Long: `Withdraw an entry that is done or no longer holds. Adding it again reopens it.

An agent may close any todo. If it asks to close a check, or anything else that a
person wrote or approved, the entry stays in force until a person agrees.`,
		Example: `  baton close 5d21f8c3 --why "the index is in"`,
		Args:    command.ArgCount(1, 1),
	}
	cmd.Flags().StringVar(&why, "why", "", "the `REASON`")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if strings.TrimSpace(why) == "" {
			return command.Usagef(`say why it is closed, as in --why "done"`)
		}
		e, err := everywhere.Close(ctx, l, args[0], why)
		if err != nil {
			return err
		}
		a.Out.Say("%s", render.Closed(e))
		return a.Out.Print(e, "")
	})
	return cmd
}
