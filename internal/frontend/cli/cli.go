// Package cli is the command line: a thin front end over package ops.
//
// Each command parses its arguments, calls one operation and prints the result through
// package console. Nothing prompts without a terminal. An error says what failed, on what,
// and what to do next.
package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/agenthelp"
	"github.com/baton/baton/internal/frontend/cli/completion"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/cli/serve"
	"github.com/baton/baton/internal/frontend/cli/usage"
	"github.com/baton/baton/internal/frontend/hook"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/version"
)

// An app is one run of the program.
type app struct {
	out     console.Output
	task    string // from --task
	started bool   // the arguments were accepted, so a later error is not a usage error
}

// Main runs the command line, and returns the exit status.
func Main(args []string) int {
	if len(args) > 1 && args[0] == "hook" && !strings.HasPrefix(args[1], "-") {
		hook.Main(args[1:]) // before the commands are built, since an agent is waiting
		return exitDone
	}
	a := &app{}
	root := a.root(args)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	a.out.ClearLine()
	if err == nil {
		return exitDone
	}
	if status, ok := errors.AsType[quietExit](err); ok {
		return int(status)
	}
	if !a.started {
		err = usageError(cmd, err)
	}
	a.out.Say("%v", err)
	if cmd.Annotations[wrapsChild] != "" {
		return exitWrapper
	}
	return exitStatus(err)
}

// Commands returns the tree of commands, from which the reference and the man pages are made.
func Commands() *cobra.Command { return new(app).root(nil) }

// root returns the tree of commands. If args start with a command's name, the tree has only
// that command, since building all the others would slow a quick command noticeably.
func (a *app) root(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "baton",
		Short: "Hand a task from one AI agent to the next",
		Long: `baton hands a task from one AI agent to the next: the goal and every instruction
in your own words, what failed, what changed and what is next.

` + agenthelp.Starting() + `

Exit status: 0 done, 1 error, 2 wrong usage, 3 a check failed, 4 refused. "baton run"
and "baton once" exit with their command's status, or with 125 for their own errors.`,
		Example:       "  baton pass codex\n  baton init",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.out.JSON, "json", false, "print the result as one JSON value")
	groups := a.groups()
	for _, group := range groups {
		for _, b := range group.commands {
			if len(args) > 0 && b.name == args[0] {
				root.AddCommand(b.build())
				return root
			}
		}
	}
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, b := range group.commands {
			cmd := b.build()
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	completion.Install(root)
	return root
}

// A group is a heading of the help, and its commands.
type group struct {
	title    string
	commands []builder
}

// A builder makes a command when it is needed.
type builder struct {
	name  string
	build func() *cobra.Command
}

func (a *app) groups() []group {
	return []group{
		{"Hand over:", []builder{
			{"pass", a.passCommand},
			{"relay", a.relayCommand},
			{"brief", a.briefCommand},
			{"sessions", a.sessionsCommand},
			{"status", a.statusCommand},
		}},
		{"Record:", []builder{
			{"add", a.addCommand},
			{"close", a.closeCommand},
			{"task", a.taskCommand},
			{"run", a.runCommand},
			{"once", a.onceCommand},
			{"effect", a.effectCommand},
			{"distill", a.distillCommand},
			{"curate", a.curateCommand},
			{"redact", a.redactCommand},
		}},
		{"Look up:", []builder{
			{"show", a.showCommand},
			{"log", a.logCommand},
			{"search", a.searchCommand},
			{"why", a.whyCommand},
		}},
		{"Check:", []builder{
			{"verify", a.verifyCommand},
			{"review", a.reviewCommand},
			{"approve", a.approveCommand},
			{"reject", a.rejectCommand},
			{"fsck", a.fsckCommand},
			{"doctor", a.doctorCommand},
		}},
		{"Move:", []builder{
			{"export", a.exportCommand},
			{"import", a.importCommand},
			{"sync", a.syncCommand},
			{"backup", a.backupCommand},
			{"restore", a.restoreCommand},
			{"key", a.keyCommand},
		}},
		{"Connect:", []builder{
			{"init", a.initCommand},
			{"mcp", a.mcpCommand},
			{"hook", a.hookCommand},
			{"ui", a.uiCommand},
			{"serve", a.serveCommand},
			{"memory", a.memoryCommand},
			{"values", a.valuesCommand},
		}},
	}
}

// An action is the body of a command.
type action func(ctx context.Context, l *txn.Ledger, args []string) error

// withLedger returns a command's RunE, which runs do on the ledger of the working directory.
func (a *app) withLedger(do action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		l, err := ops.Open(cmd.Context(), txn.Options{
			Terminal:     console.IsTerminal(os.Stdin),
			Task:         a.task,
			RelaySignals: true,
			Notify:       func(s string) { a.out.Say("%s", s) },
			Progress:     a.out.Progress,
		})
		if err != nil {
			return err
		}
		a.out.Secrets = l.Secrets.Known
		return do(cmd.Context(), l, args)
	}
}

func (a *app) serveCommand() *cobra.Command {
	return serve.Command(&a.out, func() { a.started = true })
}

const unlimited = usage.Unlimited

func argCount(least, most int) cobra.PositionalArgs { return usage.ArgCount(least, most) }

func (a *app) taskFlag(cmd *cobra.Command, help string) {
	cmd.Flags().StringVar(&a.task, "task", "", help)
}
