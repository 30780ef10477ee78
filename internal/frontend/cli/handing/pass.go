package handing

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/cli/agenthelp"
	"github.com/baton/baton/internal/frontend/cli/command"
	"github.com/baton/baton/internal/frontend/cli/console"
	"github.com/baton/baton/internal/frontend/render"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/reserve"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// passFlags is the command line of baton pass.
type passFlags struct {
	handoff.PassOptions
	copy, edit bool
	extra      []string // for the agent
}

// Pass returns baton pass.
func (a Commands) Pass() *cobra.Command {
	var p passFlags
	cmd := &cobra.Command{
		Use:   "pass [AGENT] [-- ARGS]",
		Short: "Hand the latest session here to another agent",
		Long: agenthelp.Passing() + `

A session that stopped at a usage limit is preferred, unless another has worked since.
If several are recent, baton asks which one. Without a terminal, it chooses one and
says which. The agent starts in the worktree that holds the session's work,
with your other agents in reserve, as for "baton start".

Typed inside an agent, as "!baton pass codex", it hands over that session. It opens a
pane if you are in tmux, and otherwise prints the line to run in another terminal.`,
		Example: `  baton pass codex
  baton pass claude --resume --say "keep the index, drop the cache"
  baton pass codex --distill
  baton pass --copy
  baton pass codex -- --model gpt-5.5`,
		Args:      command.ArgCount(0, command.Unlimited),
		ValidArgs: source.StartableAgents(),
	}
	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&p.From, "from", "", "hand over the latest session of this `AGENT`")
	f.StringVar(&p.Session, "session", "", "hand over the session whose id starts with `ID`")
	f.StringVar(&p.Transcript, "transcript", "", "hand over the session in this transcript, export or database `FILE`")
	f.StringVar(&p.Say, "say", "", "add your own `TEXT` to the brief")
	f.BoolVar(&p.edit, "edit", false, "open the brief in $VISUAL or $EDITOR first")
	f.BoolVar(&p.copy, "copy", false, "put the brief on the clipboard, for a chat window")
	f.BoolVar(&p.Resume, "resume", false, agenthelp.ResumeFlag())
	f.BoolVar(&p.Distill, "distill", false,
		"first have AGENT's model extract decisions and dead ends from the session (see baton distill)")
	a.briefFlags(cmd, &p.Options, "5000")

	cmd.RunE = a.WithLedger(func(ctx context.Context, l *txn.Ledger, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			p.extra = args[dash:]
			args = args[:dash]
		}
		if len(args) > 1 || len(args) == 0 && len(p.extra) > 0 {
			return command.Usagef(`name one agent; add words for it with --say "…", and flags for it after --`)
		}
		if len(args) == 1 {
			p.To = args[0]
		}
		if handoff.IsInsideAgent(l, p.PassOptions, p.extra) && !a.Out.JSON {
			return a.passElsewhere(ctx, l, p, cmd.Flags())
		}
		return a.pass(ctx, l, p)
	})
	return cmd
}

func (a Commands) pass(ctx context.Context, l *txn.Ledger, p passFlags) error {
	if a.Out.JSON && p.To != "" {
		return command.Usagef("--json prints the handoff instead of starting an agent; drop one of the two")
	}
	if console.IsTerminal(os.Stdin) && console.IsTerminal(os.Stderr) {
		p.Choose = a.chooseSession
	}
	if p.edit {
		editor, found := console.FindEditor()
		if !found {
			return command.Usagef("--edit needs a terminal, or an editor named in VISUAL or EDITOR")
		}
		p.Edit = editor.Edit
	}
	var clipboard console.Clipboard
	if p.copy { // found first, so that no handoff is recorded if there is none
		var err error
		clipboard, err = console.FindClipboard()
		if err != nil {
			return err
		}
	}

	p.OnTrial = handoff.MayRefuse(l, p.To, p.extra)
	h, err := handoff.Pass(ctx, l, p.PassOptions)
	if err != nil {
		return err
	}
	a.announce(h)
	a.Warn(h.Weaknesses)
	plain := h.Text
	if p.copy {
		if err := clipboard.Copy(h.Text); err != nil {
			return fmt.Errorf("%w; baton show %s prints the brief", err, h.Ref)
		}
		a.Out.Say("%s", clipboard.Done)
		plain = ""
	}
	if p.To == "" {
		return a.Out.Print(h, plain)
	}
	return a.attend(ctx, func(ctx context.Context, opts reserve.Options) (reserve.Ending, error) {
		opts.Args = p.extra
		return reserve.Run(ctx, h, opts)
	})
}

// announce says which session is handed over, and how.
func (a Commands) announce(h *handoff.Handoff) {
	if s := h.From; s == nil {
		a.Out.Say("no agent session was found for this task, so the brief has only what was recorded or shared")
	} else {
		when := strings.TrimSuffix(text.Ago(s.Last, time.Now())+", "+render.SessionState(*s), ", ")
		a.Out.Say("handing over the %s session %s (%s)", s.Agent, s.ID, when)
	}
	switch {
	case h.Resumes != nil && h.Text == "":
		a.Out.Say("resuming the %s session %s, which has missed nothing", h.To, h.Resumes.ID)
	case h.Resumes != nil:
		a.Out.Say("resuming the %s session %s with what happened since", h.To, h.Resumes.ID)
	case h.OverBudget:
		a.Out.Say("the brief is over its budget, at about %d tokens: the parts that are never cut do not fit", h.Tokens)
	}
}
