package prose

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
)

// A Block is a line of Markdown, or all of a fenced piece of code.
type Block struct {
	Kind     BlockKind
	Text     string // without its marks, but for the number of an item
	source   string // as it was written
	level    int    // of a heading, from 1
	Indented bool
	numbered bool
	Header   bool // the first row of a table
}

// A BlockKind says what a block is.
type BlockKind int

// The kinds of block.
const (
	ParagraphBlock BlockKind = iota
	HeadingBlock
	ItemBlock
	RowBlock
	CodeBlock
)

// boldLevel is the level of a line in bold that stands for a heading.
const boldLevel = 7

// Blocks splits Markdown as agents write it, with no line breaks within a paragraph.
func Blocks(markdown string) []Block {
	var all []Block
	var code *strings.Builder // while within a fence
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		switch {
		case isFence(trimmed) && code == nil:
			code = &strings.Builder{}
		case isFence(trimmed):
			all = append(all, Block{Kind: CodeBlock, Text: code.String(), source: code.String()})
			code = nil
		case code != nil:
			code.WriteString(line)
		case strings.Trim(trimmed, "-=*_|: ") != "":
			b := blockOf(withoutLinks(trimmed))
			b.source, b.Indented = strings.TrimRight(line, " \n"), indented(line)
			b.Header = b.Kind == RowBlock && (len(all) == 0 || all[len(all)-1].Kind != RowBlock)
			all = append(all, b)
		}
	}
	if code != nil {
		all = append(all, Block{Kind: CodeBlock, Text: code.String(), source: code.String()})
	}
	return all
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")
}

func blockOf(line string) Block {
	mark, rest, _ := strings.Cut(line, " ")
	bare := strings.TrimSuffix(line, ":")
	allBold := strings.HasPrefix(bare, "**") && strings.HasSuffix(bare, "**") && strings.Count(bare, "**") == 2
	switch {
	case rest != "" && strings.Trim(mark, "#") == "":
		return Block{Kind: HeadingBlock, Text: rest, level: len(mark)}
	case allBold && len(bare) < 60:
		return Block{Kind: HeadingBlock, Text: strings.Trim(bare, "*"), level: boldLevel}
	case mark == "-" || mark == "*":
		return Block{Kind: ItemBlock, Text: rest}
	case isListItem(line):
		return Block{Kind: ItemBlock, Text: line, numbered: true}
	case strings.HasPrefix(line, "|"):
		return Block{Kind: RowBlock, Text: strings.Trim(line, "| ")}
	}
	return Block{Kind: ParagraphBlock, Text: strings.TrimPrefix(line, "> ")}
}

func indented(line string) bool {
	return strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t")
}

// isListItem reports whether a line starts with a bullet or a number.
func isListItem(line string) bool {
	mark, _, ok := strings.Cut(line, " ")
	if !ok {
		return false
	}
	numbered := len(mark) > 1 && len(mark) < 5 && strings.TrimLeft(mark, "0123456789") == "."
	return mark == "-" || mark == "*" || numbered
}

var link = pattern.Lazy(`\[([^\]\n]+)\]\([^)\n]*\)`)

// withoutLinks leaves the text of each Markdown link.
func withoutLinks(line string) string {
	if !strings.Contains(line, "](") {
		return line
	}
	return link().ReplaceAllString(line, "$1")
}
