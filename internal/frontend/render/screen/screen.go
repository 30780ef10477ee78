// Package screen lays text out for a terminal: within its width, and in colour.
package screen

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/baton/baton/internal/core/text"
)

// A Screen is where text is shown. Its zero value is a pipe, which has no width and no colour.
type Screen struct {
	Columns int
	Color   bool
	// Mask, if set, hides secrets. Text goes through it before it is cut, since half a secret is not known again.
	Mask func(string) string
}

// A Style is the parameter of a terminal's command to set the look of text.
type Style string

// The styles.
const (
	Plain   Style = ""
	Strong  Style = "1"
	Faint   Style = "2"
	Bad     Style = "31"
	Good    Style = "32"
	Warning Style = "33"
	Name    Style = "36"
)

// Paint returns text in a style.
func (s Screen) Paint(style Style, text string) string {
	if !s.Color || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Line returns some text as one line that is safe to show.
func (s Screen) Line(said string) string {
	if s.Mask != nil {
		said = s.Mask(said)
	}
	return text.Line(said)
}

// Width returns how many columns a line takes.
func Width(line string) (columns int) {
	for _, r := range line {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// start returns as much of a line as fits in some columns.
func start(line string, columns int) string {
	for i, r := range line {
		columns -= runeWidth(r)
		if columns < 0 {
			return line[:i]
		}
	}
	return line
}

// Cut returns a line that takes at most some columns, and ends in … if it lost anything.
func Cut(line string, columns int) string {
	if Width(line) <= columns {
		return line
	}
	return strings.TrimRight(start(line, columns-1), " ") + "…"
}

// Wrap breaks a line at spaces, into at most so many lines of some columns.
func Wrap(line string, columns, most int) (lines []string) {
	columns = max(columns, 2) // the widest character
	for Width(line) > columns && len(lines) < most-1 {
		head := start(line, columns)
		if space := strings.LastIndex(head, " "); space > len(head)/2 && line[len(head)] != ' ' {
			head = head[:space]
		}
		lines = append(lines, head)
		line = strings.TrimLeft(line[len(head):], " ")
	}
	return append(lines, Cut(line, columns))
}
