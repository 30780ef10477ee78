package console

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/baton/baton/internal/sys/batchfile"
)

// An Editor is the shell command that starts the user's editor, such as "code --wait".
type Editor string

// FindEditor returns the editor of VISUAL or EDITOR or, on a terminal, the system's usual one.
func FindEditor() (e Editor, found bool) {
	named := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	switch {
	case named != "":
		return Editor(named), true
	case !IsTerminal(os.Stdin):
		return "", false
	case runtime.GOOS == "windows":
		return "notepad", true
	}
	return "vi", true
}

// Edit lets the user change the text of a brief, and returns what they saved.
func (e Editor) Edit(text string) (string, error) {
	program := string(e)
	f, err := os.CreateTemp("", "baton-brief-*.md")
	if err != nil {
		return "", fmt.Errorf("cannot save the brief for the editor: %w", err)
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.WriteString(text)
	if err := errors.Join(err, f.Close()); err != nil {
		return "", fmt.Errorf("cannot save the brief for the editor: %w", err)
	}

	cmd := exec.Command("sh", "-c", program+` "$1"`, "sh", f.Name())
	if words := strings.Fields(program); runtime.GOOS == "windows" && len(words) > 0 {
		cmd = exec.Command(words[0], append(words[1:], f.Name())...)
	}
	// Standard output may be where the brief is going.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	batchfile.Adapt(cmd)
	defer YieldInterrupts()()
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor (%s) failed, so nothing was handed over: %w", program, err)
	}
	edited, err := os.ReadFile(f.Name())
	return string(edited), err
}
