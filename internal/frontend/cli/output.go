package cli

import (
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/term"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render"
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

// progress is a line on the terminal, for work that turns out to be long.
type progress struct {
	next  time.Time
	shown int // the width of what is on the line
}

func (p *progress) show(done, total int64) {
	now := time.Now()
	if p.next.IsZero() {
		p.next = now.Add(400 * time.Millisecond)
	}
	if now.After(p.next) && total > 0 && isTerminal(os.Stderr) {
		p.line(fmt.Sprintf("baton: working, %3d%%", done*100/total))
		p.next = now.Add(100 * time.Millisecond)
	}
}

// line shows text in place of the last, cut so that it does not wrap.
func (p *progress) line(s string) {
	p.clear()
	room, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || room == 0 {
		room = 80
	}
	for i, r := range s {
		width := map[bool]int{true: 2, false: 1}[r >= 0x1100] // at most
		if p.shown+width >= room {
			s = s[:i]
			break
		}
		p.shown += width
	}
	fmt.Fprint(os.Stderr, s)
}

func (p *progress) clear() {
	if p.shown > 0 {
		fmt.Fprintf(os.Stderr, "\r%*s\r", p.shown, "")
		p.shown = 0
	}
}
