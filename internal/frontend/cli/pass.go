package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// passFlags is the command line of baton pass.
type passFlags struct {
	handoff.PassOptions
	copy, edit bool
	extra      []string // for the agent
}

func (a *app) passCommand() *cobra.Command {
	var (
		p   passFlags
		cmd *cobra.Command
	)
	cmd = a.command("pass [AGENT] [-- ARGS]", "Hand the latest session here to another agent", 0, -1, func(ctx context.Context, l *txn.Ledger, args []string) error {
		if dash := cmd.ArgsLenAtDash(); dash >= 0 {
			args, p.extra = args[:dash], args[dash:]
		}
		if len(args) > 1 || len(args) == 0 && len(p.extra) > 0 {
			return usagef(`name one agent; add words for it with --say "…", and flags for it after --`)
		}
		if len(args) == 1 {
			p.To = args[0]
		}
		return a.pass(ctx, l, p)
	})
	cmd.Long = helpOnPassing() + `

A session that stopped at a usage limit is preferred. If several are recent, baton
asks on a terminal, and otherwise says which it chose.`
	cmd.Example = `  baton pass codex
  baton pass claude --resume --say "keep the index, drop the cache"
  baton pass codex --distill
  baton pass --copy
  baton pass codex -- --model gpt-5.5`
	cmd.ValidArgs = source.StartableAgents()

	f := cmd.Flags()
	f.SortFlags = false
	f.StringVar(&p.From, "from", "", "hand over the latest session of this `AGENT`")
	f.StringVar(&p.Session, "session", "", "hand over the session whose id starts with `ID`")
	f.StringVar(&p.Transcript, "transcript", "", "hand over the session in this transcript, export or database `FILE`")
	f.StringVar(&p.Say, "say", "", "add your own `TEXT` to the brief")
	f.BoolVar(&p.edit, "edit", false, "open the brief in $VISUAL or $EDITOR first")
	f.BoolVar(&p.copy, "copy", false, "put the brief on the clipboard, for a chat window")
	f.BoolVar(&p.Resume, "resume", false, usageOfResume())
	f.BoolVar(&p.Distill, "distill", false, "first have AGENT's model draw decisions and dead ends from the session (see baton distill)")
	a.briefFlags(cmd, &p.BriefOptions, "5000")
	return cmd
}

func (a *app) pass(ctx context.Context, l *txn.Ledger, p passFlags) error {
	if a.json && p.To != "" {
		return usagef("--json prints the handoff instead of starting an agent; drop one of the two")
	}
	if isTerminal(os.Stdin) && isTerminal(os.Stderr) {
		p.Choose = a.chooseSession
	}
	var (
		clip clipboard
		err  error
	)
	if p.edit {
		p.Edit, err = editor()
	}
	if p.copy && err == nil {
		clip, err = findClipboard()
	}
	if err != nil {
		return err
	}

	h, err := handoff.Pass(ctx, l, p.PassOptions)
	if err != nil {
		return err
	}
	a.announce(h)
	a.warn(h.Weaknesses)
	plain := h.Text
	if p.copy {
		if err := clip.copy(h.Text); err != nil {
			return fmt.Errorf("%w; baton show %s prints the brief", err, h.Ref)
		}
		a.say("%s", clip.done)
		plain = ""
	}
	if p.To == "" {
		return a.print(h, plain)
	}
	return runAgent(ctx, h, p.extra)
}

func (a *app) announce(h *handoff.Handoff) {
	if s := h.From; s == nil {
		a.say("no agent session was found for this task; handing over the ledger and the worktree alone")
	} else {
		when := strings.TrimSuffix(text.Ago(s.Last, time.Now())+", "+sessionState(*s), ", ")
		a.say("handing over the %s session %s (%s)", s.Agent, s.ID, when)
	}
	switch {
	case h.Resumes != nil && h.Text == "":
		a.say("resuming the %s session %s, which has missed nothing", h.To, h.Resumes.ID)
	case h.Resumes != nil:
		a.say("resuming the %s session %s with what happened since", h.To, h.Resumes.ID)
	case h.OverBudget:
		a.say("the brief is over its budget, at about %d tokens: what is never cut does not fit", h.Tokens)
	}
}

// runAgent gives the terminal to the agent, and ends with its status.
func runAgent(ctx context.Context, h *handoff.Handoff, args []string) error {
	defer yieldInterrupts()()
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	status, err := h.Run(ctx, os.Stdin, os.Stdout, os.Stderr, args...)
	if err != nil || status == 0 {
		return err
	}
	return exit{status: status}
}

// yieldInterrupts leaves Ctrl-C to the child that has the terminal. The signal is
// caught and not ignored, because a child would inherit that.
func yieldInterrupts() (restore func()) {
	caught := make(chan os.Signal, 1)
	signal.Notify(caught, os.Interrupt, syscall.SIGQUIT)
	return func() { signal.Stop(caught) }
}
