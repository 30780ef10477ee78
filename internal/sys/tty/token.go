package tty

import (
	"strings"
	"unicode/utf8"
)

const esc = '\x1b'

// tokens splits what goes to or from a terminal into escape sequences, control characters and runs of text.
// rest is a sequence or a character at the end whose other bytes have yet to come.
func tokens(data string) (list []string, rest string) {
	for data != "" {
		n := tokenLen(data)
		if n == 0 {
			break
		}
		list = append(list, data[:n])
		data = data[n:]
	}
	return list, data
}

// tokenLen returns the length of the first token, or 0 if that is unfinished.
func tokenLen(data string) int {
	if data[0] == esc {
		return escapeLen(data)
	}
	if isControl(rune(data[0])) {
		return 1
	}
	for i, r := range data {
		if isControl(r) || !utf8.FullRuneInString(data[i:]) {
			return i
		}
	}
	return len(data)
}

func isControl(r rune) bool { return r < ' ' || r == '\x7f' }

func escapeLen(data string) int {
	if len(data) < 2 {
		return 0
	}
	switch data[1] {
	case esc:
		return 1
	case '[', 'O':
		return lenThrough(data, 2, '@')
	case ']', 'P', '_', '^', 'X':
		return controlStringLen(data)
	}
	return lenThrough(data, 1, '0')
}

// lenThrough returns the length up to and with the first byte after start that is at least final, or is a control.
func lenThrough(data string, start int, final byte) int {
	for i := start; i < len(data); i++ {
		if data[i] >= final || data[i] < ' ' {
			return i + 1
		}
	}
	return 0
}

func controlStringLen(data string) int {
	end := strings.IndexAny(data[2:], "\a\x1b") + 2
	switch {
	case end < 2, data[end:] == "\x1b":
		return 0
	case data[end] == '\a':
		return end + 1
	case data[end+1] == '\\':
		return end + 2
	}
	return end // another sequence cuts it short
}

// controlSequence returns the parameters and the final byte of a token such as "\x1b[?25h". For any other
// kind of token, final is 0.
func controlSequence(token string) (params string, final byte) {
	body, ok := strings.CutPrefix(token, "\x1b[")
	if !ok || body == "" {
		return "", 0
	}
	return body[:len(body)-1], body[len(body)-1]
}
