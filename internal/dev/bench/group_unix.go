//go:build unix

package bench

import (
	"os/exec"
	"syscall"
)

// runInGroup runs cmd, and leaves none of its children behind.
func runInGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Start(); err != nil {
		return err
	}
	defer func() { _ = cmd.Cancel() }()
	return cmd.Wait()
}
