package receipt

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
)

// Test is [Exec] for a command whose result is to be evidence. If it is a shell's script, the result
// also has the failure that a pipe or a later command hides; see [shell.Watch].
func Test(ctx context.Context, c Command) (*Result, error) {
	_, hides := shell.Watch(c.Argv, "")
	if !hides {
		r, err := Exec(ctx, c)
		if err == nil {
			r.noteHidden("")
		}
		return r, err
	}
	dir, err := os.MkdirTemp("", "baton-run-")
	if err != nil {
		return nil, fmt.Errorf("cannot watch the commands of the script: %w; set TMPDIR to a writable folder", err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	log, err := filepath.Abs(filepath.Join(dir, "failures"))
	if err != nil {
		return nil, err
	}
	watched := c
	watched.Argv, _ = shell.Watch(c.Argv, log)
	r, err := Exec(ctx, watched)
	if err != nil {
		return nil, err
	}
	r.command = c
	failures, _ := os.ReadFile(log) // there is none if nothing failed
	r.noteHidden(string(failures))
	return r, nil
}

var (
	brokenPipe = pattern.Lazy(`(?i)broken ?pipe|\bEPIPE\b`)
	// failingSummary matches the end of an output in which a test runner sums up a failure.
	failingSummary = pattern.Lazy(`(?:\A|\n)(FAIL(ED)?((\t|: | \().*| \S*[./].*)?|--- FAIL.*|test result: FAILED.*|` +
		`[= ]*[1-9]\d* failed\b.* in [\d.]+s.*|Tests: +[1-9]\d* failed(.*\n){1,4}.*)\z`)
)

// noteHidden notes what says that a command which exited 0 has not passed. The pipe may be where
// baton cannot watch it, as in a script's file, so the last words of the output count too.
func (r *Result) noteHidden(failures string) {
	if r.Exit != 0 {
		return
	}
	held := r.output.both.held
	end := strings.TrimSpace(text.Plain(string(held[max(0, len(held)-window):])))
	r.hiddenExit = shell.HiddenExit(failures, failures != "" && brokenPipe().MatchString(end))
	onlyLooks := shell.Parse(shell.Line(r.command.Argv...), ".").OnlyLooks()
	r.saidFail = r.hiddenExit == 0 && !onlyLooks && failingSummary().MatchString(text.Tail(end, 1<<10))
}
