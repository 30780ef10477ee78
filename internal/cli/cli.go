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
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/baton/baton/internal/hook"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/render"
	"github.com/baton/baton/internal/version"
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
	root := a.root()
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
		status, err = exitUsage, fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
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
func Commands() *cobra.Command { return new(app).root() }

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "baton",
		Short: "Hand a task from one AI agent to the next",
		Long: `baton hands a task from one AI agent to the next: the goal and every instruction
in your own words, what failed, what changed and what is next.

When an agent stops, run "baton pass codex" (or claude, gemini, opencode,
copilot) in the project. Nothing has to be set up first.

Exit status: 0 done, 1 error, 2 usage, 3 a check failed, 4 refused. run and once
end with their command's status, and with 125 for their own errors.`,
		Example:       "  baton pass codex\n  baton init",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print the result as one JSON value")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Hand over:", []*cobra.Command{a.passCommand(), a.relayCommand(), a.briefCommand(), a.sessionsCommand(), a.statusCommand()}},
		{"Record:", []*cobra.Command{a.addCommand(), a.closeCommand(), a.taskCommand(), a.runCommand(), a.onceCommand(), a.effectCommand(), a.distillCommand(), a.curateCommand(), a.redactCommand()}},
		{"Look up:", []*cobra.Command{a.showCommand(), a.logCommand(), a.searchCommand(), a.whyCommand()}},
		{"Check:", []*cobra.Command{a.verifyCommand(), a.reviewCommand(), a.approveCommand(), a.rejectCommand(), a.fsckCommand(), a.doctorCommand()}},
		{"Move:", []*cobra.Command{a.exportCommand(), a.importCommand(), a.syncCommand(), a.backupCommand(), a.restoreCommand(), a.keyCommand()}},
		{"Connect:", []*cobra.Command{a.initCommand(), a.mcpCommand(), a.hookCommand(), a.uiCommand(), a.serveCommand(), a.memoryCommand(), a.valuesCommand()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	addCompletion(root)
	return root
}

// An action is the body of a command.
type action func(ctx context.Context, l *ops.Ledger, args []string) error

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
			l, err := ops.Open(cmd.Context(), ops.Options{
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
