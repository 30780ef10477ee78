package receipt

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"

	"golang.org/x/sys/windows"
)

// On Windows a program prints to pipes, inherits no lock, and is ended without the processes that it started.

type terminal struct{ suspended chan struct{} }

func (terminal) feed(<-chan struct{}) {}
func (terminal) suspend(*os.Process)  {}
func (terminal) restore()             {}

func (w *wiring) open(s *stream, _ *exec.Cmd, _ Command, _ bool) (err error) {
	s.ours, s.theirs, err = os.Pipe()
	return err
}

func start(cmd *exec.Cmd, _ *Lock) error { return cmd.Start() }

func catchSignals(wanted bool) (signals chan os.Signal, stop func()) {
	signals = make(chan os.Signal, 1)
	if wanted {
		signal.Notify(signals, os.Interrupt)
	}
	return signals, func() { signal.Stop(signals) }
}

// forward has nothing to do: the console sends Ctrl-C to the program too.
func (w *wiring) forward(*os.Process, os.Signal) bool { return true }

func (w *wiring) send(p *os.Process, _ os.Signal) { _ = p.Kill() }

func tryLock(f *os.File, exclusive bool) (bool, error) {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(f.Fd()), flags, 0, 1, 0, &windows.Overlapped{})
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return false, nil
	}
	return err == nil, err
}
