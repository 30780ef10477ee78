package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a *app) addCommand() *cobra.Command {
	d := entries.Draft{Reopen: true}
	cmd := a.command("add KIND TEXT", "Record an entry, and print its id", 2, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		d.Kind, d.Text, d.Task = args[0], strings.Join(args[1:], " "), a.task
		if d.Text == "-" {
			data, err := io.ReadAll(io.LimitReader(text.Decoded(os.Stdin), 1<<20)) // enough to be refused as too large
			if d.Text = string(data); err != nil {
				return fmt.Errorf("cannot read the text: %w", err)
			}
		}
		e, changed, err := entries.Add(ctx, l, d)
		if err != nil {
			return err
		}
		a.say("%s", render.Added(e, changed, d.Private))
		return a.print(e, e.Ref+"\n")
	})
	cmd.Long = `Record an entry, and print its id. Secrets are removed first. TEXT "-" is read
from standard input.

Kinds of the task:    goal, todo, next, check
Kinds of the project: constraint, decision, dead-end, finding, note, profile

An agent's constraint belongs to its task. An agent's constraints, decisions and
profiles are proposals until a person approves them.`
	cmd.Example = `  baton add constraint "Do not modify the payment path" --on payments/
  baton add dead-end "Raise the pool limit" --observed "p99 moved 2 ms" --why "the pool was never saturated"
  baton add decision "Fix it in the query" --supersedes 88ac03fe --why "no new service"`
	cmd.ValidArgs = view.Kinds()

	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&d.Why, "why", "", "the `REASON`")
	f.StringArrayVar(&d.On, "on", nil, "a `PATH` that it is about (repeatable)")
	f.StringSliceVar(&d.Supersedes, "supersedes", nil, "the `ID` of an entry that it replaces (repeatable)")
	f.StringSliceVar(&d.Because, "because", nil, "the `ID` of an entry that it rests on (repeatable)")
	f.StringSliceVar(&d.Evidence, "evidence", nil, "the `ID` of an entry that bears it out (repeatable)")
	f.BoolVar(&d.Private, "private", false, "keep it in this clone")
	f.BoolVar(&d.Project, "project", false, "it applies to every task")
	a.taskFlag(cmd, "it applies to the task `NAME`, which is started if need be")
	f.StringVar(&d.DoneWhen, "done-when", "", "goal: how to tell that it is reached")
	f.StringVar(&d.ReplyTo, "reply-to", "", "goal: who asked, and where")
	f.StringVar(&d.WaitingOn, "waiting-on", "", "todo: what it waits for")
	f.StringVar(&d.Due, "due", "", "todo: when; a date like 2027-01-31 is marked in briefs once it has come")
	f.StringVar(&d.Every, "every", "", "todo: how often it recurs")
	f.StringVar(&d.Command, "command", "", "next, check: the command")
	f.StringVar(&d.PassMeans, "pass-means", "", "next: what success would show")
	f.StringVar(&d.FailMeans, "fail-means", "", "next: what failure would show")
	f.StringVar(&d.Observed, "observed", "", "dead-end: what was seen, as against the guess in --why")
	f.StringVar(&d.How, "how", "", "finding: how it is known")
	return cmd
}

func (a *app) closeCommand() *cobra.Command {
	var why string
	cmd := a.command("close ID --why REASON", "Withdraw an entry that is done or no longer holds", 1, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		if strings.TrimSpace(why) == "" {
			return usagef(`say why it is closed, as in --why "done"`)
		}
		e, err := entries.Close(ctx, l, args[0], why)
		if err != nil {
			return err
		}
		a.say("%s", render.Closed(e))
		return a.print(e, "")
	})
	cmd.Long = cmd.Short + `. Adding it again reopens it.

An agent may close any todo. If it asks to close anything else that a person
wrote or approved, or a check, the entry holds until a person agrees.`
	cmd.Example = `  baton close 5d21f8c3 --why "the index is in"`
	cmd.Flags().StringVar(&why, "why", "", "the `REASON`")
	return cmd
}

func (a *app) redactCommand() *cobra.Command {
	cmd := a.command("redact ID", "Erase an entry's text, or a step of the trail, for good", 1, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		e, err := entries.Redact(ctx, l, args[0])
		if err != nil {
			return err
		}
		if e.Status != "redacted" {
			return exit{exitRefused, fmt.Errorf("%s is not erased: only a person can redact; the request waits for them in baton review", e.Ref)}
		}
		a.say("erased %s. If it held a secret, rotate it: the id still confirms a guess, and the agent's transcript, backups or hosts may keep copies", e.Ref)
		return a.print(e, "")
	})
	cmd.Long = cmd.Short + `. For a person only.

The entry's links and history stay, and its text is refused from then on.`
	cmd.Example = "  baton redact 5d21f8c3\n  baton redact t3.41"
	return cmd
}
