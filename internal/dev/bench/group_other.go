//go:build !unix

package bench

import "os/exec"

// runInGroup runs cmd. Here the time limit ends only the shell, not its children.
func runInGroup(cmd *exec.Cmd) error { return cmd.Run() }
