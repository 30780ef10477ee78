//go:build unix

package receipt

import (
	"errors"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"

	"github.com/baton/baton/internal/sys/procgroup"
)

// caughtSignals are the signals that baton handles on the program's behalf.
var caughtSignals = []os.Signal{
	unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH, unix.SIGPIPE,
}

// catchSignals delivers caughtSignals until stop is called, if they are wanted. A signal that
// is ignored, as under nohup, stays ignored, and the program inherits that.
func catchSignals(wanted bool) (signals chan os.Signal, stop func()) {
	signals = make(chan os.Signal, len(caughtSignals))
	for _, sig := range caughtSignals {
		if wanted && !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals, func() { signal.Stop(signals) }
}

// forward passes a signal on, and reports whether it asks the program to stop.
func (w *wiring) forward(p *procgroup.Process, sig os.Signal) bool {
	switch sig {
	case unix.SIGPIPE: // the write that failed will close the stream
		return false
	case unix.SIGWINCH:
		w.resize()
		return false
	case unix.SIGINT, unix.SIGQUIT:
		if !w.group && hasKeyboard() {
			return true // the terminal sent it to the program too
		}
	}
	p.Signal(sig)
	return sig != unix.SIGUSR1 && sig != unix.SIGUSR2
}

// hasKeyboard reports whether this process is in the foreground of a terminal.
func hasKeyboard() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = tty.Close() }()
	return inForeground(tty)
}

// tryLock takes a lock that belongs to the open file, and so is held until the
// last process that has inherited it lets go.
func tryLock(f *os.File, exclusive bool) (bool, error) {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	err := unix.Flock(int(f.Fd()), how|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, err
}

// makeTether makes a FIFO at path, unless there is one.
func makeTether(path string) bool {
	err := unix.Mkfifo(path, 0o600)
	return err == nil || errors.Is(err, unix.EEXIST)
}

// tethered reports whether a process has the FIFO at path open. Only then can it be opened for writing.
func tethered(path string) bool {
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	_ = unix.Close(fd)
	return true
}
