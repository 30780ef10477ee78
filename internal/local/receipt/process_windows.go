package receipt

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"

	"golang.org/x/sys/windows"

	"github.com/baton/baton/internal/sys/procgroup"
)

// On Windows a program prints to pipes, and only this process can hold a lock.

type terminal struct{ suspended chan struct{} }

func (terminal) feed(<-chan struct{})       {}
func (terminal) suspend(*procgroup.Process) {}
func (terminal) restore()                   {}

func (w *wiring) open(s *stream, _ *exec.Cmd, _ Command, _ bool) (err error) {
	s.ours, s.theirs, err = os.Pipe()
	return err
}

func catchSignals(wanted bool) (signals chan os.Signal, stop func()) {
	signals = make(chan os.Signal, 1)
	if wanted {
		signal.Notify(signals, os.Interrupt)
	}
	return signals, func() { signal.Stop(signals) }
}

// forward has nothing to do: the console sends Ctrl-C to the program too.
func (w *wiring) forward(*procgroup.Process, os.Signal) bool { return true }

func makeTether(string) bool { return false }
func tethered(string) bool   { return false }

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
