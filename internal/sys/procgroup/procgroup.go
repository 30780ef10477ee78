// Package procgroup starts a program, and keeps track of all the processes that it starts in
// turn, even if this process is killed.
//
// On Unix a second process, the keeper, does that. On Windows a job object does.
package procgroup

import (
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/baton/baton/internal/sys/batchfile"
)

// grace is how long a process has between being asked to stop and being killed.
const grace = 2 * time.Second

// Options say how a program and the processes that it starts are kept.
type Options struct {
	// Lock, if set, is a locked file. It stays open for as long as any of them runs. See [Holders].
	Lock *os.File
	// Linger lets them run on if this process is killed. Otherwise they are ended then, and have no terminal.
	Linger bool
	// Limit, if not 0, is the time at which the caller will stop them. If it is suspended
	// then, they are killed a little later all the same.
	Limit time.Duration
}

// A Process is a program that was started. Call [Process.Stop] or [Process.Leave] in the end.
type Process struct {
	// Exited is closed when the program itself has ended. Status is then how.
	Exited chan struct{}
	Status syscall.WaitStatus

	family family
}

// A family is a program and the processes that it started.
type family interface {
	signal(os.Signal)
	terminate()
	// wait follows the program's exit, and reports whether any process is left after a time.
	wait(time.Duration) (left bool)
}

// Signal signals the program, and its process group if it leads one.
func (p *Process) Signal(sig os.Signal) { p.family.signal(sig) }

// Terminate asks all the processes to stop, and has them killed if they do not. It does not wait.
func (p *Process) Terminate() { p.family.terminate() }

// Stop ends all the processes. It returns the program's exit status, which is -1 after a signal.
func (p *Process) Stop() int {
	p.Terminate()
	<-p.Exited
	p.family.wait(2 * grace) // another user's process cannot be killed
	return p.Status.ExitStatus()
}

// Leave waits for the program, and reports whether a process that it started runs on.
func (p *Process) Leave() (left bool) {
	<-p.Exited
	return p.family.wait(500 * time.Millisecond) // a helper often ends just after its parent
}

// StartAlone starts cmd, and keeps no track of the processes that it starts.
func StartAlone(cmd *exec.Cmd) (*Process, error) {
	cmd.WaitDelay = time.Second // what it left running may keep its streams open
	batchfile.Adapt(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{Exited: make(chan struct{}), family: alone{cmd}}
	go func() {
		_ = cmd.Wait() // cmd.ProcessState tells how it ended
		p.Status, _ = cmd.ProcessState.Sys().(syscall.WaitStatus)
		close(p.Exited)
	}()
	return p, nil
}

// An alone is a family of which only the program is known.
type alone struct{ cmd *exec.Cmd }

func (a alone) terminate() {
	a.signal(syscall.SIGTERM)
	time.AfterFunc(grace, func() { _ = a.cmd.Process.Kill() })
}

func (alone) wait(time.Duration) bool { return false }

// KillOnCancel makes the end of cmd's context kill what cmd has started too, and keeps it from
// the terminal. It is for a short command, since unlike [Start] it does nothing if this process is killed.
func KillOnCancel(cmd *exec.Cmd) {
	cancelAsGroup(cmd)
	cmd.WaitDelay = 200 * time.Millisecond // what left the group may keep its output open
}
