package tty

import (
	"fmt"
	"strings"
)

const (
	saveCursor    = "\x1b7"
	restoreCursor = "\x1b8"
	scrollAll     = "\x1b[r"
	plainText     = "\x1b[m"
)

// A screen shares the user's terminal between a program and an offer. While there is an offer it has the last
// row, and the program has a terminal that is one row shorter. So nothing of the program's is ever covered.
//
// Its methods return what is to be written to the terminal.
type screen struct {
	rows, cols int
	offer      string
	modes      modes
	shown      shown
}

func (s *screen) hasOffer() bool { return s.offer != "" && s.rows > 2 }

// programRows returns the height of the program's terminal.
func (s *screen) programRows() int {
	if s.hasOffer() {
		return s.rows - 1
	}
	return s.rows
}

// print takes the program's output.
func (s *screen) print(list []string) string {
	var b strings.Builder
	erased := false
	for _, token := range list {
		s.modes.follow(token)
		s.shown.follow(token)
		params, final := controlSequence(token)
		if s.hasOffer() && final == 'r' && strings.Trim(params, "0;") == "" {
			token = s.scrollAboveOffer()
		}
		erased = erased || final == 'J' || params == "?"+alternateScreen
		b.WriteString(token)
	}
	if erased && s.hasOffer() {
		b.WriteString(s.draw())
	}
	return b.String()
}

func (s *screen) scrollAboveOffer() string { return fmt.Sprintf("\x1b[1;%dr", s.rows-1) }

// setOffer shows an offer, or with "" takes it away.
func (s *screen) setOffer(offer string) string {
	had := s.hasOffer()
	s.offer = offer
	switch {
	case had && s.hasOffer():
		return s.draw()
	case had:
		return fmt.Sprintf("%s%s\x1b[%d;1H%s\x1b[2K%s", saveCursor, scrollAll, s.rows, plainText, restoreCursor)
	}
	return s.takeRow()
}

// resize takes the terminal's new size. A terminal forgets which rows scroll when that changes.
func (s *screen) resize(rows, cols int) string {
	if rows == s.rows && cols == s.cols {
		return ""
	}
	s.rows, s.cols = rows, cols
	return s.takeRow()
}

// takeRow keeps the last row from scrolling, and draws the offer there, if there is one.
func (s *screen) takeRow() string {
	if !s.hasOffer() {
		return ""
	}
	room := "\n\x1b[A" // scrolls only if the cursor is in the last row
	if s.modes.changed[alternateScreen] {
		room = "" // the program draws it anew for its new size
	}
	return room + saveCursor + s.scrollAboveOffer() + restoreCursor + s.draw()
}

func (s *screen) draw() string {
	width := max(s.cols-1, 1) // the last cell would make some terminals scroll
	const format = "%s\x1b[%d;1H\x1b[0;7m%-*.*s%s\x1b[K%s"
	line := fmt.Sprintf(format, saveCursor, s.rows, width, width, s.offer, plainText, restoreCursor)
	if s.modes.changed[wrapping] {
		return line
	}
	return "\x1b[?7l" + line + "\x1b[?7h" // some characters take two cells
}
