package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a app) searchCommand() *cobra.Command {
	const more = "withdrawn entries, receipts, reasons and values"
	var f view.Filter
	var inAll bool
	var by, from, on string
	var since, until day
	cmd := &cobra.Command{
		Use:   "search WORDS",
		Short: "Search entries and all past sessions, with words or a question in any language",
		Long: `Search entries and all past sessions, with words or a question in any language.

The first search in a project reads all of its sessions, from every agent. Each result is
the passage that matches best, with its request, agent and date. "baton show t3.41" prints
such a step, and "baton show t3" its session. An id finds what it names.`,
		Example: `  baton search "why didn't we use Redis?"
  baton search --by user --since 2w lint
  baton search --from codex --on db/ migration
  baton search --everywhere "rate limiter"`,
		Args: command.ArgCount(1, command.Unlimited),
	}
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if by != "" && by != "user" && by != "agent" {
			return command.Usagef("--by is user or agent")
		}
		f.Authority, f.Client, f.Path = by, from, on
		f.Since, f.Until = since.start, until.end()
		question := strings.Join(args, " ")
		if a.meansAll(ctx, l, inAll || projects.IsQualified(args[0])) {
			return a.searchEverywhere(ctx, l, question, f)
		}
		list, err := query.Search(ctx, l, question, f)
		if err != nil {
			return err
		}
		return a.printList(list, f, "nothing matches; try other words", more)
	})
	filterFlags(cmd, &f, more)
	flags := cmd.Flags()
	flags.StringVar(&by, "by", "", "only the words of `WHO`: user or agent")
	flags.StringVar(&from, "from", "", "only from the sessions of `AGENT`")
	flags.Var(&since, "since", "only from `DAY` on: a date like 2027-01-31, or an age like 3d or 2w")
	flags.Var(&until, "until", "only up to the end of `DAY`")
	flags.StringVar(&on, "on", "", "only work that changed `PATH`, and entries about it")
	flags.BoolVar(&inAll, "everywhere", false, "search all your projects, as it does outside any (a person only)")
	return cmd
}

// A day is the value of a flag that names one, in local time.
type day struct{ start time.Time }

func (d *day) Type() string   { return "day" }
func (d *day) String() string { return "" }

func (d *day) Set(given string) error {
	given = strings.ToLower(strings.TrimSpace(given))
	given = strings.NewReplacer("today", "0d", "yesterday", "1d").Replace(given)
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		number, hasUnit := strings.CutSuffix(given, unit)
		n, err := strconv.ParseUint(number, 10, 16)
		if hasUnit && err == nil {
			year, month, today := time.Now().Date()
			d.start = time.Date(year, month, today-int(n)*days, 0, 0, 0, 0, time.Local)
			return nil
		}
	}
	start, err := time.ParseInLocation("2006-1-2", given, time.Local)
	if err != nil {
		return errors.New("give a date like 2027-01-31, or an age like 3d or 2w")
	}
	d.start = start
	return nil
}

// end returns the start of the next day, or zero if none was given.
func (d *day) end() time.Time {
	if d.start.IsZero() {
		return d.start
	}
	return d.start.AddDate(0, 0, 1)
}
