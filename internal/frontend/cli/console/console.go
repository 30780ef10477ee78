// Package console is how the command line deals with its user: it prints results and
// messages, shows progress, asks questions, and reaches the editor, the clipboard and the browser.
//
// Results go to standard output, and all else to standard error.
package console

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
)

// An Output prints for one run of the program. Its zero value prints plain text.
type Output struct {
	// JSON makes [Output.Print] write the result as one JSON value.
	JSON bool
	// Secrets, if set, gives the values that nothing printed may hold, whenever they were stored.
	Secrets func() *secret.Known

	lineWidth    int       // the columns that the status line takes, or 0 if none is shown
	nextProgress time.Time // when progress may next be shown
}

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Print writes a command's result: value if JSON was asked for, and otherwise plain.
func (o *Output) Print(value any, plain string) error {
	o.ClearLine()
	if o.JSON {
		data, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		plain = EscapeControls(string(data)) + "\n"
	}
	plain = o.mask(plain)
	if _, err := os.Stdout.WriteString(plain); err != nil {
		return fmt.Errorf("cannot write the result: %w", err)
	}
	return nil
}

// EscapeControls escapes the characters that JSON allows and a terminal acts on.
func EscapeControls(encoded string) string {
	if text.Plain(encoded) == encoded {
		return encoded
	}
	var b strings.Builder
	for _, r := range encoded {
		if text.Plain(string(r)) == string(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.Encode([]rune{r}) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// Say tells the user something that is not the result. It removes secrets and terminal escapes.
func (o *Output) Say(format string, args ...any) {
	o.ClearLine()
	fmt.Fprintln(os.Stderr, "baton: "+render.Message(o.mask(fmt.Sprintf(format, args...))))
}

func (o *Output) mask(s string) string {
	if o.Secrets == nil {
		return s
	}
	return o.Secrets().MaskData(s)
}

// A UsageError says that a command was called wrongly. It ends the program with status 2.
type UsageError string

func (e UsageError) Error() string { return string(e) }
