package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a *app) taskCommand() *cobra.Command {
	var done, force bool
	cmd := a.command("task [NAME]", "List tasks, start or join one, or finish one", 0, 1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		switch {
		case force && !done:
			return usagef("--force goes with --done")
		case done:
			t, err := entries.FinishTask(ctx, l, force)
			if err != nil {
				return err
			}
			a.say("finished the task %s", t.Name)
			return a.print(t, "")
		case len(args) == 1:
			t, started, err := entries.StartTask(ctx, l, args[0])
			if err != nil {
				return err
			}
			if !started {
				a.say("joined the task %s", t.Name)
			}
			return a.print(t, "")
		}
		tasks, err := entries.Tasks(ctx, l, 0)
		if err != nil {
			return err
		}
		if len(tasks) == 0 {
			a.say("there are no tasks yet; baton task NAME starts one")
		}
		return a.print(tasks, taskTable(tasks))
	})
	cmd.PreRun = func(_ *cobra.Command, args []string) {
		if done && len(args) == 1 {
			a.task = args[0]
		}
	}
	cmd.Long = cmd.Short + `.

A command applies to the task of --task, else of BATON_TASK, else of its agent
session, else the one last worked on in this worktree and branch (marked "*").

--done refuses while a check is not passing or an effect is in doubt.`
	cmd.Example = "  baton task slow-orders\n  baton task --done"
	cmd.Flags().BoolVar(&done, "done", false, "finish the task NAME, or the current one")
	cmd.Flags().BoolVar(&force, "force", false, "finish it whatever its checks and effects (a person only)")
	a.taskFlag(cmd, "treat the task `NAME` as the current one")
	return cmd
}

func taskTable(tasks []view.Task) string {
	var rows [][]string
	for _, t := range tasks {
		mark, state := " ", "open"
		if t.Current {
			mark = "*"
		}
		if t.Done {
			state = "done"
		}
		rows = append(rows, []string{mark + " " + t.Ref, text.Line(t.Name), state, text.Head(text.Line(cmp.Or(t.Goal, t.Request)), 80)})
	}
	return table(rows)
}

func table(rows [][]string) string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // a Builder cannot fail
	return b.String()
}
