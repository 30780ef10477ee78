package aider

import (
	"bytes"
	"strings"
)

// How the lines of the file start. A record starts in the same way, once, and a
// reply's starts with a newline.
const (
	chatMark  = "# aider chat started at "
	userMark  = "#### "
	toolMark  = "> "
	replyMark = "\n"
)

// Recognizes reports whether line opens a chat.
func (format) Recognizes(line []byte) bool {
	_, ok := started(string(line))
	return ok
}

// Split returns the records of each chat: its start with the program's banner, and
// then each whole message of the user's or the model's, and each of the program's.
//
// The model writes headings and quotations too. What tells the user's and the
// program's lines from those is that they end in Markdown's hard break, unless
// an editor has since trimmed them all.
func (format) Split(text []byte) [][][]byte {
	all := strings.ReplaceAll(strings.TrimPrefix(string(text), "\uFEFF"), "\r\n", "\n")
	lines := strings.Split(all, "\n")
	trimmed := !strings.Contains(all, "  \n")
	var chats [][][]byte
	for len(lines) > 0 {
		mark, n := blockAt(lines, trimmed)
		body := join(lines[:n], mark)
		record := []byte(mark + body)
		lines = lines[n:]
		switch last := len(chats) - 1; {
		case mark == chatMark:
			chats = append(chats, [][]byte{record})
		case last < 0, body == "", body == "/exit", body == "/quit":
		case len(chats[last]) == 1 && mark != userMark: // the banner
			chats[last][0] = bytes.Join([][]byte{chats[last][0], record}, []byte("\n"))
		default:
			chats[last] = append(chats[last], record)
		}
	}
	return chats
}

// blockAt returns the mark and the length of the block that lines start with.
func blockAt(lines []string, trimmed bool) (mark string, n int) {
	mark, n = markAt(lines, trimmed)
	for ; (mark == userMark || mark == replyMark) && n < len(lines); n++ {
		if next, _ := markAt(lines[n:], trimmed); next != mark {
			break
		}
	}
	return mark, n
}

// markAt says whose the first of lines is, and how many lines it takes.
func markAt(lines []string, trimmed bool) (mark string, n int) {
	ends := func(line string) bool { return trimmed || strings.HasSuffix(line, "  ") }
	first := lines[0] + " "
	if _, ok := started(lines[0]); ok {
		return chatMark, 1
	}
	if strings.HasPrefix(first, userMark) && (ends(lines[0]) || len(lines) == 1) {
		return userMark, 1
	}
	if !strings.HasPrefix(first, toolMark) {
		return replyMark, 1
	}
	// Of a message of the program's, only the first line has the mark and only the last the break.
	for i, line := range lines {
		if line == "" || i > 0 && line[0] == '>' {
			break
		}
		if ends(line) {
			return toolMark, i + 1
		}
	}
	return replyMark, 1
}

func join(lines []string, mark string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(strings.TrimRight(strings.TrimPrefix(line+" ", mark), " ") + "\n")
	}
	return strings.TrimSpace(b.String())
}
