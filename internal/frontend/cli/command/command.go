// Package command has what all commands share: the run that they are part of, and how they end.
package command

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/txn"
)

// An App is one run of the program.
type App struct {
	Out     console.Output
	Task    string // from --task
	Started bool   // the arguments were accepted, so a later error is not a usage error
}

// An Action is the body of a command.
type Action func(ctx context.Context, l *txn.Ledger, args []string) error

// WithLedger returns a command's RunE, which runs do on the ledger of the working directory.
func (a *App) WithLedger(do Action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.Started = true
		l, err := ops.Open(cmd.Context(), txn.Options{
			Terminal:     console.IsTerminal(os.Stdin),
			CommandLine:  true,
			Task:         a.Task,
			RelaySignals: true,
			Notify:       func(s string) { a.Out.Say("%s", s) },
			Progress:     a.Out.Progress,
		})
		if err != nil {
			return err
		}
		a.Out.Secrets = l.Secrets.Known
		return do(cmd.Context(), l, args)
	}
}

// TaskFlag gives cmd the flag --task.
func (a *App) TaskFlag(cmd *cobra.Command, help string) {
	cmd.Flags().StringVar(&a.Task, "task", "", help)
}

// Warn says what a handoff or an export lacks.
func (a *App) Warn(weaknesses []string) {
	for _, w := range weaknesses {
		a.Out.Say("warning: %s", w)
	}
}

// Unlimited is the upper bound of [ArgCount] for a command that takes any number of arguments.
const Unlimited = -1

// ArgCount accepts from least to most arguments.
func ArgCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most != Unlimited && len(args) > most {
			return Usagef("wrong number of arguments; the form is: baton %s", cmd.Use)
		}
		return nil
	}
}
