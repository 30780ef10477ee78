package gitremote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/sys/batchfile"
	"github.com/baton/baton/internal/sys/procgroup"
)

// git runs git in the repository, with env added to its environment, and returns its output.
// An error quotes what git said, redacted, since a remote's URL may hold a password.
func (r *Remote) git(ctx context.Context, env []string, input []byte, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.root
	cmd.Env = slices.Concat(r.env, env)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second // a shared ssh connection may keep the pipes open after git has ended
	if r.NoTerminal {
		procgroup.KillOnCancel(cmd)
	}
	batchfile.Adapt(cmd)
	out, err := cmd.Output()
	switch said := strings.TrimSpace(stderr.String()); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return out, nil
	case said != "":
		return nil, fmt.Errorf("git says: %s", text.Head(secret.Redact(said), 2000))
	}
	return nil, fmt.Errorf("git failed: %w", err)
}

// line is [Remote.git] for output that is text, which it returns without the last line break.
func (r *Remote) line(ctx context.Context, env []string, input []byte, args ...string) (string, error) {
	out, err := r.git(ctx, env, input, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// inScratch returns the environment in which git keeps new objects in the scratch folder.
func (r *Remote) inScratch() []string { return []string{"GIT_OBJECT_DIRECTORY=" + r.scratch} }
