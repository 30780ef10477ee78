package receipt

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"syscall"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// The exit statuses that a shell gives for a command that it cannot start.
const (
	exitCannotRun = 126
	exitNotFound  = 127
)

// A Command is a program to run.
type Command struct {
	Argv, Env []string
	Dir       string
	// Stdin is given to the program as it is. Stdout and Stderr get what it
	// prints; where they are a terminal, it has one too. Any may be nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals says to pass this process's signals on to the program.
	Signals bool
	// Timeout, if not 0, ends the program and all that it started. It then runs
	// apart from any terminal.
	Timeout time.Duration
	// Apart keeps the two streams apart even if they go to one file. Their order
	// is then only that of arrival.
	Apart    bool
	Patterns []*regexp.Regexp // to look for in the output
	Lock     *Lock            // for the program to inherit
}

// A Result is how a command ended.
type Result struct {
	Exit     int // 128 and the signal's number, if one ended it
	Duration time.Duration
	Started  bool // if not, Exit is a shell's and the output says why
	Killed   bool // by a signal
	// Interrupted says that somebody asked it to stop, so that how it ended
	// shows nothing.
	Interrupted bool
	TimedOut    bool

	command Command
	output  *output
	digest  ledger.Hash
}

// Exec runs a command to its end. An error is baton's own, and means that the
// command did not start.
func Exec(ctx context.Context, c Command) (*Result, error) {
	r := &Result{command: c, output: newOutput()}
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = c.Dir, slices.Concat(c.Env, []string{"PWD=" + c.Dir}), c.Stdin, grace
	w, err := connect(cmd, c, r.output)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}
	defer w.close()
	signals, stop := watchSignals(c.Signals)
	defer stop()

	began := time.Now()
	if err = start(cmd, c); err != nil {
		r.failedToStart(err)
		return r, nil
	}
	r.Started = true
	exited := make(chan struct{})
	pumps := w.pump(exited)
	go func() {
		_ = cmd.Wait() // the state says all
		close(exited)
	}()
	r.supervise(ctx, cmd.Process, w, signals, exited)
	r.Duration = time.Since(began)
	pumps.Wait()

	r.Exit, r.digest = cmd.ProcessState.ExitCode(), r.output.close()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		r.Exit, r.Killed = 128+int(status.Signal()), true
	}
	r.Interrupted = !r.TimedOut && (r.Interrupted || w.broken.Load() || r.Exit == 128+int(syscall.SIGINT))
	return r, nil
}

func (r *Result) failedToStart(err error) {
	if r.Exit = exitCannotRun; errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		r.Exit = exitNotFound
	}
	message := fmt.Sprintf("baton: cannot run the command: %v\n", err)
	if r.command.Stderr != nil {
		fmt.Fprint(r.command.Stderr, redact(text.Plain(message), r.command.Env))
	}
	fmt.Fprint(r.output.stream(false, nil), message)
	r.digest = r.output.close()
}

// supervise passes on signals and enforces the time limit, until the program exits.
func (r *Result) supervise(ctx context.Context, p *os.Process, w *wiring, signals <-chan os.Signal, exited <-chan struct{}) {
	var limit, overdue <-chan time.Time
	if r.command.Timeout > 0 {
		limit = time.After(r.command.Timeout)
	}
	for cancelled := ctx.Done(); ; {
		select {
		case <-exited:
			if overdue != nil {
				w.send(p, os.Kill) // to what it left behind
			}
			return
		case sig := <-signals:
			r.Interrupted = w.relay(p, sig) || r.Interrupted
		case <-w.suspended:
			w.suspend(p)
		case <-cancelled:
			r.Interrupted, cancelled, overdue = true, nil, time.After(2*grace)
			w.send(p, syscall.SIGTERM)
		case <-limit:
			r.TimedOut, overdue = true, time.After(2*grace)
			w.send(p, syscall.SIGTERM)
		case <-overdue:
			w.send(p, os.Kill)
		}
	}
}
