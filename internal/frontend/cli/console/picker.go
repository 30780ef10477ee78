package console

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/baton/baton/internal/frontend/render/screen"
)

// Pick has the person choose one of some rows, and returns its index. The arrows move, typed words
// filter, and a typed number names a row. Esc, Ctrl-C and Ctrl-D give [io.EOF].
func (o *Output) Pick(prompt string, rows [][]screen.Cell) (int, error) {
	o.ClearLine()
	fd := int(os.Stdin.Fd())
	before, err := term.MakeRaw(fd)
	if err != nil {
		return 0, fmt.Errorf("cannot read keys from the terminal: %w", err)
	}
	defer func() { _ = term.Restore(fd, before) }()
	p := picker{prompt: prompt, rows: rows}
	defer p.erase()
	in := bufio.NewReader(os.Stdin)
	for {
		p.draw(o.PromptScreen())
		key, err := nextKey(in)
		if err != nil {
			return 0, err
		}
		if matches := p.matches(); key == keyEnter && len(matches) > 0 {
			return matches[p.at], nil
		}
		p.press(key)
	}
}

const (
	keyEnter     = '\r'
	keyBackspace = 0x7f
	keyUp        = 'P' - '@' // Ctrl-P
	keyDown      = 'N' - '@'
	keyClear     = 'U' - '@'
	keyEscape    = 0x1b
	keyNone      = 0
)

func nextKey(in *bufio.Reader) (rune, error) {
	key, _, err := in.ReadRune()
	switch {
	case err != nil:
		return keyNone, err
	case key == ctrlC, key == ctrlD, key == keyEscape && in.Buffered() == 0:
		return keyNone, io.EOF
	case key == keyEscape:
		return restOfSequence(in), nil
	case key == '\n':
		return keyEnter, nil
	case key == '\b':
		return keyBackspace, nil
	}
	return key, nil
}

// restOfSequence reads what a special key sends after its escape. That ends in a letter or a tilde.
func restOfSequence(in *bufio.Reader) rune {
	for i := 0; in.Buffered() > 0; i++ {
		b, _ := in.ReadByte() // it is buffered
		if i > 0 && b >= '@' {
			return map[byte]rune{'A': keyUp, 'B': keyDown}[b]
		}
	}
	return keyNone
}

type picker struct {
	prompt string
	rows   [][]screen.Cell
	typed  []rune
	at     int // among the matches
	above  int // how many lines are drawn above the prompt
}

// matches returns the indexes of the rows that have every word which was typed, or of the one with that number.
func (p *picker) matches() (indexes []int) {
	typed := strings.ToLower(string(p.typed))
	if n, err := strconv.Atoi(typed); err == nil && n >= 1 && n <= len(p.rows) {
		return []int{n - 1}
	}
	for i, row := range p.rows {
		all := ""
		for _, cell := range row {
			all += strings.ToLower(cell.Text) + " "
		}
		if !slices.ContainsFunc(strings.Fields(typed), func(word string) bool { return !strings.Contains(all, word) }) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (p *picker) press(key rune) {
	switch {
	case key == keyUp:
		p.at = max(p.at-1, 0)
	case key == keyDown:
		p.at = max(min(p.at+1, len(p.matches())-1), 0)
	case key == keyBackspace:
		p.typed, p.at = p.typed[:max(len(p.typed)-1, 0)], 0
	case key == keyClear:
		p.typed, p.at = nil, 0
	case unicode.IsPrint(key):
		p.typed, p.at = append(p.typed, key), 0
	}
}

func (p *picker) draw(s screen.Screen) {
	const mostShown = 10
	matches := p.matches()
	first := max(p.at-mostShown+1, 0)
	var shown [][]screen.Cell
	for i, index := range matches[first:min(len(matches), first+mostShown)] {
		row := append([]screen.Cell{{Text: fmt.Sprintf("  %d", index+1)}}, p.rows[index]...)
		if first+i == p.at {
			row[0] = screen.Cell{Text: fmt.Sprintf("> %d", index+1), Style: screen.Good}
			row[len(row)-1].Style = screen.Strong
		}
		shown = append(shown, row)
	}
	hint := fmt.Sprintf("%d of %d. Enter chooses, Esc quits; arrows move, and words filter.", len(matches), len(p.rows))
	line := p.prompt + string(p.typed)
	if s.Columns > 0 { // a line that wraps could not be erased
		s.Columns--
		hint, line = screen.Cut(hint, s.Columns), screen.Cut(line, s.Columns)
	}
	p.erase()
	page := s.Table(shown) + s.Paint(screen.Faint, hint) + "\n" + line
	fmt.Fprint(os.Stderr, strings.ReplaceAll(page, "\n", "\r\n"))
	p.above = len(shown) + 1
}

// erase removes what was drawn. On a terminal that cannot do that, it starts a new line.
func (p *picker) erase() {
	switch {
	case p.above == 0:
	case takesEscapes(os.Stderr):
		fmt.Fprintf(os.Stderr, "\r\x1b[%dA\x1b[J", p.above)
	default:
		fmt.Fprint(os.Stderr, "\r\n")
	}
}
