package cli

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

// A clipboard is a way to copy text, and what to tell the user afterwards.
type clipboard struct {
	copy func(string) error
	done string
}

// findClipboard uses the system's own program, or else asks the terminal, which
// also works over SSH. The libraries for this search the PATH at every start.
func findClipboard() (clipboard, error) {
	var found [][]string
	for _, argv := range [][]string{
		{"pbcopy"}, {"wl-copy"}, {"xclip", "-selection", "clipboard"}, {"xsel", "--clipboard", "--input"}, {"clip.exe"},
	} {
		if _, err := exec.LookPath(argv[0]); err == nil {
			found = append(found, argv)
		}
	}
	headless := os.Getenv("SSH_TTY") != "" && os.Getenv("DISPLAY") == ""
	switch {
	case isTerminal(os.Stderr) && (found == nil || headless):
		return clipboard{copyByTerminal, "asked the terminal to copy the brief; if nothing pastes, run baton pass without --copy"}, nil
	case found == nil:
		return clipboard{}, errors.New("cannot copy: no clipboard program was found; install wl-clipboard, xclip or xsel, or leave out --copy")
	}
	return clipboard{func(text string) error { return copyByProgram(found, text) }, "the brief is on the clipboard"}, nil
}

// copyByProgram tries each program, since one may be for a display that is not running.
func copyByProgram(programs [][]string, text string) (err error) {
	for _, argv := range programs {
		input := text
		if argv[0] == "clip.exe" { // it reads anything else as the console's code page
			input, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		}
		cmd := exec.Command(argv[0], argv[1:]...)
		cmd.Stdin = strings.NewReader(input)
		if err = cmd.Run(); err == nil {
			return nil
		}
		err = fmt.Errorf("cannot copy: %s failed (%w)", argv[0], err)
	}
	return err
}

// copyByTerminal sends OSC 52.
func copyByTerminal(text string) error {
	_, err := fmt.Fprintf(os.Stderr, "\x1b]52;c;%s\a", base64.StdEncoding.EncodeToString([]byte(text)))
	return err
}
