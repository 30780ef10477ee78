//go:build agents

package agents

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
)

// A terminal is a program running on a pseudo-terminal, with the test as its user.
type terminal struct {
	t     *testing.T
	tty   *os.File
	model *model

	exited  chan struct{}
	exitErr error // set once exited is closed

	mu     sync.Mutex
	screen *screen
}

// open starts a program on a new terminal. It is killed when the test ends.
func (w *world) open(name string, args ...string) *terminal {
	w.t.Helper()
	cmd := w.command(w.t.Context(), name, args...)
	cmd.SysProcAttr.Setctty = true
	tty, err := pty.StartWithAttrs(cmd, &pty.Winsize{Rows: screenRows, Cols: screenCols}, cmd.SysProcAttr)
	w.must(err)

	term := &terminal{t: w.t, tty: tty, model: w.model, screen: newScreen(), exited: make(chan struct{})}
	go term.read()
	go func() {
		term.exitErr = cmd.Wait()
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // usually nothing is left
		close(term.exited)
	}()
	w.t.Cleanup(func() {
		<-term.exited
		_ = tty.Close() // nothing is buffered
	})
	return term
}

func (term *terminal) read() {
	buf := make([]byte, 32<<10)
	for {
		n, err := term.tty.Read(buf)
		if err != nil {
			return
		}
		term.mu.Lock()
		answers := term.screen.feed(buf[:n])
		term.mu.Unlock()
		_, _ = term.tty.WriteString(answers) // fails only once the program is gone
	}
}

func (term *terminal) shown() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.screen.String()
}

func (term *terminal) running() bool {
	select {
	case <-term.exited:
		return false
	default:
		return true
	}
}

// await fails the test, showing the screen, unless done comes true
// while the program runs.
func (term *terminal) await(what string, done func() bool) {
	term.t.Helper()
	eventually(func() bool { return done() || !term.running() })
	if done() {
		return
	}
	if term.running() {
		term.fail("timed out waiting for " + what)
	}
	term.fail(fmt.Sprintf("the program ended (error: %v) before %s", term.exitErr, what))
}

func (term *terminal) fail(why string) {
	term.t.Helper()
	term.t.Fatalf("%s; the screen shows:\n%s", why, term.shown())
}

// expect waits until text is on the screen, within one line.
func (term *terminal) expect(text string) {
	term.t.Helper()
	term.await("the text "+strconv.Quote(text), term.shows(text))
}

// press sends keys as they are.
func (term *terminal) press(keys string) {
	_, _ = term.tty.WriteString(keys) // fails only once the program is gone, which await reports
}

// pressUntil repeats a key that a client may ignore, or want twice.
func (term *terminal) pressUntil(key, what string, done func() bool) {
	term.t.Helper()
	var last time.Time
	term.await(what, func() bool {
		if done() {
			return true
		}
		if time.Since(last) > 300*time.Millisecond {
			term.press(key)
			last = time.Now()
		}
		return false
	})
}

// say enters one line at a client's prompt and waits until the model is asked.
func (term *terminal) say(line string) {
	term.t.Helper()
	asked := len(term.model.received())
	term.paste(line)
	term.pressUntil("\r", "a request to the model", func() bool { return len(term.model.received()) > asked })
}

// paste puts a line at a client's prompt. If it were typed, clients would take
// the Enter that follows so fast for a line break.
func (term *terminal) paste(line string) {
	term.t.Helper()
	term.press("\x1b[200~" + line + "\x1b[201~")
	term.expect(line)
}

// shows returns a condition: that text is on the screen, within one line.
func (term *terminal) shows(text string) func() bool {
	return func() bool { return strings.Contains(term.shown(), text) }
}

// quit leaves a client with Ctrl-D, and requires exit status 0.
func (term *terminal) quit() {
	term.t.Helper()
	term.pressUntil("\x04", "the exit", func() bool { return !term.running() })
	if term.exitErr != nil {
		term.fail(term.exitErr.Error())
	}
}
