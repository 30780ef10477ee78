package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/agenthelp"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

func (a *app) sessionsCommand() *cobra.Command {
	var forget string
	var inAll bool
	var limit int
	cmd := &cobra.Command{
		Use:     "sessions",
		Short:   "List the sessions that can be handed over",
		Long:    agenthelp.Sessions(),
		Example: "  baton sessions\n  baton sessions --everywhere\n  baton sessions --forget t3",
		Args:    argCount(0, 0),
	}
	cmd.Flags().StringVar(&forget, "forget", "",
		"erase all that baton has of the session `ID`, and never read it again (a person only)")
	cmd.Flags().BoolVar(&inAll, "everywhere", false,
		"those of all your projects, latest first, as outside any (a person only)")
	cmd.Flags().IntVar(&limit, "limit", 0, "at most `N` sessions")
	cmd.RunE = a.withLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		if cmd.Flags().Changed("forget") {
			return a.forget(ctx, l, forget, inAll)
		}
		if a.meansAll(ctx, l, inAll) {
			return a.sessionsEverywhere(ctx, l, limit)
		}
		list, err := source.List(ctx, l)
		if err != nil {
			return err
		}
		if limit > 0 {
			list = list[:min(len(list), limit)]
		}
		if len(list) == 0 {
			a.out.Say("no agent session was found in this worktree")
		}
		return a.out.Print(list, sessionTable(list, false))
	})
	return cmd
}

func (a *app) forget(ctx context.Context, l *txn.Ledger, id string, inAll bool) error {
	if err := a.confirmNumbered(ctx, l, id); err != nil {
		return err
	}
	forget, command := projects.Forget, "baton sessions --forget"
	if a.meansAll(ctx, l, inAll || projects.IsQualified(id)) {
		forget, command = projects.ForgetInAll, "baton sessions --everywhere --forget"
	}
	f, err := forget(ctx, l, id)
	if err != nil {
		return err
	}
	a.out.Say("forgot the %s session %s. Its transcript stays, and so do the entries that were recorded in it",
		f.Agent, f.ID)
	for _, fork := range f.Forks {
		a.out.Say("a fork of it has its earlier steps; to forget that too: %s %s", command, fork)
	}
	return a.out.Print(f, "")
}

func sessionTable(list []source.Session, numbered bool) string {
	var rows [][]string
	for i, s := range list {
		first := s.ID
		if numbered {
			first = fmt.Sprintf("%3d.", i+1)
		}
		ago := text.Ago(s.Last, time.Now())
		rows = append(rows, []string{first, s.Agent, ago, sessionState(s), text.Head(s.Request, 60)})
	}
	return render.Table(rows)
}

func sessionState(s source.Session) string {
	switch {
	case s.Continued:
		return "handed over"
	case s.Stopped == "limit":
		return "stopped at a limit"
	case s.Stopped == "error":
		return "stopped on an error"
	case s.Stopped != "":
		return s.Stopped
	case s.Headless:
		return "headless"
	}
	return ""
}

// chooseSession asks the person at the terminal.
func (a *app) chooseSession(list []source.Session) (int, error) {
	a.out.Say("several sessions are recent here:")
	fmt.Fprint(os.Stderr, sessionTable(list, true))
	in := bufio.NewScanner(os.Stdin)
	fmt.Fprint(os.Stderr, "Hand over which? [1] ")
	for in.Scan() {
		answer := strings.TrimSpace(in.Text())
		if answer == "" {
			return 0, nil
		}
		if answer == "q" {
			break
		}
		n, _ := strconv.Atoi(answer) // out of range if it is no number
		if n >= 1 && n <= len(list) {
			return n - 1, nil
		}
		fmt.Fprintf(os.Stderr, "A number from 1 to %d, or q to quit: ", len(list))
	}
	return 0, errors.New("no session was chosen, so nothing was handed over")
}
