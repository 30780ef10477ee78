package cli

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/render"
	"github.com/baton/baton/internal/text"
)

// print writes a command's result: value as JSON if that was asked for, and
// otherwise plain.
func (a *app) print(value any, plain string) error {
	a.progress.clear()
	if a.json {
		data, err := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return err
		}
		plain = escapeControls(string(data)) + "\n"
	}
	if _, err := os.Stdout.WriteString(plain); err != nil {
		return fmt.Errorf("cannot write the result: %w", err)
	}
	return nil
}

// escapeControls escapes the characters that JSON allows and a terminal acts on.
func escapeControls(encoded string) string {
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

// say tells the person something that is not the result.
func (a *app) say(format string, args ...any) {
	a.progress.clear()
	fmt.Fprintln(os.Stderr, "baton: "+render.Message(fmt.Sprintf(format, args...)))
}

// progress is a percentage on the terminal, for work that turns out to be long.
type progress struct {
	next  time.Time
	shown bool
}

func (p *progress) show(done, total int64) {
	now := time.Now()
	if p.next.IsZero() {
		p.next = now.Add(400 * time.Millisecond)
	}
	if now.After(p.next) && total > 0 && isTerminal(os.Stderr) {
		fmt.Fprintf(os.Stderr, "\rbaton: working, %3d%%", done*100/total)
		p.next, p.shown = now.Add(100*time.Millisecond), true
	}
}

func (p *progress) clear() {
	if p.shown {
		fmt.Fprintf(os.Stderr, "\r%20s\r", "")
		p.shown = false
	}
}
