package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a *app) taskCommand() *cobra.Command {
	var done, force bool
	cmd := &cobra.Command{
		Use:   "task [NAME]",
		Short: "List tasks, start or join one, or finish one",
		Long: `List tasks, start or join one, or finish one.

A command uses the task given by --task, or else by BATON_TASK, or else the task of its
agent session, or else the one last worked on in this worktree and branch. The list
marks the current task with "*".

--done refuses while a check is not passing or an effect is in doubt.`,
		Example: `  baton task slow-orders
  baton task --done`,
		Args: argCount(0, 1),
	}
	cmd.PreRun = func(_ *cobra.Command, args []string) {
		if done && len(args) == 1 {
			a.task = args[0]
		}
	}
	cmd.Flags().BoolVar(&done, "done", false, "finish the task NAME, or the current one")
	cmd.Flags().BoolVar(&force, "force", false, "finish it despite its checks and effects (a person only)")
	a.taskFlag(cmd, "treat the task `NAME` as the current one")

	cmd.RunE = a.withLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		switch {
		case force && !done:
			return usagef("--force goes with --done")
		case done:
			t, err := entries.FinishTask(ctx, l, force)
			if err != nil {
				return err
			}
			a.out.Say("finished the task %s", t.Name)
			return a.out.Print(t, "")
		case len(args) == 1:
			t, started, err := entries.StartTask(ctx, l, args[0])
			if err != nil {
				return err
			}
			if !started {
				a.out.Say("joined the task %s", t.Name)
			}
			return a.out.Print(t, "")
		}
		tasks, err := entries.Tasks(ctx, l, 0)
		if err != nil {
			return err
		}
		if len(tasks) == 0 {
			a.out.Say("there are no tasks yet; baton task NAME starts one")
		}
		return a.out.Print(tasks, taskTable(tasks))
	})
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
		about := text.Head(text.Line(cmp.Or(t.Goal, t.Request)), 80)
		rows = append(rows, []string{mark + " " + t.Ref, text.Line(t.Name), state, about})
	}
	return render.Table(rows)
}
