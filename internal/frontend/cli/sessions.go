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
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

func (a *app) sessionsCommand() *cobra.Command {
	cmd := a.command("sessions", "List the sessions that can be handed over", 0, 0, func(ctx context.Context, l *txn.Ledger, _ []string) error {
		list, err := source.List(ctx, l)
		if err != nil {
			return err
		}
		if len(list) == 0 {
			a.say("no agent session was found in this worktree")
		}
		return a.print(list, sessionTable(list, false))
	})
	cmd.Long = helpOnSessions(cmd.Short)
	cmd.Example = "  baton sessions"
	return cmd
}

func sessionTable(list []source.Session, numbered bool) string {
	var rows [][]string
	for i, s := range list {
		first := s.ID
		if numbered {
			first = fmt.Sprintf("%3d.", i+1)
		}
		rows = append(rows, []string{first, s.Agent, text.Ago(s.Last, time.Now()), sessionState(s), text.Head(s.Request, 60)})
	}
	return table(rows)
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
	a.say("several sessions are recent here:")
	fmt.Fprint(os.Stderr, sessionTable(list, true))
	in := bufio.NewScanner(os.Stdin)
	for fmt.Fprint(os.Stderr, "Hand over which? [1] "); in.Scan(); fmt.Fprintf(os.Stderr, "A number from 1 to %d, or q to quit: ", len(list)) {
		answer := strings.TrimSpace(in.Text())
		if answer == "" {
			return 0, nil
		}
		if n, err := strconv.Atoi(answer); err == nil && n >= 1 && n <= len(list) {
			return n - 1, nil
		}
		if answer == "q" {
			break
		}
	}
	return 0, errors.New("no session was chosen, so nothing was handed over")
}
