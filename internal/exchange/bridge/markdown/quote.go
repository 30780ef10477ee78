package markdown

import (
	"strings"

	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

var (
	prose      = pattern.Lazy(`\A\pL(?:.*\S)?(?:\n\n?\pL(?:.*\S)?)*\z`)
	blockStart = pattern.Lazy("^(?:[-+*_=~#>|:•]|```|\\d+[.)])")
	escaped    = pattern.Lazy(`\\([[:punct:]•])`)
)

// Quote returns stored text as Markdown in which it cannot start a block, a link or a tag.
// [Unquote] gives the text back, without what [text.Plain] takes out. Agents read these files raw,
// so prose is escaped as little as possible. Any other text of several lines becomes a code
// block, which starts with a line break. indent goes before each line but the first.
func Quote(stored, indent string) string {
	stored = strings.TrimSpace(text.Plain(stored))
	needsFence := strings.Contains(stored, "\n") && !prose().MatchString(stored) ||
		strings.Contains(stored, outline.NoBreak)
	if needsFence {
		fence := "```"
		for strings.Contains(stored, fence) {
			fence += fence
		}
		if indent == "" {
			indent = "  " // tools that go by lines would take a heading in it for one
		}
		return indented("\n"+fence+"\n"+stored+"\n"+fence, indent)
	}
	stored = strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`).Replace(stored)
	if start := blockStart().FindString(stored); start != "" {
		digits := len(start) - len(strings.TrimLeft(start, "0123456789"))
		stored = stored[:digits] + `\` + stored[digits:]
	}
	return indented(stored, indent)
}

func indented(text, indent string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i > 0 && line != "" {
			lines[i] = indent + line
		}
	}
	return strings.Join(lines, "\n")
}

// Unquote returns the text that [Quote] was given. What was edited since is kept as it stands.
func Unquote(quoted string) string {
	lines := strings.Split(strings.TrimRight(strings.TrimLeft(quoted, "\n"), " \n"), "\n")
	first := strings.TrimLeft(lines[0], " ")
	if fence := outline.Opens(first); fence != "" && len(lines) > 1 && outline.Closes(lines[len(lines)-1], fence) {
		indent := lines[0][:len(lines[0])-len(first)]
		lines = lines[1 : len(lines)-1]
		for i, line := range lines {
			lines[i] = strings.TrimPrefix(line, indent)
		}
		return strings.Join(lines, "\n")
	}
	for i, line := range lines {
		lines[i] = escaped().ReplaceAllString(strings.TrimSpace(line), "$1")
	}
	return strings.Join(lines, "\n")
}
