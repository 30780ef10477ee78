package model

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/sys/batchfile"
)

// AskingVar is set for an agent that is being asked, so that baton's hooks do nothing in it.
const AskingVar = "BATON_ASKING"

// A headless is an agent client that is run with no tools, once for each question.
type headless struct {
	spec.Bare
	title, program, model, scratch string
	env                            agent.Env
}

// Agent returns the model of an installed client that has [spec.Client.Bare]: the
// one named, or else its usual one. Each question runs the client in a new folder
// under scratch, so that a session which it saves belongs to no project. Clients
// read settings from the folders above, so no other user may write to those.
//
// An "@" reaches the model as JSON's escape for it, since clients attach the file
// that follows one.
func Agent(ctx context.Context, c agent.Client, env agent.Env, model Choice, scratch string) (Model, error) {
	program, err := c.Program(env.Get)
	if err != nil {
		return nil, fmt.Errorf("cannot ask %s: %s is not on the PATH; install it, or choose another model",
			c.Title, c.Name)
	}
	bare, err := c.Installed(ctx, program, env).Bare(env.Get)
	if err != nil {
		return nil, err
	}
	if model.Name != "" {
		bare.Args = append(bare.Args, "--model="+model.Name)
	}
	if model.MaxTokens > 0 && bare.LimitVar != "" {
		bare.Env = append(bare.Env, bare.LimitVar+"="+strconv.Itoa(model.MaxTokens))
	}
	return &headless{
		Bare:    bare,
		title:   c.Title,
		program: program,
		model:   model.Name,
		scratch: scratch,
		env:     env.WithoutCaller(),
	}, nil
}

func (h *headless) Name() string { return cmp.Or(h.model, "the model") + " of " + h.title }

func (h *headless) TakesLimit() bool { return h.LimitVar != "" }

func (h *headless) Ask(ctx context.Context, system, prompt string) (Reply, error) {
	dir, err := h.makeFolder()
	if err != nil {
		return Reply{}, fmt.Errorf("cannot make a folder for %s to run in: %w", h.title, err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()

	var stdout, stderr tail
	cmd := exec.CommandContext(ctx, h.program, h.Args...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(h.env, h.Env, []string{"PWD=" + dir, AskingVar + "=1", "NO_COLOR=1"})
	cmd.Stdin = strings.NewReader(strings.ReplaceAll(system+"\n\n"+prompt, "@", `\u0040`))
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = 3 * time.Second
	if runtime.GOOS != "windows" {
		// A client's launcher can pass SIGTERM on to the client, but not the default SIGKILL.
		cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	}
	batchfile.Adapt(cmd)
	err = cmd.Run()
	if ctx.Err() != nil {
		return Reply{}, fmt.Errorf("%s: no answer came: %w", h.title, ctx.Err())
	}
	if stdout.dropped {
		return Reply{}, fmt.Errorf("%s: %w: it is over %d MiB", h.title, ErrMalformed, maxAnswer>>20)
	}
	reply := h.read(string(stdout.data))
	// Run also fails if the client succeeded and left a process that holds its output open.
	succeeded := cmd.ProcessState != nil && cmd.ProcessState.Success()
	if reply.Cut || succeeded && (reply.Text != "" || reply.Failure == "") {
		return Reply{Text: strings.TrimSpace(reply.Text), Cut: reply.Cut}, nil
	}
	printed := cmp.Or(reply.Failure, text.Tail(string(stderr.data), 2000)+" "+text.Tail(string(stdout.data), 2000))
	printed = text.Tail(secret.Redact(text.Line(printed)), 300)
	if succeeded {
		return Reply{}, fmt.Errorf("%s failed: %s", h.title, printed)
	}
	return Reply{}, fmt.Errorf("%s failed (%w): %s", h.title, err, printed)
}

// read finds the reply in a client's output.
func (h *headless) read(output string) spec.Reply {
	if h.Read == nil {
		return spec.Reply{Text: output}
	}
	return h.Read(output)
}

// makeFolder returns a new folder that holds the files which the client needs.
func (h *headless) makeFolder() (string, error) {
	_ = os.MkdirAll(h.scratch, 0o700) // if this fails, so does the next call
	dir, err := os.MkdirTemp(h.scratch, "baton-ask-")
	if err != nil {
		return "", err
	}
	if err := h.writeFiles(dir); err != nil {
		_ = os.RemoveAll(dir)
		return "", err
	}
	return dir, nil
}

func (h *headless) writeFiles(dir string) error {
	for name, content := range h.Files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// A tail keeps the last maxAnswer bytes that are written to it.
type tail struct {
	data    []byte
	dropped bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	t.dropped = t.dropped || len(t.data) > maxAnswer
	t.data = t.data[max(0, len(t.data)-maxAnswer):]
	return len(p), nil
}
