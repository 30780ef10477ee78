package web

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/words"
)

// This file cuts stored text into pieces that the templates give a look. None of it becomes markup.

// A piece is some text with one look.
type piece struct{ Look, Text string }

// A block is a paragraph or a heading, with its pieces, or else code or a table, with its text.
type block struct {
	Look   string
	Text   string
	Pieces []piece
}

// blocks reads the little of Markdown that makes an agent's answer hard to read without.
// A link stays as it was written, so that its address is seen.
func blocks(markdown string) (list []block) {
	fence, isOpen := "", false // isOpen says that the last block takes more lines
	for line := range strings.Lines(text.Plain(markdown)) {
		bare, look := strings.TrimSpace(line), "text"
		switch {
		case fence != "" && strings.HasPrefix(bare, fence):
			fence, isOpen = "", false
			continue
		case fence != "":
			look = "code"
		case strings.HasPrefix(bare, "```"):
			fence, isOpen = bare[:len(bare)-len(strings.TrimLeft(bare, "`"))], false
			continue
		case strings.Trim(bare, "-") == "":
			isOpen = false
			continue
		case strings.HasPrefix(bare, "|"):
			look = "table"
		case strings.HasPrefix(strings.TrimLeft(bare, "#"), " "):
			look, line = "heading", strings.TrimLeft(bare, "# ")
		}
		if !isOpen || list[len(list)-1].Look != look {
			list = append(list, block{Look: look})
		}
		list[len(list)-1].Text += line
		isOpen = look != "heading"
	}
	for i, b := range list {
		list[i].Text = strings.TrimRight(b.Text, "\n")
		if b.Look == "text" || b.Look == "heading" {
			list[i].Pieces = pieces(list[i].Text)
		}
	}
	return list
}

var emphasis = pattern.Lazy("`[^`\n]+`|\\*\\*[^*\n]+\\*\\*")

// pieces cuts a paragraph at its `code` and its **strong** words.
func pieces(paragraph string) (list []piece) {
	paragraph = text.Plain(paragraph)
	at := 0
	for _, span := range emphasis().FindAllStringIndex(paragraph, -1) {
		marked := piece{"code", paragraph[span[0]+1 : span[1]-1]}
		if paragraph[span[0]] == '*' {
			marked = piece{"strong", strings.ReplaceAll(paragraph[span[0]+2:span[1]-2], "`", "")}
		}
		list = append(list, piece{Text: paragraph[at:span[0]]}, marked)
		at = span[1]
	}
	return append(list, piece{Text: paragraph[at:]})
}

// matches cuts a passage at the words that a question asks for.
func matches(question, passage string) (list []piece) {
	passage = text.Line(passage)
	at := 0
	for _, span := range words.Spans(question, passage) {
		list = append(list, piece{Text: passage[at:span[0]]}, piece{"mark", passage[span[0]:span[1]]})
		at = span[1]
	}
	return append(list, piece{Text: passage[at:]})
}
