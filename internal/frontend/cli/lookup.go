package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a app) showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Print an entry with its history, a step, a session, or a whole handoff",
		Example: `  baton show 5d21f8c3
  baton show t3.41    # one step of the trail
  baton show t3       # that session's exchanges, in order
  baton show t3.41-   # its exchanges from that step on
  baton show t3@shop  # a session of another of your projects (a person only)`,
		Args: command.ArgCount(1, 1),
	}
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		show := query.Show
		if projects.IsQualified(args[0]) {
			show = projects.Show
		}
		d, err := show(ctx, l, args[0])
		if err != nil {
			return err
		}
		return a.Out.Print(d, render.Detail(d))
	})
	return cmd
}

// A lookup is the body of a command that lists entries.
type lookup func(ctx context.Context, l *txn.Ledger, args []string, f view.Filter) ([]view.Entry, error)

// asList makes cmd print the entries that find returns, and gives it the flags that filter them.
// ifEmpty is the message for when there are none, and more is what --all adds.
func (a app) asList(cmd *cobra.Command, ifEmpty, more string, find lookup) {
	var f view.Filter
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		list, err := find(ctx, l, args, f)
		if err != nil {
			return err
		}
		return a.printList(list, f, ifEmpty, more)
	})
	filterFlags(cmd, &f, more)
}

func (a app) printList(list []view.Entry, f view.Filter, ifEmpty, more string) error {
	if len(list) == 0 {
		hint := ""
		if !f.All {
			hint = " (--all adds " + more + ")"
		}
		a.Out.Say("%s%s", ifEmpty, hint)
	}
	return a.Out.Print(list, render.ListOn(a.Out.Screen(), list))
}

func filterFlags(cmd *cobra.Command, f *view.Filter, more string) {
	cmd.Flags().StringVar(&f.Kind, "kind", "", "only entries of this `KIND`")
	cmd.Flags().BoolVar(&f.All, "all", false, "include "+more)
	cmd.Flags().IntVar(&f.Limit, "limit", 0, "at most `N` entries")
}

func (a app) logCommand() *cobra.Command {
	var key string
	var inAll bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "List entries, newest first",
		Example: `  baton log --kind decision --all
  baton log --kind handoff
  baton log --key /memories/db.md`,
		Args: command.ArgCount(0, 0),
	}
	a.asList(cmd, "there are no such entries", "withdrawn entries",
		func(ctx context.Context, l *txn.Ledger, _ []string, f view.Filter) ([]view.Entry, error) {
			f.Key = key
			if inAll {
				return query.LogEverywhere(ctx, l, f)
			}
			return query.Log(ctx, l, f)
		})
	cmd.Flags().StringVar(&key, "key", "", "only the versions of the value or memory file `KEY`")
	a.TaskFlag(cmd, "only the entries of the task `NAME` and of the project")
	cmd.Flags().BoolVar(&inAll, "everywhere", false,
		"list the constraints and profiles that apply to all your projects")
	cmd.MarkFlagsMutuallyExclusive("everywhere", "task")
	return cmd
}
