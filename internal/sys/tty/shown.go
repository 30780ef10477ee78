package tty

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// shown collects the text that a program prints. Some programs go to a cell and write only what has changed
// there, so the rows that are written that way are put together again. Every character counts as one cell.
type shown struct {
	stream   []byte // all text in order, with a space for whatever moves the cursor
	rows     map[int][]rune
	changed  map[int]bool
	row, col int // from 1; row is 0 while the cursor's place is unknown
}

// follow takes the next token of the program's output.
func (s *shown) follow(token string) {
	const most = 16 << 10
	params, final := controlSequence(token)
	switch {
	case !isControl(rune(token[0])):
		s.stream = append(s.stream, token...)
		s.write(token)
	case final == 'H':
		s.stream = append(s.stream, ' ')
		row, col, _ := strings.Cut(params, ";")
		s.row, s.col = position(row), position(col)
	case final != 'm':
		s.stream = append(s.stream, ' ')
		s.row = 0
	}
	if final == 'J' {
		clear(s.rows)
	}
	if len(s.stream) > 2*most {
		s.stream = append(s.stream[:0], s.stream[len(s.stream)-most:]...)
	}
}

// largest is more rows or columns than a terminal has.
const largest = 1000

func position(param string) int {
	n, _ := strconv.Atoi(param) // none means 1
	return min(max(n, 1), largest)
}

func (s *shown) write(text string) {
	if s.row == 0 {
		return
	}
	if s.rows == nil {
		s.rows, s.changed = map[int][]rune{}, map[int]bool{}
	}
	cells := s.rows[s.row]
	for _, r := range text {
		for len(cells) < s.col {
			cells = append(cells, ' ')
		}
		cells[s.col-1] = r
		s.col = min(s.col+1, largest)
	}
	s.rows[s.row], s.changed[s.row] = cells, true
}

// take returns, on one line, what was printed since the last call, and then the rows that that changed.
func (s *shown) take() string {
	words := strings.Fields(string(s.stream))
	for _, row := range slices.Sorted(maps.Keys(s.changed)) {
		words = append(words, strings.Fields(string(s.rows[row]))...)
	}
	s.stream = s.stream[:0]
	clear(s.changed)
	return strings.Join(words, " ")
}
