package infer

import "strings"

// A block is a line of Markdown, or all of a fenced piece of code.
type block struct {
	kind     blockKind
	text     string // without its marks, but for the number of an item
	source   string // as it was written
	level    int    // of a heading, from 1
	indented bool
	numbered bool
	header   bool // the first row of a table
}

type blockKind int

const (
	paragraphBlock blockKind = iota
	headingBlock
	itemBlock
	rowBlock
	codeBlock
)

// boldLevel is the level of a line in bold that stands for a heading.
const boldLevel = 7

// blocks splits Markdown as agents write it, with no line breaks within a paragraph.
func blocks(markdown string) []block {
	var all []block
	var code *strings.Builder // while within a fence
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		switch {
		case isFence(trimmed) && code == nil:
			code = &strings.Builder{}
		case isFence(trimmed):
			all = append(all, block{kind: codeBlock, text: code.String(), source: code.String()})
			code = nil
		case code != nil:
			code.WriteString(line)
		case strings.Trim(trimmed, "-=*_|: ") != "":
			b := blockOf(withoutLinks(trimmed))
			b.source, b.indented = strings.TrimRight(line, " \n"), indented(line)
			b.header = b.kind == rowBlock && (len(all) == 0 || all[len(all)-1].kind != rowBlock)
			all = append(all, b)
		}
	}
	if code != nil {
		all = append(all, block{kind: codeBlock, text: code.String(), source: code.String()})
	}
	return all
}

func isFence(line string) bool {
	return strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")
}

func blockOf(line string) block {
	mark, rest, _ := strings.Cut(line, " ")
	bare := strings.TrimSuffix(line, ":")
	allBold := strings.HasPrefix(bare, "**") && strings.HasSuffix(bare, "**") && strings.Count(bare, "**") == 2
	switch {
	case rest != "" && strings.Trim(mark, "#") == "":
		return block{kind: headingBlock, text: rest, level: len(mark)}
	case allBold && len(bare) < 60:
		return block{kind: headingBlock, text: strings.Trim(bare, "*"), level: boldLevel}
	case mark == "-" || mark == "*":
		return block{kind: itemBlock, text: rest}
	case isListItem(line):
		return block{kind: itemBlock, text: line, numbered: true}
	case strings.HasPrefix(line, "|"):
		return block{kind: rowBlock, text: strings.Trim(line, "| ")}
	}
	return block{kind: paragraphBlock, text: strings.TrimPrefix(line, "> ")}
}

func indented(line string) bool {
	return strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t")
}

func isListItem(line string) bool {
	mark, _, ok := strings.Cut(line, " ")
	if !ok {
		return false
	}
	numbered := len(mark) > 1 && len(mark) < 5 && strings.TrimLeft(mark, "0123456789") == "."
	return mark == "-" || mark == "*" || numbered
}
