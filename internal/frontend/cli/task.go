package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

// taskOptions are the flags of baton task.
type taskOptions struct {
	done, idle, force, sure bool
	rename                  string
}

func (a app) taskCommand() *cobra.Command {
	var o taskOptions
	cmd := &cobra.Command{
		Use:   "task [NAME]",
		Short: "List tasks, start or join one, or finish one",
		Long: `List tasks, start or join one, rename one, or finish some.

A command uses the task given by --task, or else by BATON_TASK, or else the task of its
agent session, or else the one last worked on in this worktree and branch. The list
marks the current task with "*". It leaves out sessions that only talked.

A task is idle after 14 days without work, and finished once its branch is merged.
--done takes any number of names. It refuses while a check is not passing or an effect
is in doubt.`,
		Example: `  baton task slow-orders
  baton task --rename slow-history
  baton task --done
  baton task --done --idle`,
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if o.done {
			return nil
		}
		return command.ArgCount(0, 1)(cmd, args)
	}
	cmd.PreRun = func(_ *cobra.Command, args []string) {
		if (o.done || o.rename != "") && len(args) == 1 {
			a.Task = args[0]
		}
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.done, "done", false, "finish the tasks named, or the current one")
	flags.BoolVar(&o.idle, "idle", false, "with --done, finish all idle tasks")
	flags.BoolVar(&o.force, "force", false, "finish despite checks and effects (a person only)")
	flags.BoolVar(&o.sure, "new", false, "start the task NAME even if another's name is nearly the same")
	flags.StringVar(&o.rename, "rename", "", "call the task `NEW` in this clone")
	a.TaskFlag(cmd, "treat the task `NAME` as the current one")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		renames := flags.Changed("rename")
		switch {
		case (o.force || o.idle) && !o.done:
			return command.Usagef("--force and --idle go with --done")
		case o.done && renames, o.sure && (o.done || renames || len(args) == 0):
			return command.Usagef("choose one of NAME --new, --rename NEW and --done")
		case o.done:
			return a.finishTasks(ctx, l, args, o)
		case renames:
			t, err := entries.RenameTask(ctx, l, o.rename)
			if err != nil {
				return err
			}
			a.Out.Say("the task is now called %s", t.Name)
			return a.Out.Print(t, "")
		case len(args) == 1:
			return a.startTask(ctx, l, args[0], o.sure)
		}
		tasks, err := entries.Tasks(ctx, l, 0)
		if err != nil {
			return err
		}
		if len(tasks) == 0 {
			a.Out.Say("there are no tasks yet; baton task NAME starts one")
		}
		return a.Out.Print(tasks, render.Tasks(a.Out.Screen(), tasks, time.Now()))
	})
	return cmd
}

// startTask asks a person before it starts a task whose name looks mistyped.
func (a app) startTask(ctx context.Context, l *txn.Ledger, name string, sure bool) error {
	t, started, err := entries.StartTask(ctx, l, name, sure)
	if typo, ok := errors.AsType[*entries.TypoError](err); ok && l.IsPerson() {
		question := fmt.Sprintf("There is no task called %q. Did you mean %q? [y]es, join it  [n]o, start a new one ",
			name, typo.Meant)
		key, askErr := console.ReadKey(bufio.NewReader(os.Stdin), question, "yn")
		fmt.Fprintln(os.Stderr)
		if askErr != nil {
			return err
		}
		if key == 'y' {
			name = typo.Meant
		}
		return a.startTask(ctx, l, name, true)
	}
	if err != nil {
		return err
	}
	if !started {
		a.Out.Say("joined the task %s", t.Name)
	}
	return a.Out.Print(t, "")
}

func (a app) finishTasks(ctx context.Context, l *txn.Ledger, names []string, o taskOptions) error {
	if len(names) < 2 && !o.idle {
		t, err := entries.FinishTask(ctx, l, o.force)
		if err != nil {
			return err
		}
		a.Out.Say("finished the task %s", t.Label())
		return a.Out.Print(t, "")
	}
	done, err := entries.FinishTasks(ctx, l, names, o.idle, o.force)
	if err != nil {
		return err
	}
	a.Out.Say("finished %s", text.Count(len(done), "task"))
	return a.Out.Print(done, render.Tasks(a.Out.Screen(), done, time.Now()))
}
