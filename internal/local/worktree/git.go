package worktree

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/baton/baton/internal/sys/batchfile"
	"github.com/baton/baton/internal/sys/procgroup"
)

// git is [Worktree.pipe] with no input.
func (w Worktree) git(ctx context.Context, args ...string) (string, error) {
	return w.pipe(ctx, "", args...)
}

// pipe runs git at the top of the worktree. It returns what git printed, even if it failed.
func (w Worktree) pipe(ctx context.Context, input string, args ...string) (string, error) {
	ctx, cancel := w.inTime(ctx)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = w.Root
	cmd.Env = w.env
	cmd.Stderr = &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if _, limited := ctx.Deadline(); limited {
		procgroup.KillOnCancel(cmd) // with its filters and helpers
	}
	batchfile.Adapt(cmd)
	out, err := cmd.Output()
	if err != nil && ctx.Err() != nil {
		return "", gitError(args, "", ctx.Err())
	}
	if err != nil {
		return string(out), gitError(args, stderr.String(), err)
	}
	return string(out), nil
}

// inTime returns a context that ends at w's deadline, if it has one.
func (w Worktree) inTime(ctx context.Context) (context.Context, context.CancelFunc) {
	if w.Deadline.IsZero() {
		return ctx, func() {}
	}
	return context.WithDeadline(ctx, w.Deadline)
}

// gitError names the subcommand that failed, and gives git's own message if there is one.
func gitError(args []string, stderr string, err error) error {
	for args[0] == "-c" {
		args = args[2:]
	}
	if message := strings.TrimSpace(stderr); message != "" {
		return fmt.Errorf("git %s: %s", args[0], message)
	}
	return fmt.Errorf("git %s: %w", args[0], err)
}

// setsAny returns a test of whether a NAME=VALUE pair sets one of the named variables.
func setsAny(names ...string) func(pair string) bool {
	return func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(names, name)
	}
}
