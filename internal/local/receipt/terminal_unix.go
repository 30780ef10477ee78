//go:build unix

package receipt

import (
	"bytes"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/baton/baton/internal/sys/procgroup"
)

// A terminal is the user's terminal, while a program has a stand-in for it.
//
// To read what a program prints and still let it see a terminal, baton gives it
// a pseudo-terminal. If the user is at the keyboard, that is the program's only
// one, since pagers and editors read keys from where they write. Otherwise it
// only carries output.
type terminal struct {
	keyboard  *os.File      // the user's terminal, or nil if the program reads its own input
	control   *os.File      // baton's end of the pseudo-terminal, to which keys are written
	modes     *term.State   // of the user's terminal, to restore
	suspended chan struct{} // receives when the user presses Ctrl-Z
}

// open gives s its two ends: those of a pseudo-terminal if it leads to a terminal, or else of a pipe.
func (w *wiring) open(s *stream, cmd *exec.Cmd, c Command, isStdout bool) (err error) {
	w.group = w.group || c.Timeout > 0
	if c.Timeout == 0 && isTerminal(s.to) {
		s.ours, s.theirs, _ = pty.Open() // a sandbox may have none to give
	}
	if s.ours == nil {
		s.ours, s.theirs, err = os.Pipe()
		return err
	}
	_ = pty.InheritSize(s.to.(*os.File), s.ours)
	if keyboard, ok := c.keyboard(); ok && isStdout {
		return w.takeKeyboard(keyboard, s, cmd)
	}
	_, err = term.MakeRaw(int(s.theirs.Fd())) // the real terminal converts the line ends
	return err
}

// keyboard returns the command's input if the user is typing there: all three of its streams
// are one terminal, in whose foreground baton runs.
func (c Command) keyboard() (*os.File, bool) {
	in, _ := c.Stdin.(*os.File)
	return in, c.Signals && sameFile(in, c.Stdout) && sameFile(c.Stderr, c.Stdout) && inForeground(in)
}

// takeKeyboard makes the pseudo-terminal of s the program's input and controlling terminal,
// with the modes that the user's terminal had. That one passes keys on raw until [wiring.restore].
func (w *wiring) takeKeyboard(keyboard *os.File, s *stream, cmd *exec.Cmd) error {
	modes, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return err
	}
	w.terminal = terminal{keyboard: keyboard, control: s.ours, modes: modes, suspended: make(chan struct{})}
	w.group = true
	cmd.Stdin = s.theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return term.Restore(int(s.theirs.Fd()), modes)
}

func inForeground(tty *os.File) bool {
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	if err != nil {
		return false
	}
	own, _ := unix.Getpgid(0)
	return group == own
}

// feed passes the user's keys on, and stops reading them once the program exits.
func (w *wiring) feed(exited <-chan struct{}) {
	if w.keyboard == nil {
		return
	}
	const ctrlZ = 0x1a
	fd := int(w.keyboard.Fd())
	keys := make([]byte, 4096)
	for {
		// A read that blocked would take keys that are meant for the shell, after the program has exited.
		var ready unix.FdSet
		ready.Set(fd)
		n, err := unix.Select(fd+1, &ready, nil, nil, &unix.Timeval{Usec: 20_000})
		select {
		case <-exited:
			return
		default:
		}
		if err != nil || n == 0 {
			continue
		}
		n, err = w.keyboard.Read(keys)
		if err != nil {
			return
		}
		// The kernel does not stop a program that leads its own session.
		if bytes.Equal(keys[:n], []byte{ctrlZ}) {
			select {
			case w.suspended <- struct{}{}:
			case <-exited:
			}
			continue
		}
		_, _ = w.control.Write(keys[:n])
	}
}

// suspend stops the program and this process, until the shell continues it.
func (w *wiring) suspend(p *procgroup.Process) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	p.Signal(unix.SIGSTOP)
	w.restore()
	_ = unix.Kill(0, unix.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(grace): // with no shell to go back to, the signal is dropped
	}
	_, _ = term.MakeRaw(int(w.keyboard.Fd()))
	p.Signal(unix.SIGCONT)
}

// restore gives the user's terminal its modes back.
func (w *wiring) restore() {
	if w.keyboard != nil {
		_ = term.Restore(int(w.keyboard.Fd()), w.modes)
	}
}

// resize gives each pseudo-terminal the size of the real one.
func (w *wiring) resize() {
	for _, s := range w.streams {
		if isTerminal(s.to) {
			_ = pty.InheritSize(s.to.(*os.File), s.ours)
		}
	}
}
