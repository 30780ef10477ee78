package procgroup

import (
	"os"
	"os/exec"
	"strconv"
)

// A group is, on Windows, only a process tree. It outlives this process if that is killed.
type group struct{}

func newGroup(*exec.Cmd, *os.File) (*group, error) { return &group{}, nil }

func (*group) terminate(p *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
}

func (*group) kill(p *os.Process) {
	if p != nil {
		_ = p.Kill()
	}
}

// cancelAsGroup leaves cmd as it is, so cancelling kills only the program itself.
func cancelAsGroup(*exec.Cmd) {}
