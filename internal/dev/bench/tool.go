package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/text"
)

// A Tool turns a transcript into a handoff.
type Tool struct {
	Name    string
	Command string // "" for one that is built in
	run     func(ctx context.Context, box *sandbox, transcript string, budget int) (string, error)
}

// Command returns the tool that a line of sh is. It prints the handoff of the
// file {transcript}, or {}, in {budget} tokens.
func Command(name, line string) (Tool, error) {
	script, err := withVariables(line)
	if err != nil {
		return Tool{}, fmt.Errorf("tool %s: %w", name, err)
	}
	run := func(ctx context.Context, box *sandbox, transcript string, budget int) (string, error) {
		env := []string{"HANDOFF_TRANSCRIPT=" + transcript, "HANDOFF_BUDGET=" + strconv.Itoa(budget)}
		return box.exec(ctx, env, "sh", "-c", script)
	}
	return Tool{Name: name, Command: line, run: run}, nil
}

// withVariables turns placeholders into quoted variables, so that no value is
// ever part of the script. Within single quotes, {} is some other program's.
func withVariables(line string) (string, error) {
	placeholders := []struct{ mark, variable string }{
		{"{transcript}", "${HANDOFF_TRANSCRIPT}"},
		{"{}", "${HANDOFF_TRANSCRIPT}"},
		{"{budget}", "${HANDOFF_BUDGET}"},
	}
	var b strings.Builder
	var quote byte
	for line != "" {
		piece, n := line[:1], 1
		switch c := line[0]; {
		case c == '\\' && quote != '\'' && len(line) > 1:
			piece, n = line[:2], 2
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
		for _, p := range placeholders {
			switch {
			case !strings.HasPrefix(line, p.mark):
			case quote == 0:
				piece, n = `"`+p.variable+`"`, len(p.mark)
			case quote == '"':
				piece, n = p.variable, len(p.mark)
			case p.mark != "{}":
				return "", fmt.Errorf("%s is within single quotes: take it out of them, or use %s", p.mark, p.variable)
			}
		}
		b.WriteString(piece)
		line = line[n:]
	}
	switch {
	case quote != 0:
		return "", errors.New("a quotation mark is not closed")
	case !strings.Contains(b.String(), "HANDOFF_TRANSCRIPT"):
		return "", errors.New("the command is not given the transcript: add {transcript}")
	}
	return b.String(), nil
}

// A sandbox is a scratch home and repository. It keeps runs apart, and is no
// defence against a hostile tool.
type sandbox struct {
	root  string
	files int
	ready bool
}

func newSandbox() (*sandbox, error) {
	root, err := os.MkdirTemp("", "handoffbench-")
	if err != nil {
		return nil, err
	}
	root, err = filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	return &sandbox{root: root}, nil
}

func (s *sandbox) remove() { _ = os.RemoveAll(s.root) }

// add stores a transcript, outside the repository, and returns its path.
func (s *sandbox) add(transcript []byte) (string, error) {
	s.files++
	path := filepath.Join(s.root, fmt.Sprintf("session-%d.jsonl", s.files))
	return path, os.WriteFile(path, transcript, 0o600)
}

// repository makes the folders and the repository, unless they are there.
func (s *sandbox) repository(ctx context.Context) error {
	if s.ready {
		return nil
	}
	for _, dir := range []string{"home", "app", "tmp"} {
		if err := os.MkdirAll(filepath.Join(s.root, dir), 0o700); err != nil {
			return err
		}
	}
	if _, err := s.exec(ctx, nil, "git", "init", "-q", "-b", "main"); err != nil {
		return err
	}
	s.ready = true
	return nil
}

func (s *sandbox) exec(ctx context.Context, env []string, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = filepath.Join(s.root, "app")
	cmd.Env = append([]string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + filepath.Join(s.root, "home"),
		"TMPDIR=" + filepath.Join(s.root, "tmp"),
		"LANG=C.UTF-8",
	}, env...)
	var stdout, stderr capped
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	err := runInGroup(cmd)
	switch {
	case ctx.Err() != nil:
		return "", errors.New("it did not end within the time limit")
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", fmt.Errorf("%w: %s", err, text.Tail(text.Line(string(stderr)), 200))
	}
	return string(stdout), nil
}

// capped keeps the start of a stream, far more than any budget has room for.
type capped []byte

func (c *capped) Write(p []byte) (int, error) {
	const most = 8 << 20
	*c = append(*c, p[:min(len(p), most-len(*c))]...)
	return len(p), nil
}
