// Package cli is the command line: a thin front end over package ops.
//
// Each command parses its arguments, calls one operation and prints the result through
// package console. Nothing prompts without a terminal. An error says what failed, on what,
// and what to do next.
package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/acting"
	"github.com/baton/baton/internal/frontend/cli/agenthelp"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/completion"
	"github.com/baton/baton/internal/frontend/cli/handing"
	"github.com/baton/baton/internal/frontend/cli/moving"
	"github.com/baton/baton/internal/frontend/cli/reviewing"
	"github.com/baton/baton/internal/frontend/cli/serve"
	"github.com/baton/baton/internal/frontend/hook"
	"github.com/baton/baton/internal/sys/version"
)

// An app has the commands of this package, for one run of the program.
type app struct{ *command.App }

// Main runs the command line, and returns the exit status.
func Main(args []string) int {
	if len(args) > 1 && args[0] == "hook" && !strings.HasPrefix(args[1], "-") {
		hook.Main(args[1:]) // before the commands are built, since an agent is waiting
		return command.Done
	}
	a := app{&command.App{}}
	root := a.root(args)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	a.Out.ClearLine()
	if err == nil {
		return command.Done
	}
	if status, ok := errors.AsType[command.QuietExit](err); ok {
		return int(status)
	}
	if !a.Started {
		err = command.UsageError(cmd, err)
	}
	a.Out.Say("%v", err)
	if cmd.Annotations[command.WrapsChild] != "" {
		return command.WrapperFailed
	}
	return command.ExitStatus(err)
}

// Commands returns the tree of commands, from which the reference and the man pages are made.
func Commands() *cobra.Command { return app{&command.App{}}.root(nil) }

// root returns the tree of commands. If args start with a command's name, the tree has only
// that command, since building all the others would slow a quick command noticeably.
func (a app) root(args []string) *cobra.Command {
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
		RunE:          a.WithLedger(a.overview),
	}
	root.PersistentFlags().BoolVar(&a.Out.JSON, "json", false, "print the result as one JSON value")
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
	shortenHelp(root)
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

func (a app) groups() []group {
	hand, move := handing.Commands{App: a.App}, moving.Commands{App: a.App}
	act, review := acting.Commands{App: a.App}, reviewing.Commands{App: a.App}
	return []group{
		{"Hand over:", []builder{
			{"pass", hand.Pass},
			{"start", hand.Start},
			{"relay", hand.Relay},
			{"brief", hand.Brief},
			{"sessions", a.sessionsCommand},
			{"status", a.statusCommand},
		}},
		{"Record:", []builder{
			{"add", a.addCommand},
			{"close", a.closeCommand},
			{"task", a.taskCommand},
			{"run", act.Run},
			{"once", act.Once},
			{"effect", act.Effect},
			{"distill", hand.Distill},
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
			{"verify", act.Verify},
			{"review", review.Review},
			{"approve", review.Approve},
			{"reject", review.Reject},
			{"fsck", a.fsckCommand},
			{"doctor", a.doctorCommand},
		}},
		{"Move:", []builder{
			{"export", move.Export},
			{"import", move.Import},
			{"share", move.Share},
			{"sync", move.Sync},
			{"backup", move.Backup},
			{"restore", move.Restore},
			{"key", move.Key},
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

func (a app) serveCommand() *cobra.Command {
	return serve.Command(&a.Out, func() { a.Started = true })
}
