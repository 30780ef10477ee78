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

func newGroup(cmd *exec.Cmd, hold *os.File) (*group, error) {
	leader := exec.Command("/bin/sh", "-c", `trap '' TERM HUP; echo; read _; kill -TERM 0; sleep 2; kill -KILL 0`)
	leader.Env, leader.SysProcAttr = []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{Setpgid: true}
	if hold != nil {
		leader.ExtraFiles = []*os.File{hold}
	}
	pipe, err := leader.StdinPipe()
	if err != nil {
		return nil, err
	}
	ready, err := leader.StdoutPipe()
	if err == nil {
		err = leader.Start()
	}
	if err != nil {
		return nil, err
	}
	_, _ = ready.Read(make([]byte, 1))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	return &group{leader, pipe}, nil
}

func (g *group) ask(*os.Process) { _ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGTERM) }

func (g *group) kill(p *os.Process) {
	_ = syscall.Kill(-g.leader.Process.Pid, syscall.SIGKILL)
	if p != nil {
		_ = p.Kill() // it may have left the group
	}
	_, _ = g.pipe.Close(), g.leader.Wait()
}
