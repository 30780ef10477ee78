package ops

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
)

// A Command is a program to run in the working directory, with the environment
// of [Options].
type Command struct {
	Argv []string
	// Any of the streams may be nil. Where one is a terminal, the program gets one.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// RunOptions say what a run is evidence for.
type RunOptions struct {
	// Claim is the text or the id of a finding, a dead end or a check. If no live
	// one has that text, a finding is recorded.
	Claim string
	// On is the files and folders that the result depends on. By default it is all.
	On []string
	// ExpectExit and ExpectOutput, a regular expression, say how it should end.
	ExpectExit   int
	ExpectOutput string
	// NoRerun withholds the leave that [Ledger.Verify] needs to run it again.
	NoRerun bool
}

// Ran is the result of [Ledger.Run].
type Ran struct {
	Receipt
	Claims []Entry `json:"claims"` // the entries that it is evidence for, as they stand now
	// Interrupted says that it was asked to stop, and so is evidence for nothing.
	Interrupted bool `json:"interrupted,omitzero"`
	Queued      bool `json:"queued,omitzero"` // a sandbox keeps the caller from the ledger, and the write waits
}

// Run runs a command and leaves a receipt. That is evidence for the claim, and
// for any check whose command it is. A command that fails is no error.
func (l *Ledger) Run(ctx context.Context, c Command, opts RunOptions) (Ran, error) {
	t := &trial{command: l.command(c)}
	asked, err := l.aimOf(c, opts)
	if err == nil {
		t.dir, err = l.relative(".")
	}
	if err == nil {
		err = l.read(ctx, func(o *op) error { return t.takeAim(o, asked, opts.Claim) })
	}
	if err != nil {
		return Ran{}, err
	}
	before := l.survey(ctx)
	if path, found := before.emptyAmong(asked.on); found {
		return Ran{}, ledger.Invalidf("there is no file at %s, so a claim on it could never go stale; check the path", path)
	}
	t.leave = new(!opts.NoRerun)
	return l.try(ctx, t, before)
}

func (l *Ledger) command(c Command) receipt.Command {
	return receipt.Command{Argv: c.Argv, Env: l.env, Dir: l.opts.Dir, Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr, Signals: l.opts.RelaySignals}
}

func (c Command) validate() error {
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return ledger.Invalidf("there is no command to run; give one after --")
	}
	return nil
}

func (l *Ledger) aimOf(c Command, opts RunOptions) (aim, error) {
	a := aim{expect: receipt.Expectation{Exit: opts.ExpectExit, Output: opts.ExpectOutput}}
	_, err := a.expect.Pattern()
	if err = cmp.Or(c.validate(), err); err != nil {
		return a, err
	}
	if opts.ExpectExit < 0 || opts.ExpectExit > 255 && runtime.GOOS != "windows" {
		return a, ledger.Invalidf("an exit status is from 0 to 255, and %d is not", opts.ExpectExit)
	}
	if len(strings.Join(opts.On, "")) > 16<<10 {
		return a, ledger.Invalidf("the paths to cover come to over 16 KiB; name their folders instead")
	}
	if a.finding, err = l.adding(Draft{Content: Content{Kind: string(ledger.Finding), Text: cmp.Or(opts.Claim, "none"), On: opts.On}, Reopen: true}); err != nil {
		return a, err
	}
	if a.on = a.finding.Entry.On; opts.Claim == "" {
		a.finding = nil
	}
	return a, nil
}
