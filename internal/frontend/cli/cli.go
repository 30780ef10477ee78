// Package cli is the command line: a thin front end over package ops.
//
// Results go to standard output, and all else to standard error. With --json
// the result is one JSON value. Nothing prompts without a terminal, and nothing
// is coloured. An error says what failed, on what, and what to do next.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/baton/baton/internal/frontend/hook"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/version"
)

// The exit statuses.
const (
	exitDone    = 0
	exitError   = 1
	exitUsage   = 2
	exitFailed  = 3 // a check failed
	exitRefused = 4
	exitOwn     = 125 // any of those, from a command that ends with its child's status
)

// An exit ends the program with a status that its error's class does not give.
// With no error it prints nothing.
type exit struct {
	status int
	err    error
}

func (e exit) Error() string { return fmt.Sprint(e.err) }

func usagef(format string, args ...any) error { return exit{exitUsage, fmt.Errorf(format, args...)} }

// An app is one run of the program.
type app struct {
	json     bool
	task     string
	started  bool // the arguments were accepted, so an error is not one of usage
	progress progress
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
	a.progress.clear()

	status := exitError
	switch e, special := errors.AsType[exit](err); {
	case err == nil:
		return exitDone
	case special && e.err == nil:
		return e.status
	case special:
		status = e.status
	case !a.started:
		fault, alike, _ := strings.Cut(err.Error(), "\n\nDid you mean this?\n") // as cobra words it
		if alike != "" {
			fault += ", but there is " + strings.Join(strings.Fields(alike), " or ")
		}
		status, err = exitUsage, fmt.Errorf("%s; see %s --help", fault, cmd.CommandPath())
	case errors.Is(err, ops.ErrInvalid):
		status = exitUsage
	case errors.Is(err, ops.ErrRefused):
		status = exitRefused
	}
	if cmd.Annotations[wraps] != "" {
		status = exitOwn
	}
	fmt.Fprintln(os.Stderr, "baton: "+render.Message(err.Error()))
	return status
}

// Commands returns the tree of commands, from which the reference and the man pages are made.
func Commands() *cobra.Command { return new(app).root(nil) }

// root returns the tree of commands. If args start with the name of one, it has only
// that, since building the others is time that a quick command would notice.
func (a *app) root(args []string) *cobra.Command {
	root := &cobra.Command{
		Use:   "baton",
		Short: "Hand a task from one AI agent to the next",
		Long: `baton hands a task from one AI agent to the next: the goal and every instruction
in your own words, what failed, what changed and what is next.

` + helpOnStarting() + `

Exit status: 0 done, 1 error, 2 usage, 3 a check failed, 4 refused. run and once
end with their command's status, and with 125 for their own errors.`,
		Example:       "  baton pass codex\n  baton init",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as one JSON value")
	groups := a.groups()
	for _, group := range groups {
		if i := slices.IndexFunc(group.commands, func(b builder) bool { return len(args) > 0 && b.name == args[0] }); i >= 0 {
			root.AddCommand(group.commands[i].build())
			return root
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
	addCompletion(root)
	return root
}

// A group is a heading of the help, and its commands.
type group struct {
	title    string
	commands []builder
}

type builder struct {
	name  string
	build func() *cobra.Command
}

func (a *app) groups() []group {
	return []group{
		{"Hand over:", []builder{
			{"pass", a.passCommand}, {"relay", a.relayCommand}, {"brief", a.briefCommand}, {"sessions", a.sessionsCommand}, {"status", a.statusCommand},
		}},
		{"Record:", []builder{
			{"add", a.addCommand}, {"close", a.closeCommand}, {"task", a.taskCommand}, {"run", a.runCommand}, {"once", a.onceCommand}, {"effect", a.effectCommand}, {"distill", a.distillCommand}, {"curate", a.curateCommand}, {"redact", a.redactCommand},
		}},
		{"Look up:", []builder{
			{"show", a.showCommand}, {"log", a.logCommand}, {"search", a.searchCommand}, {"why", a.whyCommand},
		}},
		{"Check:", []builder{
			{"verify", a.verifyCommand}, {"review", a.reviewCommand}, {"approve", a.approveCommand}, {"reject", a.rejectCommand}, {"fsck", a.fsckCommand}, {"doctor", a.doctorCommand},
		}},
		{"Move:", []builder{
			{"export", a.exportCommand}, {"import", a.importCommand}, {"sync", a.syncCommand}, {"backup", a.backupCommand}, {"restore", a.restoreCommand}, {"key", a.keyCommand},
		}},
		{"Connect:", []builder{
			{"init", a.initCommand}, {"mcp", a.mcpCommand}, {"hook", a.hookCommand}, {"ui", a.uiCommand}, {"serve", a.serveCommand}, {"memory", a.memoryCommand}, {"values", a.valuesCommand},
		}},
	}
}

// An action is the body of a command.
type action func(ctx context.Context, l *txn.Ledger, args []string) error

// command returns a command that takes from least to most arguments (most < 0:
// any number), and runs do on the ledger of the working directory.
func (a *app) command(use, short string, least, most int, do action) *cobra.Command {
	return &cobra.Command{
		Use:   use,
		Short: short,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < least || most >= 0 && len(args) > most {
				return fmt.Errorf("wrong number of arguments; the form is: baton %s", cmd.Use)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			a.started = true
			l, err := ops.Open(cmd.Context(), txn.Options{
				Terminal: isTerminal(os.Stdin), Task: a.task, RelaySignals: true,
				Notify: func(s string) { a.say("%s", s) }, Progress: a.progress.show,
			})
			if err != nil {
				return err
			}
			return do(cmd.Context(), l, args)
		},
	}
}

func (a *app) taskFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&a.task, "task", "", usage)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
