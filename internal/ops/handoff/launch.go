package handoff

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/arrival"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/sys/batchfile"
)

// Blank returns a start of an agent with nothing to hand over. It is not recorded.
func Blank(l *txn.Ledger, client agent.Client) (*Handoff, error) {
	program, err := client.Program(l.Env.Get)
	return &Handoff{To: client.Name, ledger: l, program: program, dir: l.Opts.Dir}, err
}

// Ledger returns that of the worktree in which the successor starts.
func (h *Handoff) Ledger() *txn.Ledger { return h.ledger }

// Run starts the agent that the handoff is for, with the brief as its first
// prompt and with args before that. It waits for the agent to end, and returns
// its exit status. Cancelling ctx asks the agent to end.
func (h *Handoff) Run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer, args ...string) (int, error) {
	cmd, remove, err := h.Command(ctx, args, false)
	if err != nil {
		return 0, err
	}
	defer remove()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	if h.pending != nil {
		return h.runOnTrial(ctx, cmd)
	}
	return h.statusOf(ctx, cmd.Run())
}

// Command returns what [Handoff.Run] runs, for a caller that is about to start it. With attached, the agent's
// work ends when its program does. Call remove when that has ended.
func (h *Handoff) Command(ctx context.Context, args []string, attached bool) (_ *exec.Cmd, remove func(), _ error) {
	client, ok := agent.Named(h.To)
	if !ok || h.ledger == nil {
		return nil, nil, ledger.Invalidf("the handoff names no agent to start")
	}
	prompt, remove, err := h.promptFor(client)
	if err != nil {
		return nil, nil, err
	}
	resume := ""
	if h.Resumes != nil {
		resume = h.Resumes.ID
	}
	if resume != "" || attached {
		client = client.Installed(ctx, h.program, h.Env())
	}
	if attached && client.Attach != nil {
		args = client.Attach(args)
	}

	cmd := exec.CommandContext(ctx, h.program, client.Args(prompt, resume, args)...)
	cmd.Dir = h.dir
	cmd.Env = h.Env()
	if client.Daemon != nil && h.Ref != "" { // it may start a process that keeps these variables for later sessions
		cmd.Env = agent.Env(cmd.Env).Without(txn.TaskVar, txn.HandoffVar)
		h.announce(ctx, client.Name, resume)
	}
	batchfile.Adapt(cmd)
	return cmd, remove, nil
}

// statusOf returns the exit status of the agent, given the error of its command.
func (h *Handoff) statusOf(ctx context.Context, err error) (int, error) {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return 128 + int(status.Signal()), nil // as a shell reports it
		}
		return exit.ExitCode(), nil
	}
	if err != nil && ctx.Err() == nil {
		return 0, h.CannotStart(err)
	}
	return 0, nil
}

// CannotStart words the error of a command that did not start.
func (h *Handoff) CannotStart(err error) error {
	if h.Ref == "" || h.pending != nil {
		return fmt.Errorf("cannot start %s: %w", agent.Title(h.To), err)
	}
	return fmt.Errorf("cannot start %s: %w; baton show %s prints the brief", agent.Title(h.To), err, h.Ref)
}

// Prompt returns the successor's first prompt. That is the brief if it fits in a command's
// argument, and otherwise names a file that holds it. Call remove when the agent has ended.
func (h *Handoff) Prompt() (prompt string, remove func(), err error) {
	if h.Text == "" || agent.FitsInArgument(h.Text) {
		return h.Text, func() {}, nil
	}
	return h.promptWithFile()
}

// Env returns the environment for the successor. It names the handoff, and has none of the
// variables that identify the caller's agent.
func (h *Handoff) Env() []string {
	return append(h.ledger.Env.WithoutCaller(), txn.HandoffVar+"="+h.Ref, "PWD="+h.dir)
}

// announce tells the hooks of the session that is about to start that its brief is in its prompt.
// If that fails, the session only gets a second brief.
func (h *Handoff) announce(ctx context.Context, client, resume string) {
	if h.Text == "" {
		return
	}
	launch := arrival.Launch{Client: client, Dir: h.dir, Resumes: resume}
	_ = h.ledger.Write(ctx, func(tx *txn.Tx) error { return arrival.Announce(tx, launch) })
}
