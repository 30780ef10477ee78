//go:build unix

package receipt_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/local/receipt"
)

func TestExitStatus(t *testing.T) {
	for _, c := range []struct {
		source              string
		exit                int
		killed, interrupted bool
	}{
		{source: "true"},
		{source: "exit 3", exit: 3},
		{source: "exit 137", exit: 137},
		{source: "kill -KILL $$", exit: 137, killed: true},
		{source: "kill -TERM $$", exit: 143, killed: true},
		{source: "exit 130", exit: 130, interrupted: true}, // as a program does that has caught Ctrl-C
	} {
		t.Run(c.source, func(t *testing.T) {
			r := run(t, script(t, c.source))
			if !r.Started || r.TimedOut || r.Exit != c.exit || r.Killed != c.killed || r.Interrupted != c.interrupted {
				t.Errorf("got %+v, want %+v", r, c)
			}
		})
	}
}

func TestAProgramThatCannotStartEndsAsInAShell(t *testing.T) {
	for program, exit := range map[string]int{"baton-no-such-program": 127, "./absent": 127, "./not-executable": 126} {
		t.Run(program, func(t *testing.T) {
			var stderr bytes.Buffer
			c := script(t, "")
			c.Argv = []string{program}
			c.Stderr = &stderr
			check(t, os.WriteFile(filepath.Join(c.Dir, "not-executable"), []byte("#!/bin/sh\n"), 0o600))

			r := run(t, c)
			kept := recorded(r)
			if r.Started || r.Exit != exit || kept.Met {
				t.Errorf("got %+v, want status %d", r, exit)
			}
			if !strings.Contains(kept.Output, program) || stderr.String() != kept.Output+"\n" {
				t.Errorf("it printed %q and kept %q; want both to name the program", &stderr, kept.Output)
			}
		})
	}
}

func TestTheProgramGetsItsInputFolderAndOnlyItsEnvironment(t *testing.T) {
	t.Setenv("OUTSIDE", "leaked")
	var stdout, stderr bytes.Buffer
	c := script(t, `cat; echo "$GIVEN,$OUTSIDE,$PWD"; echo warning >&2; touch made`)
	c.Env = append(c.Env, "GIVEN=yes")
	c.Stdin = strings.NewReader("input\n")
	c.Stdout = &stdout
	c.Stderr = &stderr
	run(t, c)

	if want := "input\nyes,," + c.Dir + "\n"; stdout.String() != want || stderr.String() != "warning\n" {
		t.Errorf("got %q and %q, want %q and a warning", &stdout, &stderr, want)
	}
	_, err := os.Stat(filepath.Join(c.Dir, "made"))
	check(t, err)
}

func TestTheTimeLimitEndsTheProgram(t *testing.T) {
	c := script(t, "exec sleep 600")
	c.Timeout = 20 * time.Millisecond
	r := run(t, c)
	if !r.TimedOut || !r.Killed || r.Interrupted || r.Exit != 143 || r.Duration < c.Timeout {
		t.Errorf("got %+v", r)
	}
	if kept := r.Receipt(".", receipt.Expectation{Exit: r.Exit}).Run; kept.Met || !kept.TimedOut {
		t.Errorf("a command that ran out of time was recorded as %+v", kept)
	}
}

func TestAProgramWithinItsTimeLimitIsLeftAlone(t *testing.T) {
	c := script(t, "exit 4")
	c.Timeout = time.Hour
	if r := run(t, c); r.TimedOut || r.Exit != 4 {
		t.Errorf("got %+v", r)
	}
}

// cancelWhenReady runs a command, and cancels it once it has printed a line.
func cancelWhenReady(t *testing.T, c receipt.Command) *receipt.Result {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	c.Stdout = onFirstLine(t, cancel)
	r, err := receipt.Exec(ctx, c)
	check(t, err)
	return r
}

func TestACancelledProgramIsInterruptedEvenIfItExitsWell(t *testing.T) {
	r := cancelWhenReady(t, script(t, `trap 'exit 0' TERM; echo ready; while :; do sleep 0.01; done`))
	if !r.Interrupted || r.TimedOut || r.Killed || r.Exit != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestAProgramThatWillNotStopIsKilled(t *testing.T) {
	longtest.Only(t)
	t.Parallel()
	r := cancelWhenReady(t, script(t, `trap '' TERM; echo ready; exec sleep 600`))
	if !r.Interrupted || !r.Killed || r.Exit != 137 {
		t.Errorf("got %+v", r)
	}
}

// The lock shows whether any of the processes is left.
func TestAProgramWithATimeLimitIsStoppedWithAllThatItStarted(t *testing.T) {
	path, lock := newLock(t)
	c := script(t, `(trap '' TERM; echo ready; exec sleep 600) & wait`)
	c.Timeout = time.Hour
	c.Lock = lock
	cancelWhenReady(t, c)
	lock.Release()
	awaitFree(t, path)
}

func TestAKeptProgramGetsItsArgumentsExactly(t *testing.T) {
	args := []string{"", "two words", "line\nbreak", `"\`, "\xff\xfe", strings.Repeat("long", 25_000)}
	var stdout bytes.Buffer
	c := script(t, `printf '%s|' "$@"`)
	c.Argv = append(append(c.Argv, "sh"), args...)
	c.Stdout = &stdout
	c.Timeout = time.Hour
	run(t, c)
	if want := strings.Join(args, "|") + "|"; stdout.String() != want {
		t.Errorf("got %.60q, want %.60q", &stdout, want)
	}
}

func TestSignalsArePassedOn(t *testing.T) {
	for _, c := range []struct {
		signal      syscall.Signal
		exit        int
		interrupted bool
	}{
		{syscall.SIGTERM, 5, true},
		{syscall.SIGUSR1, 6, false},
	} {
		t.Run(c.signal.String(), func(t *testing.T) {
			cmd := script(t, `trap 'exit 5' TERM; trap 'exit 6' USR1; echo ready; while :; do sleep 0.01; done`)
			cmd.Signals = true
			cmd.Stdout = onFirstLine(t, func() { _ = syscall.Kill(os.Getpid(), c.signal) })
			if r := run(t, cmd); r.Exit != c.exit || r.Interrupted != c.interrupted {
				t.Errorf("got %+v, want %+v", r, c)
			}
		})
	}
}

func TestAProgramWhoseReaderLeavesIsInterrupted(t *testing.T) {
	reader, writer := pipe(t)
	check(t, reader.Close())
	c := script(t, "exec yes")
	c.Stdout = writer
	if r := run(t, c); !r.Interrupted || r.Exit == 0 {
		t.Errorf("got %+v", r)
	}
}

func TestADaemonThatKeepsTheOutputOpenIsNotWaitedFor(t *testing.T) {
	longtest.Only(t)
	t.Parallel()
	input, _ := pipe(t) // the daemon reads this, and so lives until the test ends
	c := script(t, `exec 3<&0; cat <&3 & echo started`)
	c.Stdin = input
	if kept := recorded(run(t, c)); !kept.Met || kept.Output != "started" {
		t.Errorf("got %+v", kept)
	}
}
