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
)

// A terminal is the user's terminal, while a program has a stand-in for it.
//
// To read what a program prints and still let it see a terminal, baton gives it
// a pseudo-terminal. If the user is at the keyboard, that is the program's only
// one, since pagers and editors read keys from where they write. Otherwise it
// only carries output.
type terminal struct {
	keyboard  *os.File // nil if the program reads its own input
	control   *os.File
	modes     *term.State
	suspended chan struct{}
}

func (w *wiring) open(s *stream, cmd *exec.Cmd, c Command, isStdout bool) (err error) {
	if c.Timeout > 0 {
		w.group, cmd.SysProcAttr = true, &syscall.SysProcAttr{Setsid: true}
	}
	if c.Timeout == 0 && isTerminal(s.to) {
		s.ours, s.theirs, _ = pty.Open() // a sandbox may have none to give
	}
	if s.ours == nil {
		s.ours, s.theirs, err = os.Pipe()
		return err
	}
	_ = pty.InheritSize(s.to.(*os.File), s.ours)
	keyboard, _ := c.Stdin.(*os.File)
	if !isStdout || !c.Signals || !sameFile(keyboard, s.to) || !sameFile(c.Stderr, s.to) || !inForeground(keyboard) {
		_, err = term.MakeRaw(int(s.theirs.Fd())) // the real terminal turns the line ends
		return err
	}
	if w.modes, err = term.MakeRaw(int(keyboard.Fd())); err != nil {
		return err
	}
	w.group, w.keyboard, w.control, w.suspended = true, keyboard, s.ours, make(chan struct{})
	cmd.Stdin, cmd.SysProcAttr = s.theirs, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	return term.Restore(int(s.theirs.Fd()), w.modes)
}

func inForeground(tty *os.File) bool {
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && group == own
}

// feed passes the user's keys on, and stops reading them once the program exits.
func (w *wiring) feed(exited <-chan struct{}) {
	if w.keyboard == nil {
		return
	}
	const ctrlZ = 0x1a
	fd, keys := int(w.keyboard.Fd()), make([]byte, 4096)
	for {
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
		if n, err = w.keyboard.Read(keys); err != nil {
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
func (w *wiring) suspend(p *os.Process) {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	w.send(p, unix.SIGSTOP)
	w.restore()
	_ = unix.Kill(0, unix.SIGTSTP)
	select {
	case <-continued:
	case <-time.After(grace): // with no shell to go back to, the signal is dropped
	}
	_, _ = term.MakeRaw(int(w.keyboard.Fd()))
	w.send(p, unix.SIGCONT)
}

func (w *wiring) restore() {
	if w.keyboard != nil {
		_ = term.Restore(int(w.keyboard.Fd()), w.modes)
	}
}

func (w *wiring) resize() {
	for _, s := range w.streams {
		if isTerminal(s.to) {
			_ = pty.InheritSize(s.to.(*os.File), s.ours)
		}
	}
}
