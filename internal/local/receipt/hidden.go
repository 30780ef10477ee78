package receipt

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/shell/watch"
	"github.com/baton/baton/internal/core/text"
)

// Test is [Exec] for a command whose result is to be evidence. The result also has the failure that
// a pipe or a later command hides; see [watch.Test].
func Test(ctx context.Context, c Command) (*Result, error) {
	log, remove, err := newLog(watch.Test(c.Argv, ""))
	if err != nil {
		return nil, fmt.Errorf("cannot watch the commands of the script: %w; set TMPDIR to a writable folder", err)
	}
	defer remove()
	plan := watch.Test(c.Argv, log)
	c.tally = &watch.Tally{}
	r, logged, err := execWatched(ctx, c, plan, log)
	if err != nil || r.Exit != 0 {
		return r, err
	}
	end := r.end()
	r.hiddenExit = plan.HiddenExit(logged, logged != "" && brokenPipe().MatchString(end))
	script := shell.Parse(shell.Line(c.Argv...), ".")
	if r.hiddenExit != 0 && r.hiddenExit != watch.BrokenPipe || plan.ExpectsFailure || script.OnlyLooks() {
		return r, nil
	}
	// The pipe may be where baton cannot watch it, as in a script's file. But a runner whose own
	// status is known has passed, whatever its tests printed.
	statusIsKnown := r.hiddenExit == 0 && script.RunsOnlyRunners() && (plan.Logs || !script.HidesFailure())
	r.saidFail = !statusIsKnown && c.tally.Failed() || failingSummary().MatchString(text.Tail(end, 1<<10))
	return r, nil
}

// Act is [Exec] for a command that carries out an outside action. See [Result.Failure].
func Act(ctx context.Context, c Command) (*Result, error) {
	log, remove, err := newLog(watch.Action(c.Argv, ""))
	plan := watch.Plan{Argv: c.Argv} // the action does not wait on a temporary folder
	if err == nil {
		defer remove()
		plan = watch.Action(c.Argv, log)
	}
	r, logged, err := execWatched(ctx, c, plan, log)
	if err != nil || r.Exit != 0 {
		return r, err
	}
	r.hiddenExit = plan.ActionExit(logged, logged != "" && brokenPipe().MatchString(r.end()))
	return r, nil
}

// Failure says what shows that the action of [Act] failed, though its command exited 0.
// Without clear evidence it returns "", since to call an action failed invites a repeat.
func (r *Result) Failure() string {
	if r.Exit != 0 {
		return ""
	}
	if r.hiddenExit != 0 {
		return fmt.Sprintf("the script exited 0, but hid an exit status of %d", r.hiddenExit)
	}
	output, cut := r.keep(r.output.both, window)
	if cut || !shell.Parse(shell.Line(r.command.Argv...), ".").Refused(output) {
		return ""
	}
	objection := cmp.Or(shell.Objection(output), strings.TrimSpace(output))
	return "the command exited 0, but the answer is a refusal: " + text.Ends(text.Line(objection), 200)
}

// InDoubt reports whether the action of [Act] may or may not have happened: its command was killed, or
// exited 0 after an answer such as a gateway's timeout.
func (r *Result) InDoubt() bool {
	return r.Killed || r.Exit == 0 && shell.Parse(shell.Line(r.command.Argv...), ".").TimedOut(r.end())
}

// newLog returns the path for the log of a plan, which is "" if that has none, and a function that removes it.
func newLog(plan watch.Plan) (log string, remove func(), err error) {
	if !plan.Logs {
		return "", func() {}, nil
	}
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp(parent, "baton-run-")
	if err != nil {
		return "", nil, err
	}
	return filepath.Join(dir, "failures"), func() { _ = os.RemoveAll(dir) }, nil
}

// execWatched runs c by a plan, and also returns what that wrote to its log.
func execWatched(ctx context.Context, c Command, plan watch.Plan, log string) (*Result, string, error) {
	watched := c
	watched.Argv = plan.Argv
	r, err := Exec(ctx, watched)
	if err != nil {
		return nil, "", err
	}
	r.command = c
	logged, _ := os.ReadFile(log) // there is none if nothing was written
	return r, string(logged), nil
}

var (
	brokenPipe = pattern.Lazy(`(?i)broken ?pipe|\bEPIPE\b`)
	// failingSummary matches the end of an output in which a test runner sums up a failure.
	failingSummary = pattern.Lazy(`(?:\A|\n)(FAIL(ED)?((\t|: | \().*| \S*[./].*)?|--- FAIL.*|test result: FAILED.*|` +
		`[= ]*[1-9]\d* failed\b.* in [\d.]+s.*|Tests: +[1-9]\d* failed(.*\n){1,4}.*)\z`)
)

// end returns the last window of the output, as plain text.
func (r *Result) end() string {
	held := r.output.both.held
	return strings.TrimSpace(text.Plain(string(held[max(0, len(held)-window):])))
}
