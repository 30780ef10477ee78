// Package evidence runs commands for their receipts, and runs them again to verify claims.
package evidence

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Command is a program to run in the working directory, with the environment
// of [txn.Options].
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
	// NoRerun withholds the permission that [Verify] needs to run it again.
	NoRerun bool
}

// Ran is the result of [Run].
type Ran struct {
	view.Receipt
	Claims []view.Entry `json:"claims"` // the entries that it is evidence for, as they stand now
	// Interrupted says that it was asked to stop, and so is evidence for nothing.
	Interrupted bool `json:"interrupted,omitzero"`
	Queued      bool `json:"queued,omitzero"` // a sandbox keeps the caller from the ledger, and the write waits
}

// Run runs a command and leaves a receipt. That is evidence for the claim, and
// for any other claim whose command it is. A command that fails is no error.
func Run(ctx context.Context, l *txn.Ledger, c Command, opts RunOptions) (Ran, error) {
	if err := c.Validate(); err != nil {
		return Ran{}, err
	}
	if err := l.MayCreate(); err != nil { // before the command runs
		return Ran{}, err
	}
	asked, err := targetOf(l, opts)
	if err != nil {
		return Ran{}, err
	}
	dir, err := l.RelativePath(".")
	if err != nil {
		return Ran{}, err
	}
	check := &checkRun{command: NewCommand(l, c), dir: dir, permit: !opts.NoRerun, noRerun: opts.NoRerun}
	err = l.Read(ctx, func(tx *txn.Tx) error { return check.findTargets(tx, asked, opts.Claim) })
	if err != nil {
		return Ran{}, err
	}
	before := l.NewSurvey(ctx)
	if path, found := before.EmptyAmong(asked.on); found {
		return Ran{}, ledger.Invalidf("there is no file at %s, "+
			"so a claim on it could never go stale; check the path", path)
	}
	return check.run(ctx, l, before)
}

// NewCommand returns c with the working directory, environment and signal handling of l.
func NewCommand(l *txn.Ledger, c Command) receipt.Command {
	return receipt.Command{
		Argv:    c.Argv,
		Env:     l.Env,
		Dir:     l.Opts.Dir,
		Secrets: l.Secrets,
		Stdin:   c.Stdin,
		Stdout:  c.Stdout,
		Stderr:  c.Stderr,
		Signals: l.Opts.RelaySignals,
	}
}

// Validate fails with [ledger.ErrInvalid] if c names no program.
func (c Command) Validate() error {
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return ledger.Invalidf("there is no command to run; give one after --")
	}
	return nil
}

// targetOf checks opts, and returns the target that they ask for.
func targetOf(l *txn.Ledger, opts RunOptions) (target, error) {
	expect := receipt.Expectation{Exit: opts.ExpectExit, Output: opts.ExpectOutput}
	if _, err := expect.Pattern(); err != nil {
		return target{}, err
	}
	if opts.ExpectExit < 0 || opts.ExpectExit > 255 && runtime.GOOS != "windows" {
		return target{}, ledger.Invalidf("an exit status is from 0 to 255, and %d is not", opts.ExpectExit)
	}
	if len(strings.Join(opts.On, "")) > 16<<10 {
		return target{}, ledger.Invalidf("the paths to cover come to over 16 KiB; name their folders instead")
	}
	// A finding is drafted even with no claim, because that checks and normalizes the paths.
	content := view.Content{Kind: string(ledger.Finding), Text: cmp.Or(opts.Claim, "none"), On: opts.On}
	finding, err := entries.NewAddChange(l, entries.Draft{Content: content, Reopen: true})
	if err != nil {
		return target{}, err
	}
	t := target{on: finding.Entry.On, expect: expect}
	if opts.Claim != "" {
		t.finding = finding
	}
	return t, nil
}
