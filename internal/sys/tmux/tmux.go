// Package tmux opens a pane in the tmux that this process runs under.
package tmux

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// IsRunning reports whether this process was started under tmux.
func IsRunning() bool { return os.Getenv("TMUX") != "" }

// Split runs a line of POSIX shell in a new pane, which gets the keyboard. If the line fails, the pane stays
// until the user has read why. The pane is beside this process's if ownPane is set, and otherwise beside the one
// that the user was last in.
func Split(ctx context.Context, line string, ownPane bool) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	script := line + ` || { printf 'Press Enter to close this pane. '; read -r key; }`
	cmd := exec.CommandContext(ctx, "tmux", "split-window", "-h", "/bin/sh", "-c", script)
	if !ownPane {
		cmd.Env = append(os.Environ(), "TMUX_PANE=")
	}
	cmd.WaitDelay = time.Second
	said, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot open a tmux pane: %s (%w)", bytes.TrimSpace(said), err)
	}
	return nil
}
