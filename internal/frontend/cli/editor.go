package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// editor returns a function that has the user change a text in their editor.
func editor() (func(string) (string, error), error) {
	program := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	switch {
	case program != "":
	case !isTerminal(os.Stdin):
		return nil, usagef("--edit needs a terminal, or an editor named in VISUAL or EDITOR")
	case runtime.GOOS == "windows":
		program = "notepad"
	default:
		program = "vi"
	}
	return func(text string) (string, error) { return edit(program, text) }, nil
}

func edit(program, text string) (string, error) {
	f, err := os.CreateTemp("", "baton-brief-*.md")
	if err != nil {
		return "", fmt.Errorf("cannot save the brief for the editor: %w", err)
	}
	defer func() { _ = os.Remove(f.Name()) }()
	_, err = f.WriteString(text)
	if err := errors.Join(err, f.Close()); err != nil {
		return "", fmt.Errorf("cannot save the brief for the editor: %w", err)
	}

	// As for git, the variable is a shell command, such as "code --wait".
	cmd := exec.Command("sh", "-c", program+` "$1"`, "sh", f.Name())
	if words := strings.Fields(program); runtime.GOOS == "windows" && len(words) > 0 {
		cmd = exec.Command(words[0], append(words[1:], f.Name())...)
	}
	// Standard output may be where the brief is going.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	defer yieldInterrupts()()
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor (%s) failed, so nothing was handed over: %w", program, err)
	}
	edited, err := os.ReadFile(f.Name())
	return string(edited), err
}
