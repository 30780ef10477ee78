package reviewing

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/standing"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// Approve returns baton approve.
func (a Commands) Approve() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "approve ID...",
		Short:   "Accept proposals, agents' challenges and standing rules (a person only)",
		Example: "  baton approve 88ac03fe 03be7712",
		Args:    command.ArgCount(1, command.Unlimited),
	}
	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		return a.judgeByID(ctx, l, args, standing.Keep, func(ids []string) ([]view.Entry, error) {
			return entries.Approve(ctx, l, ids...)
		})
	})
	return cmd
}

// Reject returns baton reject.
func (a Commands) Reject() *cobra.Command {
	var why string
	cmd := &cobra.Command{
		Use:   "reject ID... --why REASON",
		Short: "Turn down proposals, agents' challenges and standing rules (a person only)",
		Long: `Turn down proposals, agents' challenges and standing rules (a person only).

If a rejected entry had superseded another, that one is in force again. A challenge is
an agent's request to change an existing entry. Rejecting it keeps the entry as it is.
A standing rule, such as t3.41, needs no reason.`,
		Example: `  baton reject 88ac03fe --why "we don't want another service"`,
		Args:    command.ArgCount(1, command.Unlimited),
	}
	cmd.Flags().StringVar(&why, "why", "", "the `REASON`")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		return a.judgeByID(ctx, l, args, standing.Drop, func(ids []string) ([]view.Entry, error) {
			if strings.TrimSpace(why) == "" {
				return nil, command.Usagef("say why with --why, so that the next agent does not propose it again")
			}
			return entries.Reject(ctx, l, why, ids...)
		})
	})
	return cmd
}

// Policy says which of the entries that agents add wait for review.
type Policy struct {
	Policy string `json:"policy"` // rulings, all or none
}

// Review returns baton review.
func (a Commands) Review() *cobra.Command {
	var (
		policy    string
		reviewers reviewerFlags
	)
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Go through what agents proposed, and approve or reject each with one key",
		Long: `Go through what agents proposed, and approve or reject each with one key. Without a
terminal, or with --json, it only lists what is waiting.

After those come the standing rules: words of yours, from any session, that seem meant to
last. Every session is given them until you drop them. One that you keep becomes a constraint.

Only a person can give a verdict. baton takes you for a person if standard input is a
terminal and no agent's environment variables are set, if you use the pages of
"baton ui", or if you answer baton's question in an MCP client. This stops an agent
from approving by mistake, but not one that tries to get around it. Once reviewers
are listed, a verdict counts only if one of their SSH keys signed it.`,
		Example: `  baton review
  baton review --policy all
  baton review --add-reviewer ~/.ssh/id_ed25519.pub`,
		Args: command.ArgCount(0, 0),
	}
	cmd.Flags().StringVar(&policy, "policy", "",
		"set the `POLICY` of what needs review: rulings (constraints, decisions, profiles; the default), all or none")
	reviewers.define(cmd)

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, _ []string) error {
		if reviewers.given() {
			return a.reviewers(ctx, l, reviewers)
		}
		if policy != "" {
			if err := entries.SetPolicy(ctx, l, policy); err != nil {
				return err
			}
			a.Out.Say("the policy is now %s; it applies to what agents add from here on", policy)
			return a.Out.Print(Policy{policy}, "")
		}
		pending, err := query.Pending(ctx, l, view.Filter{})
		if err != nil {
			return err
		}
		slices.Reverse(pending) // oldest first
		rules, err := standing.Pending(ctx, l)
		if err != nil {
			return err
		}
		switch {
		case len(pending)+len(rules) == 0:
			a.Out.Say("nothing waits for review")
		case l.IsPerson() && !a.Out.JSON:
			return a.review(ctx, l, pending, rules)
		case !a.Out.JSON:
			a.Out.Say("these wait for review; a person gives the verdicts, by running baton review in a terminal")
		}
		for _, r := range rules {
			pending = append(pending, r.Entry())
		}
		return a.Out.Print(pending, render.ListOn(a.Out.Screen(), pending))
	})
	return cmd
}

// review asks for a verdict on each entry in turn, and then on each standing rule.
func (a Commands) review(ctx context.Context, l *txn.Ledger, pending []view.Entry, rules []standing.Rule) error {
	in := bufio.NewReader(os.Stdin)
	counts := map[string]int{}
	for i, listed := range pending {
		// An earlier verdict, or an agent, may have changed it meanwhile.
		d, err := query.Show(ctx, l, listed.ID)
		if err != nil {
			return err
		}
		if d.Status != "proposed" && len(d.Challenges) == 0 {
			continue
		}
		fmt.Fprintf(os.Stderr, "\n[%d/%d] %s", i+1, len(pending), render.Entry(d.Entry))
		verdict, err := judge(ctx, l, in, d.Entry)
		if errors.Is(err, io.EOF) {
			rules = nil
			break
		}
		if err != nil {
			return err
		}
		counts[verdict]++
		fmt.Fprintln(os.Stderr, verdict)
	}
	approved, rejected := counts["approved"], counts["rejected"]
	if len(pending) > 0 {
		a.Out.Say("%d approved, %d rejected, %d left for later", approved, rejected, len(pending)-approved-rejected)
	}
	return a.reviewRules(ctx, l, in, rules)
}

// judge asks for one verdict and carries it out. It returns io.EOF to quit.
func judge(ctx context.Context, l *txn.Ledger, in *bufio.Reader, e view.Entry) (verdict string, err error) {
	key, why, err := askVerdict(in)
	if err != nil {
		fmt.Fprintln(os.Stderr)
		return "", err
	}
	switch key {
	case 's':
		return "skipped", nil
	case 'a':
		verdict = "approved"
		_, err = entries.Approve(ctx, l, e.AsSeen())
	default:
		verdict = "rejected"
		_, err = entries.Reject(ctx, l, why, e.AsSeen())
	}
	if errors.Is(err, ops.ErrRefused) { // the rest can still be reviewed
		fmt.Fprint(os.Stderr, render.Message(err.Error())+"; ")
		return "skipped", nil
	}
	return verdict, err
}

// askVerdict returns the key that was pressed and, after w, the reason. It returns io.EOF to quit.
func askVerdict(in *bufio.Reader) (key byte, why string, err error) {
	key, err = console.ReadKey(in, "[a]pprove  [r]eject  reject and say [w]hy  [s]kip  [q]uit ", "arwsq")
	if err != nil {
		return 0, "", err
	}
	switch key {
	case 'q':
		return 0, "", io.EOF
	case 'w':
		fmt.Fprint(os.Stderr, "\nwhy? ")
		why, err = in.ReadString('\n')
	}
	return key, why, err
}
