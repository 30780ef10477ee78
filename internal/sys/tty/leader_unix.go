//go:build unix

package tty

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// A leader is this executable, run again to lead the session of a program's terminal. It does what a shell does
// there. A program that led the session itself could not be suspended: the kernel drops a SIGTSTP if nobody
// in the session could continue the process.
//
// Its arguments are the program's. It writes a byte to [reportsFD] whenever the program is suspended, passes
// SIGCONT, SIGTERM and SIGHUP on to it, and exits with its status.

const (
	leaderName = "terminal-leader"
	reportsFD  = 3
	// grace is how long a program has to save its work, between being asked to end and being killed.
	grace = 5 * time.Second
)

// A leader takes over before main, so that it works in any executable that can call [Start].
func init() {
	if len(os.Args) > 1 && os.Args[0] == leaderName {
		syscall.Exit(lead(os.Args[1:]))
	}
}

func lead(argv []string) (status int) {
	const cannotRun = 126 // as a shell reports it
	syscall.CloseOnExec(reportsFD)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGCONT, syscall.SIGTERM, syscall.SIGHUP)
	pid, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{0, 1, 2},
		Sys:   &syscall.SysProcAttr{Foreground: true},
	})
	if err != nil {
		fmt.Fprintf(os.Stderr, "cannot start %s: %v\n", argv[0], err)
		return cannotRun
	}
	go passOn(signals, pid)
	for {
		var how syscall.WaitStatus
		_, err := syscall.Wait4(pid, &how, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return cannotRun
		case how.Exited():
			return how.ExitStatus()
		case how.Signaled():
			return 128 + int(how.Signal())
		default:
			_, _ = syscall.Write(reportsFD, []byte{0}) // if nobody reads it, a SIGHUP is on its way
		}
	}
}

// passOn sends signals to a process group. That fails only once the group is gone.
func passOn(signals <-chan os.Signal, group int) {
	for sig := range signals {
		if sig != syscall.SIGCONT {
			_ = syscall.Kill(-group, sig.(syscall.Signal))
			time.AfterFunc(grace, func() { _ = syscall.Kill(-group, syscall.SIGKILL) })
		}
		_ = syscall.Kill(-group, syscall.SIGCONT)
	}
}
