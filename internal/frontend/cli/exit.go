package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/usage"
	"github.com/baton/baton/internal/ops"
)

// The exit statuses.
const (
	exitDone        = 0
	exitFailure     = 1
	exitUsage       = 2
	exitCheckFailed = 3
	exitRefused     = 4
	exitWrapper     = 125 // any error of a command that otherwise exits with its child's status
)

// wrapsChild is the annotation of a command that exits with its child's status.
const wrapsChild = "wraps"

// A quietExit ends the program with that status, and prints no error.
type quietExit int

func (q quietExit) Error() string { return fmt.Sprintf("exit status %d", int(q)) }

// An exitError is an error with a status of its own, in place of the one for its class.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return e.err.Error() }

func usagef(format string, args ...any) error {
	return exitError{exitUsage, fmt.Errorf(format, args...)}
}

// usageError puts one of cobra's errors on a single line, and points to the command's help.
func usageError(cmd *cobra.Command, err error) error {
	message, suggestions, _ := strings.Cut(err.Error(), "\n\nDid you mean this?\n") // as cobra words it
	if suggestions != "" {
		message += ", but there is " + strings.Join(strings.Fields(suggestions), " or ")
	}
	return usagef("%s; see %s --help", message, cmd.CommandPath())
}

// exitStatus returns the status for an error.
func exitStatus(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.status
	}
	_, misused := errors.AsType[usage.Error](err)
	switch {
	case misused, errors.Is(err, ops.ErrInvalid):
		return exitUsage
	case errors.Is(err, ops.ErrRefused):
		return exitRefused
	}
	return exitFailure
}
