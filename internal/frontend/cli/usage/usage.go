// Package usage has what commands share to say that they were called wrongly.
package usage

import (
	"fmt"

	"github.com/spf13/cobra"
)

// An Error says that a command was called wrongly. It ends the program with status 2.
type Error string

func (e Error) Error() string { return string(e) }

// Unlimited is the upper bound of [ArgCount] for a command that takes any number of arguments.
const Unlimited = -1

// ArgCount accepts from least to most arguments.
func ArgCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most != Unlimited && len(args) > most {
			return Error(fmt.Sprintf("wrong number of arguments; the form is: baton %s", cmd.Use))
		}
		return nil
	}
}
