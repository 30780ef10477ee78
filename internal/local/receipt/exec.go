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
	"strings"
	"syscall"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/shell/watch"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/local/dotenv"
	"github.com/baton/baton/internal/sys/procgroup"
)

// The exit statuses that a shell gives for a command that has none of its own.
const (
	exitCannotRun = 126
	exitNotFound  = 127
	exitBySignal  = 128 // plus the signal's number
)

// A Command is a program to run.
type Command struct {
	Argv, Env []string
	Dir       string
	// Secrets gives the values that its record must not hold. By default they are those of Env.
	Secrets *dotenv.Source
	// Stdin is given to the program as it is. Stdout and Stderr get what it
	// prints; where they are a terminal, the program sees a terminal too. Any may be nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Signals says to pass this process's signals on to the program.
	Signals bool
	// Timeout, if not 0, is the time after which the program is ended. It then runs without a terminal,
	// and nothing that it started outlives it or this process.
	Timeout time.Duration
	// SeparateStreams keeps the two streams separate even if they go to one file. The kept output
	// then has them in the order in which they arrived, which may not be the order of printing.
	SeparateStreams bool
	Patterns        []*regexp.Regexp // to look for in the output
	Lock            *Lock            // to stay held while the program, or any process that it started, runs

	tally *watch.Tally // to read all the output, if not nil
}

// A Result is how a command ended.
type Result struct {
	Exit     int // 128 plus the signal's number, if one ended it
	Duration time.Duration
	Started  bool // if not, Exit is what a shell would give, and the output says why
	Killed   bool // by a signal
	// Interrupted says that somebody asked it to stop, so its exit status
	// says nothing about whether it would have passed.
	Interrupted bool
	TimedOut    bool
	// Left says that a process which it started still runs, and has the command's lock.
	Left bool

	command Command
	output  *output
	digest  ledger.Hash

	hiddenExit int // see [Test]
	saidFail   bool
}

// Exec runs a command to its end. A program that fails, or cannot be found, gives a
// result. An error means that baton could not set up its streams, and did not start it.
func Exec(ctx context.Context, c Command) (*Result, error) {
	r := &Result{command: c, output: newOutput()}
	r.output.tally = c.tally
	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(c.Env, []string{"PWD=" + c.Dir})
	cmd.Stdin = c.Stdin
	w, err := connect(cmd, c, r.output)
	if err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}
	defer w.close()
	signals, stop := catchSignals(c.Signals)
	defer stop()

	began := time.Now()
	p, err := c.start(cmd)
	if err != nil {
		r.failedToStart(err)
		return r, nil
	}
	r.Started = true

	pumps := w.pump(p.Exited)
	r.supervise(ctx, p, w, signals)
	r.Duration = time.Since(began)
	pumps.Wait()
	if c.Timeout > 0 {
		p.Stop()
	} else {
		r.Left = p.Leave()
	}
	r.finish(p.Status, w.broken.Load())
	return r, nil
}

// start keeps track of the processes that cmd starts, if a lock or a time limit has to cover them.
func (c Command) start(cmd *exec.Cmd) (*procgroup.Process, error) {
	if c.Lock == nil && c.Timeout == 0 {
		return procgroup.StartAlone(cmd)
	}
	return procgroup.Start(cmd, procgroup.Options{Lock: c.Lock.File(), Linger: c.Timeout == 0, Limit: c.Timeout})
}

// finish records how a program that was started has ended.
func (r *Result) finish(status syscall.WaitStatus, lostReader bool) {
	r.digest = r.output.close()
	r.Exit = status.ExitStatus()
	if status.Signaled() {
		r.Exit = exitBySignal + int(status.Signal())
		r.Killed = true
	}
	switch {
	case r.TimedOut:
		r.Interrupted = false
	case lostReader, r.Exit == exitBySignal+int(syscall.SIGINT):
		r.Interrupted = true
	}
}

// failedToStart records what a shell would have printed and returned.
func (r *Result) failedToStart(err error) {
	r.Exit = exitCannotRun
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		r.Exit = exitNotFound
	}
	message := fmt.Sprintf("baton: cannot run the command: %v\n", err)
	if argv := r.command.Argv; r.Exit == exitNotFound && strings.ContainsAny(argv[0], " \t\n&|;<>=") {
		inShell := shell.Line("sh", "-c", strings.Join(argv, " "))
		message += "baton: that is a line for a shell, so put this in its place: -- " + inShell + "\n"
	}
	if r.command.Stderr != nil {
		fmt.Fprint(r.command.Stderr, redact(text.Plain(message), r.command.secrets()))
	}
	fmt.Fprint(r.output.stream(false, nil), message)
	r.digest = r.output.close()
}

// supervise passes on signals and enforces the time limit, until the program exits.
func (r *Result) supervise(ctx context.Context, p *procgroup.Process, w *wiring, signals <-chan os.Signal) {
	var limit <-chan time.Time
	if r.command.Timeout > 0 {
		limit = time.After(r.command.Timeout)
	}
	cancelled := ctx.Done()
	for {
		select {
		case <-p.Exited:
			return
		case sig := <-signals:
			if w.forward(p, sig) {
				r.Interrupted = true
			}
		case <-w.suspended:
			w.suspend(p)
		case <-cancelled:
			cancelled = nil
			r.Interrupted = true
			p.Terminate()
		case <-limit:
			r.TimedOut = true
			p.Terminate()
		}
	}
}
