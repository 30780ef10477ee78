//go:build unix

package receipt

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

func start(cmd *exec.Cmd, c Command) error {
	if c.Lock != nil {
		// A high number is out of the way of the caller's descriptors and a script's.
		fd, err := unix.FcntlInt(c.Lock.file.Fd(), unix.F_DUPFD, 100)
		if err != nil {
			return err
		}
		defer func() { _ = unix.Close(fd) }()
	}
	return cmd.Start()
}

// watchSignals catches the signals that are for the program. One that is ignored,
// as under nohup, stays so, and the program inherits that.
func watchSignals(wanted bool) (signals chan os.Signal, stop func()) {
	signals = make(chan os.Signal, 8)
	for _, sig := range []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGWINCH, unix.SIGPIPE} {
		if wanted && !signal.Ignored(sig) {
			signal.Notify(signals, sig)
		}
	}
	return signals, func() { signal.Stop(signals) }
}

// relay passes a signal on, and reports whether it asks the program to stop.
func (w *wiring) relay(p *os.Process, sig os.Signal) bool {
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
	w.send(p, sig)
	return sig != unix.SIGUSR1 && sig != unix.SIGUSR2
}

func hasKeyboard() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = tty.Close() }()
	return inForeground(tty)
}

func (w *wiring) send(p *os.Process, sig os.Signal) {
	if number, ok := sig.(syscall.Signal); ok && w.group {
		_ = unix.Kill(-p.Pid, number)
	} else {
		_ = p.Signal(sig)
	}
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
