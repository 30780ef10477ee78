package tty

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Private modes, by their numbers.
const (
	wrapping        = "7"
	visibleCursor   = "25"
	alternateScreen = "1049"
	bracketedPaste  = "2004"
)

// modes is what a program has changed in a terminal. One that is ended by a signal may leave it all as it is.
type modes struct {
	changed map[string]bool // the private modes that are not as in a new terminal
	// keyboards counts the entries on the stack of the kitty keyboard protocol. The main screen has one
	// stack, and the alternate screen another.
	keyboards [2]int
	otherKeys bool // xterm's modifyOtherKeys
}

func onByDefault(mode string) bool { return mode == wrapping || mode == visibleCursor }

// follow takes the next token of the program's output.
func (m *modes) follow(token string) {
	params, final := controlSequence(token)
	if params == "" {
		return
	}
	stack := &m.keyboards[0]
	if m.changed[alternateScreen] {
		stack = &m.keyboards[1]
	}
	numbers := params[1:]
	switch string([]byte{params[0], final}) {
	case "?h", "?l":
		for mode := range strings.SplitSeq(numbers, ";") {
			m.set(mode, final == 'h')
		}
	case ">u":
		*stack++
	case "<u":
		n, _ := strconv.Atoi(numbers) // none means 1
		*stack = max(0, *stack-max(n, 1))
	case ">m":
		m.otherKeys = numbers == "4;1" || numbers == "4;2"
	}
}

func (m *modes) set(mode string, on bool) {
	if on == onByDefault(mode) {
		delete(m.changed, mode)
		return
	}
	if m.changed == nil {
		m.changed = map[string]bool{}
	}
	m.changed[mode] = true
}

// undo returns what takes all the changes back.
func (m *modes) undo() string {
	var b strings.Builder
	if m.changed[alternateScreen] {
		b.WriteString(popKeyboards(m.keyboards[1]) + "\x1b[?" + alternateScreen + "l")
	}
	b.WriteString(popKeyboards(m.keyboards[0]))
	for _, mode := range slices.Sorted(maps.Keys(m.changed)) {
		switch {
		case onByDefault(mode):
			b.WriteString("\x1b[?" + mode + "h")
		case mode != alternateScreen:
			b.WriteString("\x1b[?" + mode + "l")
		}
	}
	if m.otherKeys {
		b.WriteString("\x1b[>4m")
	}
	return b.String()
}

func popKeyboards(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[<%du", n)
}
