package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a *app) showCommand() *cobra.Command {
	cmd := a.command("show ID", "Print an entry with its history, a step, a session, or a whole handoff", 1, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		d, err := query.Show(ctx, l, args[0])
		if err != nil {
			return err
		}
		return a.print(d, render.Detail(d))
	})
	cmd.Example = `  baton show 5d21f8c3
  baton show t3.41    # one step of the trail
  baton show t3       # that session's exchanges, in order
  baton show t3.41-   # those from that step on`
	return cmd
}

// A lookup is the body of a command that lists entries.
type lookup func(ctx context.Context, l *txn.Ledger, args []string, f view.Filter) ([]view.Entry, error)

func (a *app) listCommand(use, short, none string, least, most int, find lookup) *cobra.Command {
	var f view.Filter
	cmd := a.command(use, short, least, most, func(ctx context.Context, l *txn.Ledger, args []string) error {
		list, err := find(ctx, l, args, f)
		if err != nil {
			return err
		}
		if len(list) == 0 {
			a.say("%s%s", none, map[bool]string{false: " (--all adds withdrawn entries)"}[f.All])
		}
		return a.print(list, render.List(list))
	})
	cmd.Flags().StringVar(&f.Kind, "kind", "", "only entries of this `KIND`")
	cmd.Flags().BoolVar(&f.All, "all", false, "withdrawn entries too")
	cmd.Flags().IntVar(&f.Limit, "limit", 0, "at most `N` entries")
	return cmd
}

func (a *app) logCommand() *cobra.Command {
	var key string
	cmd := a.listCommand("log", "List entries, newest first", "there are no such entries", 0, 0,
		func(ctx context.Context, l *txn.Ledger, _ []string, f view.Filter) ([]view.Entry, error) {
			f.Key = key
			return query.Log(ctx, l, f)
		})
	cmd.Example = "  baton log --kind decision --all\n  baton log --kind handoff\n  baton log --key /memories/db.md"
	cmd.Flags().StringVar(&key, "key", "", "only the versions of the value or memory file `KEY`")
	a.taskFlag(cmd, "only the entries of the task `NAME` and of the project")
	return cmd
}

func (a *app) searchCommand() *cobra.Command {
	cmd := a.listCommand("search WORDS", "Search entries and the trail, with a question in any script", "nothing matches; try other words", 1, -1,
		func(ctx context.Context, l *txn.Ledger, args []string, f view.Filter) ([]view.Entry, error) {
			return query.Search(ctx, l, strings.Join(args, " "), f)
		})
	cmd.Example = "  baton search \"why didn't we use Redis?\"\n  baton search --kind trail migration"
	return cmd
}

func (a *app) whyCommand() *cobra.Command {
	cmd := a.listCommand("why PATH", "List the entries about a file, and the requests that changed it", "nothing is recorded about that path; baton add --on PATH ties an entry to it", 1, 1,
		func(ctx context.Context, l *txn.Ledger, args []string, f view.Filter) ([]view.Entry, error) {
			return query.Why(ctx, l, args[0], f)
		})
	cmd.Example = "  baton why db/schema.sql"
	return cmd
}
