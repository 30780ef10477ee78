// Package watch finds the failures that a shell's script hides, as behind a pipe. It changes the
// script so that the shell reports them, and reads the summaries that test runners print.
package watch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/shell"
)

// BrokenPipe is the status of a command whose reader left before it had ended.
const BrokenPipe = 141

// A Plan is how to run a command so that its hidden failures are seen.
type Plan struct {
	// Argv prints, ends and exits as the command would have. If Logs is false, it is the same.
	Argv []string
	Logs bool
	// ExpectsFailure says that the script lets a test fail: after "!", with a test of $?, or before another try.
	ExpectsFailure bool

	actions int // how many of the script's commands may be its action
	watched int // how many of those write to the log
}

// Test returns a plan by which each command whose failure the rest of a shell's script would hide
// writes a line to the file log if it fails. [Plan.HiddenExit] reads those.
//
// A failure that the script expects is left alone. So is that of a command which only prepares or tidies up.
func Test(argv []string, log string) Plan { return planFor(argv, log, false) }

// Action is [Test] for a command that carries out an outside action. [Plan.ActionExit] reads its log.
func Action(argv []string, log string) Plan { return planFor(argv, log, true) }

func planFor(argv []string, log string, ofAction bool) Plan {
	j := &job{log: shell.Line(shell.Slash(log)), ofAction: ofAction}
	j.Argv = argv
	at, strict, found := shell.ScriptIn(argv)
	if found {
		j.Argv = slices.Clone(argv)
		j.Argv[at], j.Logs = (&watcher{job: j, source: argv[at], strict: strict}).script(setting{})
	}
	return j.Plan
}

// A job is what the watchers of a script, and of those within it, share.
type job struct {
	Plan
	log      string // quoted
	ofAction bool
	ids      int
}

// An entry is a line of the log: how one command ended.
type entry struct {
	id            int
	mayLoseReader bool
	isCheck       bool
	isAction      bool
	status        int
}

// start returns e's line without the status, which the shell adds.
func (e entry) start() string {
	return fmt.Sprint(e.id, e.mayLoseReader, e.isCheck, e.isAction)
}

// entriesOf reads a log. readerLeft says that the output speaks of a broken pipe.
func entriesOf(log string, readerLeft bool) (all []entry) {
	const curlCannotWrite, pythonCannotFlush = 23, 120
	for line := range strings.Lines(log) {
		var e entry
		_, err := fmt.Sscan(line, &e.id, &e.mayLoseReader, &e.isCheck, &e.isAction, &e.status)
		if err != nil {
			continue
		}
		couldNotPrint := readerLeft || e.status == curlCannotWrite || e.status == pythonCannotFlush
		if e.status != 0 && e.mayLoseReader && couldNotPrint {
			e.status = BrokenPipe
		}
		all = append(all, e)
	}
	return all
}

// HiddenExit returns the status of the first failure in the log, or 0. If nothing failed but a check
// was cut off, and so is not known to have passed, it is [BrokenPipe].
func (Plan) HiddenExit(log string, readerLeft bool) int {
	var failures []entry
	cutOff := 0
	for _, e := range entriesOf(log, readerLeft) {
		switch {
		case e.status == 0: // a later try has passed
			failures = slices.DeleteFunc(failures, func(old entry) bool { return old.id == e.id })
		case e.status != BrokenPipe:
			failures = append(failures, e)
		case e.isCheck:
			cutOff = BrokenPipe
		}
	}
	if len(failures) == 0 {
		return cutOff
	}
	return failures[0].status
}

// ActionExit returns the status of the failure that the script hid, if it is certain that no command
// which may be the action has succeeded. Otherwise it returns 0.
func (p Plan) ActionExit(log string, readerLeft bool) int {
	if p.actions == 0 || p.watched < p.actions {
		return 0
	}
	status := 0
	for _, e := range entriesOf(log, readerLeft) {
		mayHaveWorked := e.status == 0 || e.status == BrokenPipe
		switch {
		case e.isAction && mayHaveWorked:
			return 0
		case !mayHaveWorked && (e.isAction || status == 0):
			status = e.status
		}
	}
	return status
}
