package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func (a *app) approveCommand() *cobra.Command {
	cmd := a.command("approve ID...", "Accept proposals and agents' challenges (a person only)", 1, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		list, err := entries.Approve(ctx, l, args...)
		if err != nil {
			return err
		}
		return a.print(list, render.List(list))
	})
	cmd.Example = "  baton approve 88ac03fe 03be7712"
	return cmd
}

func (a *app) rejectCommand() *cobra.Command {
	var why string
	cmd := a.command("reject ID... --why REASON", "Turn down proposals and agents' challenges (a person only)", 1, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		if strings.TrimSpace(why) == "" {
			return usagef("say why with --why, so that the next agent does not propose it again")
		}
		list, err := entries.Reject(ctx, l, why, args...)
		if err != nil {
			return err
		}
		return a.print(list, render.List(list))
	})
	cmd.Long = cmd.Short + `.

What a rejected entry superseded comes back. If an agent has challenged an entry
that is no proposal, this turns down the challenge and keeps the entry.`
	cmd.Example = `  baton reject 88ac03fe --why "we don't want another service"`
	cmd.Flags().StringVar(&why, "why", "", "the `REASON`")
	return cmd
}

type reviewPolicy struct {
	Policy string `json:"policy"` // rulings, all or none
}

func (a *app) reviewCommand() *cobra.Command {
	var (
		policy    string
		reviewers reviewerFlags
	)
	cmd := a.command("review", "Go through what agents proposed, one key for each verdict", 0, 0, func(ctx context.Context, l *txn.Ledger, _ []string) error {
		if reviewers.given() {
			return a.reviewers(ctx, l, reviewers)
		}
		if policy != "" {
			if err := entries.SetPolicy(ctx, l, policy); err != nil {
				return err
			}
			a.say("the policy is now %s; it applies to what agents add from here on", policy)
			return a.print(reviewPolicy{policy}, "")
		}
		pending, err := query.Pending(ctx, l, view.Filter{})
		slices.Reverse(pending)
		switch {
		case err != nil:
			return err
		case len(pending) == 0:
			a.say("nothing waits for review")
		case l.IsPerson() && !a.json:
			return a.review(ctx, l, pending)
		case !a.json:
			a.say("these wait for review; a person gives the verdicts, by running baton review in a terminal")
		}
		return a.print(pending, render.List(pending))
	})
	cmd.Long = cmd.Short + `. Without a terminal, or with
--json, it only lists what waits.

A person is a terminal on standard input with no agent's variables in the
environment; or somebody in the pages of baton ui, or answering in an MCP client.
That is a guard rail against a helpful agent, not a wall against a hostile one.
Once reviewers are listed, only what their SSH keys sign is a person's.`
	cmd.Example = "  baton review\n  baton review --policy all\n  baton review --add-reviewer ~/.ssh/id_ed25519.pub"
	cmd.Flags().StringVar(&policy, "policy", "", "set the `POLICY` of what needs review: rulings (constraints, decisions, profiles; the default), all or none")
	reviewers.define(cmd)
	return cmd
}

func (a *app) review(ctx context.Context, l *txn.Ledger, pending []view.Entry) error {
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
			break
		} else if err != nil {
			return err
		}
		counts[verdict]++
		fmt.Fprintln(os.Stderr, verdict)
	}
	a.say("%d approved, %d rejected, %d left for later", counts["approved"], counts["rejected"], len(pending)-counts["approved"]-counts["rejected"])
	return nil
}

// judge asks for one verdict and carries it out. It returns io.EOF to quit.
func judge(ctx context.Context, l *txn.Ledger, in *bufio.Reader, e view.Entry) (verdict string, err error) {
	key, err := readKey(in, "[a]pprove  [r]eject  reject and say [w]hy  [s]kip  [q]uit ", "arwsq")
	why := ""
	if key == 'w' && err == nil {
		fmt.Fprint(os.Stderr, "\nwhy? ")
		why, err = in.ReadString('\n')
	}
	switch {
	case err != nil || key == 'q':
		fmt.Fprintln(os.Stderr)
		return "", cmp.Or(err, io.EOF)
	case key == 's':
		return "skipped", nil
	case key == 'a':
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

// readKey shows a prompt and waits for one of keys, with no Enter.
func readKey(in *bufio.Reader, prompt, keys string) (byte, error) {
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return 0, fmt.Errorf("cannot read keys from the terminal: %w", err)
	}
	defer func() { _ = term.Restore(fd, before) }()
	fmt.Fprint(os.Stderr, prompt)
	const ctrlC, ctrlD = 3, 4
	for {
		switch key, err := in.ReadByte(); {
		case err != nil:
			return 0, err
		case key == ctrlC || key == ctrlD:
			return 0, io.EOF
		case slices.Contains([]byte(keys), key): // not capitals: an arrow key ends in "A"
			return key, nil
		}
	}
}
