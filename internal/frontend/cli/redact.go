package cli

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/txn"
)

const eraseQuestion = "Erase it for good? [y]es [n]o "

func (a app) redactCommand() *cobra.Command {
	var inAll bool
	cmd := &cobra.Command{
		Use:   "redact [ID | STRING]",
		Short: "Erase a string, an entry's text or a step of the trail, permanently",
		Long: `Erase a string, an entry's text or a step of the trail, permanently. For a
person only.

With no argument it asks for a string, which keeps that out of your shell's
history. The string is erased from all of this clone and from your rules for
all projects, and is never stored again. An entry that holds it is erased whole,
so baton asks first.

An entry's links and history stay. Its text, or a step's, is also erased from
all other steps, and from those to come. A session, such as t3, is forgotten whole.

All of that reaches the cache from which your other projects are searched. An id
such as t3.41@shop is of one of those.`,
		Example: `  baton redact
  baton redact 5d21f8c3
  baton redact t3.41`,
		Args: command.ArgCount(0, 1),
	}
	cmd.Flags().BoolVar(&inAll, "everywhere", false, "erase the string in all your projects, as outside any")
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		isQualified := len(args) == 1 && projects.MeansID(ctx, l, args[0])
		if !isQualified && (len(args) == 0 || !entries.LooksLikeID(args[0])) {
			return a.redactString(ctx, l, args, a.meansAll(ctx, l, inAll))
		}
		if inAll && !isQualified {
			return command.Usagef(
				"an id is of one project; drop --everywhere, or name the project as in %s@shop", args[0])
		}
		if own, _, _ := strings.Cut(args[0], "@"); history.IsSessionNumber(own) {
			return a.forget(ctx, l, args[0], false)
		}
		return a.redactID(ctx, l, args[0])
	})
	return cmd
}

func (a app) redactID(ctx context.Context, l *txn.Ledger, id string) error {
	if err := a.confirmNumbered(ctx, l, id); err != nil {
		return err
	}
	e, err := projects.Redact(ctx, l, id)
	if err != nil {
		return err
	}
	if e.Status != "redacted" {
		return command.WithStatus(command.Refused, fmt.Errorf(
			"%s is not erased: only a person can redact; the request waits for them in baton review", e.Ref))
	}
	a.Out.Say("erased %s. If it held a secret, rotate it: the id can still confirm a guess of the text, "+
		"and the agent's transcript, backups or hosts may keep copies", e.Ref)
	a.Out.Say("to erase the secret itself, in whatever words it stands, run baton redact with no id")
	return a.Out.Print(e, "")
}

func (a app) redactString(ctx context.Context, l *txn.Ledger, args []string, inAll bool) error {
	s, err := stringToErase(l, args)
	if err != nil {
		return err
	}
	erase := projects.Erase
	if inAll {
		erase = projects.EraseInAll
	}
	erased, err := erase(ctx, l, s, func(e erasing.Erasure) (bool, error) {
		fmt.Fprint(os.Stderr, render.Erasure(e))
		if !inAll && !e.Surprising() {
			return true, nil
		}
		return console.Confirm(eraseQuestion)
	})
	if err != nil {
		return err
	}
	a.Out.Say("erased the string from %s and %s. Rotate the secret: "+
		"the agent's transcript, earlier backups and other clones may keep copies",
		text.Count(len(erased.Entries)+len(erased.Everywhere), "entry"), text.Count(len(erased.Steps), "step"))
	if len(erased.Entries) > 0 {
		a.Out.Say("if the ledger is shared, run baton sync to erase those entries there too")
	}
	return a.Out.Print(erased, "")
}

func stringToErase(l *txn.Ledger, args []string) (string, error) {
	if len(args) == 1 {
		return args[0], nil
	}
	if err := erasing.CheckCaller(l); err != nil {
		return "", err
	}
	return console.ReadSecret("The string to erase (it is not shown): ")
}
