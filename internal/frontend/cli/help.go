package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/agenthelp"
)

// This file has the first page of the help, which names only what a newcomer needs.

const firstPage = `baton hands your work from one AI coding agent to the next: what you asked for,
your rules, what was learned, what fails and what is next. It needs no set-up.

  baton                Show what you were doing here, and how to go on
  baton start          Start an agent, with others in reserve for its usage limit
  baton pass AGENT     Go on with the latest session here in another agent
  baton sessions       List the sessions that can be handed over
  baton search WORDS   Search all past sessions, of every agent
  baton share          Share the state of your work with the branch
  baton init           Have your agents do all this by themselves
  baton ui             See and correct it all in a browser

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
