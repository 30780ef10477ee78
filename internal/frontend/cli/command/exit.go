package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/ops"
)

// The exit statuses.
const (
	Done          = 0
	Failed        = 1
	Misused       = 2
	CheckFailed   = 3
	Refused       = 4
	WrapperFailed = 125 // any error of a command that otherwise exits with its child's status
)

// WrapsChild is the annotation of a command that exits with its child's status.
const WrapsChild = "wraps"

// A QuietExit ends the program with that status, and prints no error.
type QuietExit int

func (q QuietExit) Error() string { return fmt.Sprintf("exit status %d", int(q)) }

// An exitError is an error with a status of its own, in place of the one for its class.
type exitError struct {
	status int
	err    error
}

func (e exitError) Error() string { return e.err.Error() }

// WithStatus returns err with a status of its own.
func WithStatus(status int, err error) error { return exitError{status, err} }

// Usagef returns an error which says that a command was called wrongly.
func Usagef(format string, args ...any) error {
	return exitError{Misused, fmt.Errorf(format, args...)}
}

// UsageError puts one of cobra's errors on a single line, and points to the command's help.
func UsageError(cmd *cobra.Command, err error) error {
	message, suggestions, _ := strings.Cut(err.Error(), "\n\nDid you mean this?\n") // as cobra words it
	if suggestions != "" {
		message += ", but there is " + strings.Join(strings.Fields(suggestions), " or ")
	}
	return Usagef("%s; see %s --help", message, cmd.CommandPath())
}

// ExitStatus returns the status for an error.
func ExitStatus(err error) int {
	if e, ok := errors.AsType[exitError](err); ok {
		return e.status
	}
	_, misused := errors.AsType[console.UsageError](err)
	switch {
	case misused, errors.Is(err, ops.ErrInvalid):
		return Misused
	case errors.Is(err, ops.ErrRefused):
		return Refused
	}
	return Failed
}
