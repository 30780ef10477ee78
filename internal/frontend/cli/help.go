package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/agenthelp"
)

// This file has the first page of the help, which names only what a newcomer needs.

const firstPage = `baton hands your work from one AI coding agent to the next, in a brief: what you
asked for, your rules, what was learned and what fails. It needs no set-up.

  baton                Show what you were doing here, and how to go on
  baton start          Start an agent; at its usage limit, go on with another
  baton pass AGENT     Go on with the latest session here in another agent
  baton sessions       List the sessions that can be handed over
  baton search WORDS   Search all past sessions, of every agent
  baton share          Give your work to whoever checks out this branch
  baton init           Have each new session get your rules and your work
  baton ui             Read sessions and correct the brief, in a browser

%s

  baton help all       List all commands
  baton help COMMAND   Explain one
`

// shortenHelp has root show the first page, and keeps cobra's list of all commands for "baton help all".
func shortenHelp(root *cobra.Command) {
	whole := root.HelpFunc()
	root.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		if cmd != root {
			whole(cmd, args)
			return
		}
		fmt.Fprintf(cmd.OutOrStdout(), firstPage, agenthelp.Agents())
	})
	help, _, _ := root.Find([]string{"help"}) // it has been added
	explain := help.Run
	help.Run = func(cmd *cobra.Command, args []string) {
		if slices.Equal(args, []string{"all"}) {
			whole(root, nil)
			return
		}
		explain(cmd, args)
	}
}
