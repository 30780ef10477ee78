//go:build agents

package agents

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	screenRows = 50
	screenCols = 160
)

// A screen emulates enough of a terminal to tell what text it shows. Searching
// the raw output would not do, since clients redraw only the cells that change.
// Colours and modes are ignored, and every character is one cell wide.
type screen struct {
	cells       [screenRows][screenCols]rune
	row, col    int    // col is screenCols while a wrap is pending
	saved       [2]int // row and col
	top, bottom int    // the rows that scroll, both included
	pending     []byte // an unfinished character or escape
}

func newScreen() *screen { return &screen{bottom: screenRows - 1} }

func (s *screen) String() string {
	var lines []string
	for _, cells := range s.cells {
		line := strings.ReplaceAll(string(cells[:]), "\x00", " ")
		lines = append(lines, strings.TrimRight(line, " "))
	}
	return strings.Join(slices.Compact(lines), "\n")
}

// escape matches a control sequence, a control string or a short escape.
var escape = regexp.MustCompile(`^\x1b(\[[0-?]*[ -/]*[@-~]|[\]P_^X][^\x07\x1b]*(\x07|\x1b\\)|[ -/]+[0-~]|[0-OQ-WYZ\\\x60-~])`)

// feed takes a program's output and returns the answers to the queries in it.
func (s *screen) feed(data []byte) string {
	var answers strings.Builder
	data = append(s.pending, data...)
	for utf8.FullRune(data) {
		r, size := utf8.DecodeRune(data)
		if r != '\x1b' {
			s.put(r)
		} else if seq := escape.Find(data); seq != nil {
			answers.WriteString(s.obey(string(seq[1:])))
			size = len(seq)
		} else if bytes.Count(data, []byte{'\x1b'}) <= 2 {
			break // the rest is still to come; a control string ends in a second escape
		}
		data = data[size:]
	}
	s.pending = data
	return answers.String()
}

func (s *screen) put(r rune) {
	switch {
	case r == '\r':
		s.col = 0
	case r == '\n':
		s.lineFeed()
	case r == '\b':
		s.move(s.row, s.col-1)
	case r >= ' ':
		if s.col == screenCols {
			s.col = 0
			s.lineFeed()
		}
		s.cells[s.row][s.col] = r
		s.col++
	}
}

// obey carries out one escape, given without its first byte.
func (s *screen) obey(seq string) (answer string) {
	switch seq {
	case "[6n":
		return fmt.Sprintf("\x1b[%d;%dR", s.row+1, s.col+1)
	case "[c", "[0c":
		return "\x1b[?62c"
	case "7", "[s":
		s.saved = [2]int{s.row, s.col}
	case "8", "[u":
		s.move(s.saved[0], s.saved[1])
	case "[?1049h", "[?1049l":
		clear(s.cells[:])
	case "M":
		if s.row == s.top {
			s.scroll(-1)
		} else {
			s.move(s.row-1, s.col)
		}
	default:
		if m := plainSequence.FindStringSubmatch(seq); m != nil {
			a, _ := strconv.Atoi(m[1]) // an omitted number is 0
			b, _ := strconv.Atoi(m[2])
			s.control(m[3], a, b)
		}
	}
	return ""
}

var plainSequence = regexp.MustCompile(`^\[(\d*);?(\d*)([A-Za-z])$`)

func (s *screen) control(final string, a, b int) {
	n := max(a, 1)
	switch final {
	case "A":
		s.move(s.row-n, s.col)
	case "B":
		s.move(s.row+n, s.col)
	case "C":
		s.move(s.row, s.col+n)
	case "D":
		s.move(s.row, s.col-n)
	case "G":
		s.move(s.row, n-1)
	case "H", "f":
		s.move(n-1, b-1)
	case "J":
		if a <= 2 {
			erase(s.cells[:], a, s.row, s.row+1)
			erase(s.cells[s.row][:], a, s.col, s.col)
		}
	case "K":
		erase(s.cells[s.row][:], a, s.col, s.col)
	case "S":
		s.scroll(n)
	case "T":
		s.scroll(-n)
	case "r":
		s.top, s.bottom = 0, screenRows-1
		if n < b && b <= screenRows {
			s.top, s.bottom = n-1, b-1
		}
		s.move(0, 0)
	}
}

// erase clears what follows the cursor (mode 0), what precedes it (1) or all.
func erase[T any](cells []T, mode, before, after int) {
	switch mode {
	case 0:
		clear(cells[after:])
	case 1:
		clear(cells[:before])
	default:
		clear(cells)
	}
}

func (s *screen) move(row, col int) {
	s.row, s.col = min(max(row, 0), screenRows-1), min(max(col, 0), screenCols-1)
}

func (s *screen) lineFeed() {
	if s.row == s.bottom {
		s.scroll(1)
	} else {
		s.move(s.row+1, s.col)
	}
}

// scroll moves the scrolling rows up by n, or down if n is negative.
func (s *screen) scroll(n int) {
	rows := s.cells[s.top : s.bottom+1]
	gone := min(max(n, -n), len(rows))
	if n > 0 {
		copy(rows, rows[gone:])
		clear(rows[len(rows)-gone:])
	} else {
		copy(rows[gone:], rows)
		clear(rows[:gone])
	}
}
