// Package procgroup starts a program that does not outlive this process, however that
// ends, and that can be stopped with all that it has started.
package procgroup

import (
	"os"
	"os/exec"
	"time"
)

// grace is how long a program has between being asked to stop and being killed.
const grace = 3 * time.Second

// A Process is a program that was started.
type Process struct {
	// Exited is closed when it has ended, and its output has been copied.
	Exited <-chan struct{}
	cmd    *exec.Cmd
	group  *group
}

// Start starts cmd. The open file hold, which may be nil, stays open for as long as
// the program can be running, even if this process is killed first.
func Start(cmd *exec.Cmd, hold *os.File) (*Process, error) {
	g, err := newGroup(cmd, hold)
	if err != nil {
		return nil, err
	}
	cmd.WaitDelay = time.Second // what it left running may keep its output open
	if err := cmd.Start(); err != nil {
		g.kill(nil)
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // cmd.ProcessState tells how it ended
		close(exited)
	}()
	return &Process{Exited: exited, cmd: cmd, group: g}, nil
}

// KillOnCancel makes the end of cmd's context kill what cmd has started too. It is for a short
// command, since unlike [Start] it does nothing if this process is killed.
func KillOnCancel(cmd *exec.Cmd) {
	cancelAsGroup(cmd)
	cmd.WaitDelay = 200 * time.Millisecond // what left the group may keep its output open
}

// Stop ends the program, if it still runs, and the processes that it started. It returns the
// exit status, which is -1 after a signal.
func (p *Process) Stop() int {
	p.group.terminate(p.cmd.Process)
	select {
	case <-p.Exited:
	case <-time.After(grace):
	}
	p.group.kill(p.cmd.Process)
	<-p.Exited
	return p.cmd.ProcessState.ExitCode()
}
