//go:build unix

package procgroup

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A group is a process group. Its leader is a shell that waits on a pipe from this
// process, and ends the group when the kernel closes that. So no process id has to
// be stored, and none can be signalled after it has gone to another program.
type group struct {
	leader *exec.Cmd
	pipe   io.Closer
}

// leaderScript prints a line once it ignores the signals that the group is sent, waits for
// the end of its input, and then ends the group, itself included.
const leaderScript = `trap '' TERM HUP; echo; read _; kill -TERM 0; sleep 2; kill -KILL 0`

// newGroup starts a leader that keeps hold open, and sets cmd up to join its group.
func newGroup(cmd *exec.Cmd, hold *os.File) (*group, error) {
	leader := exec.Command("/bin/sh", "-c", leaderScript)
	leader.Env = []string{"PATH=/usr/bin:/bin"}
	leader.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if hold != nil {
		leader.ExtraFiles = []*os.File{hold}
	}
	pipe, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	ready, err := leader.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := leader.Start(); err != nil {
		return nil, err
	}
	_, _ = ready.Read(make([]byte, 1))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	return &group{leader, pipe}, nil
}

// terminate asks every process in the group to stop.
func (g *group) terminate(*os.Process) { _ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGTERM) }

// kill ends the group, and the program p unless that is nil.
func (g *group) kill(p *os.Process) {
	_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL)
	if p != nil {
		_ = p.Kill() // it may have left the group
	}
	_ = g.pipe.Close()
	_ = g.leader.Wait()
}

// cancelAsGroup makes cmd lead a group, which cancelling it kills.
func cancelAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
