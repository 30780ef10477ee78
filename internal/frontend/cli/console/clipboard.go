package console

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/baton/baton/internal/sys/batchfile"
)

// A Clipboard is a way to copy the brief.
type Clipboard struct {
	Copy func(text string) error
	Done string // what to tell the user afterwards
}

// clipboardPrograms are tried in this order.
var clipboardPrograms = [][]string{
	{"pbcopy"},
	{"wl-copy"},
	{"xclip", "-selection", "clipboard"},
	{"xsel", "--clipboard", "--input"},
	{"clip.exe"},
}

// FindClipboard uses the system's clipboard program, or else asks the terminal, which also works
// over SSH. It uses no library, because those search the PATH whenever the program starts.
func FindClipboard() (Clipboard, error) {
	var found [][]string
	for _, argv := range clipboardPrograms {
		if _, err := exec.LookPath(argv[0]); err == nil {
			found = append(found, argv)
		}
	}
	headless := os.Getenv("SSH_TTY") != "" && os.Getenv("DISPLAY") == ""
	if IsTerminal(os.Stderr) && (found == nil || headless) {
		return Clipboard{
			Copy: copyByTerminal,
			Done: "asked the terminal to copy the brief; if nothing pastes, run baton pass without --copy",
		}, nil
	}
	if found == nil {
		return Clipboard{}, errors.New("cannot copy: no clipboard program was found; " +
			"install wl-clipboard, xclip or xsel, or leave out --copy")
	}
	return Clipboard{
		Copy: func(text string) error { return copyByProgram(found, text) },
		Done: "the brief is on the clipboard",
	}, nil
}

// copyByProgram tries each program, since one may be for a display that is not running.
func copyByProgram(programs [][]string, text string) error {
	var lastErr error
	for _, argv := range programs {
		input := text
		if argv[0] == "clip.exe" { // it reads anything else as the console's code page
			input, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Stdin = strings.NewReader(input)
		batchfile.Adapt(cmd)
		err := cmd.Run()
		if err == nil {
			return nil
		}
		lastErr = fmt.Errorf("cannot copy: %s failed (%w)", argv[0], err)
	}
	return lastErr
}

// copyByTerminal sends the escape sequence OSC 52, which asks a terminal to set the clipboard.
func copyByTerminal(text string) error {
	_, err := fmt.Fprintf(os.Stderr, "\x1b]52;c;%s\a", base64.StdEncoding.EncodeToString([]byte(text)))
	return err
}

// pastePrograms are tried in this order. PowerShell writes the console's code page unless it is told otherwise.
var pastePrograms = [][]string{
	{"pbpaste"},
	{"wl-paste", "--no-newline", "--type", "text"},
	{"xclip", "-selection", "clipboard", "-out"},
	{"xsel", "--clipboard", "--output"},
	{"powershell.exe", "-NoProfile", "-NonInteractive", "-Command",
		"[Console]::OutputEncoding = [Text.UTF8Encoding]::new($false); Get-Clipboard -Raw"},
}

// Paste returns the text on the clipboard. It tries each program, since one may be for a display that is not running.
func Paste(ctx context.Context) (string, error) {
	const byHand = "or run baton import -, paste the text, and press Ctrl-D (on Windows Ctrl-Z and Enter)"
	failure := errors.New("no clipboard program was found; install wl-clipboard, xclip or xsel, " + byHand)
	for _, argv := range pastePrograms {
		if _, err := exec.LookPath(argv[0]); err != nil {
			continue
		}
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Env = append(os.Environ(), "LC_CTYPE=UTF-8") // pbpaste goes by it
		out, err := cmd.Output()
		if err != nil {
			failure = fmt.Errorf("%s failed (%w); copy the text again, %s", argv[0], err, byHand)
			continue
		}
		if strings.TrimSpace(string(out)) == "" {
			return "", errors.New("it holds no text; copy the model's reply first")
		}
		return string(out), nil
	}
	return "", failure
}
