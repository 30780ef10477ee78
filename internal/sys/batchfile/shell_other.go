//go:build !windows

package batchfile

import (
	"errors"
	"os/exec"
)

// useShell is never reached, since only Windows has cmd.exe.
func useShell(*exec.Cmd, string, []string) error { return errors.ErrUnsupported }
