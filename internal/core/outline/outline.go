// Package outline parses the Markdown that people and agents keep into sections and blocks.
//
// It goes by lines, and knows only headings, code, comments and the outermost list. A full
// parser would do its setup at every start of the program, and so in every hook.
package outline

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	shown "github.com/baton/baton/internal/core/text"
)

// A Document is a parsed file.
type Document struct {
	Front    string    // its YAML front matter
	Body     string    // all that follows that
	Sections []Section // the first has no heading, and may be empty
	Comments int       // how many HTML comments it has, which are in no block
}

// A Section is what is between one heading and the next.
type Section struct {
	Path   []string // the headings that it is under, outermost first, and its own
	Level  int
	Blocks []Block
}

// Heading returns the section's own heading, or "" if it has none.
func (s Section) Heading() string {
	if len(s.Path) == 0 {
		return ""
	}
	return s.Path[len(s.Path)-1]
}

// A Block is a paragraph, a piece of code, or an item of a list with all that is nested in it.
// Outside code, its text has no comments, no space at line ends and no two blank lines in a row.
type Block struct {
	Text       string
	Item, Code bool
}

// Body returns an item's text without its bullet or number.
func (b Block) Body() string {
	if !b.Item {
		return b.Text
	}
	return b.Text[len(bullet().FindString(b.Text)):]
}

// Leads reports whether b is a short line that introduces what follows.
func (b Block) Leads() bool {
	if b.Item || b.Code || len(b.Text) >= 200 || strings.Contains(b.Text, "\n") {
		return false
	}
	return strings.HasSuffix(strings.TrimRight(b.Text, "*_"), ":")
}

// IsItem reports whether a text starts as an item of a list does.
func IsItem(text string) bool { return bullet().MatchString(text) }

// Join returns blocks as one text.
func Join(blocks []Block) string {
	var all strings.Builder
	for i, b := range blocks {
		if i > 0 && !b.Item {
			all.WriteByte('\n')
		}
		all.WriteString(b.Text + "\n")
	}
	return strings.TrimRight(all.String(), "\n")
}

var (
	// frontMatter needs a key before its end, which tells it from text between two rules.
	frontMatter = pattern.Lazy(`\A\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*[\w"' -]+:(?s:.*?)\n)` +
		`(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	hashHeading = pattern.Lazy(`^(#{1,6})(?:[ \t]+(.*?))??(?:[ \t]+#+)?$`)
	banner      = pattern.Lazy(`^={3,} +(.*[^= ]) +={3,}$`) // how plain text has a heading
	rule        = pattern.Lazy(`^(?:(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,}|={3,})$`)
	bullet      = pattern.Lazy(`^(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$)`)
)

// NoBreak is the space of text that was copied from a page in a browser.
const NoBreak = "\u00a0"

// OwnComment starts the comment that an export writes, which is not counted.
const OwnComment = "<!-- Written by baton export."

// Parse takes any text with LF for its line ends.
func Parse(text string) Document {
	p := parser{Document: Document{Sections: []Section{{}}}}
	if strings.Contains(text, "\x1b") { // it was copied from a terminal
		text = shown.Plain(text)
	}
	if m := frontMatter().FindStringSubmatch(text); m != nil {
		p.Front = strings.ReplaceAll(m[1], NoBreak, " ")
		text = text[len(m[0]):]
	}
	p.Body = text
	// A comment that never ends is text. One ends if it starts before this many last bytes.
	fromLastEnd := len(text) - strings.LastIndex(text, "-->")
	for text != "" {
		start := strings.TrimLeft(text, " \t")
		if p.fence == "" && strings.HasPrefix(start, "<!--") && len(start) > fromLastEnd {
			p.comment(start)
			_, text, _ = strings.Cut(start, "-->")
			continue
		}
		var line string
		line, text, _ = strings.Cut(text, "\n")
		p.line(line)
	}
	p.flush()
	return p.Document
}

// Title returns the first heading, or "".
func (d Document) Title() string {
	if len(d.Sections) < 2 {
		return ""
	}
	return d.Sections[1].Heading()
}

// IsEmpty reports whether the section at an index has neither text nor sections under it.
func (d Document) IsEmpty(i int) bool {
	s := d.Sections[i]
	return i > 0 && len(s.Blocks) == 0 && (i+1 == len(d.Sections) || d.Sections[i+1].Level <= s.Level)
}

type parser struct {
	Document
	levels []int // of the headings in the last section's path
	block  Block // the open one, whose text is in lines
	lines  []string
	indent int  // of its first line
	gap    bool // a blank line came last

	fence       string // that opened the code block in hand, or ""
	fenceIndent int
}

// comment counts a comment, unless an export wrote it.
func (p *parser) comment(text string) {
	if !strings.HasPrefix(text, OwnComment) {
		p.Comments++
	}
}

func (p *parser) line(line string) {
	if p.fence == "" {
		line = strings.ReplaceAll(line, NoBreak, " ")
	}
	bare := strings.TrimLeft(line, " \t")
	margin := line[:len(line)-len(bare)]
	indent := len(margin) + 3*strings.Count(margin, "\t") // a tab is four columns
	if p.fence != "" {
		p.lines = append(p.lines, line)
		if indent < p.fenceIndent+4 && Closes(bare, p.fence) {
			p.fence = ""
		}
		return
	}
	bare = strings.TrimSpace(p.uncommented(bare))
	if bare == "" {
		p.gap = true
		return
	}
	open := len(p.lines) > 0
	switch {
	case open && p.block.Item && indent >= p.indent+2:
		p.add(margin + bare)
		p.fence = Opens(bare[len(bullet().FindString(bare)):])
		p.fenceIndent = indent
	case indent >= 4 && open && (!p.gap || p.indent >= 4):
		p.add(margin + bare)
	case indent >= 4:
		p.start(Block{Code: true}, margin+bare, indent)
	default:
		p.outermost(bare, indent)
	}
	p.gap = false
}

// outermost takes a line that is not nested in a block.
func (p *parser) outermost(line string, indent int) {
	if m := hashHeading().FindStringSubmatch(line); m != nil {
		p.heading(len(m[1]), m[2])
		return
	}
	if m := banner().FindStringSubmatch(line); m != nil {
		p.heading(2, m[1])
		return
	}
	runsOn := len(p.lines) > 0 && !p.gap && !p.block.Code
	// Under several lines, a row of dashes is far more often meant as a rule.
	if level := underlineLevel(line); level > 0 && runsOn && !p.block.Item && len(p.lines) == 1 {
		title := p.lines[0]
		p.lines = nil
		p.heading(level, title)
		return
	}
	p.text(line, indent, runsOn)
}

// underlineLevel returns the level of the heading that a line would underline, or 0.
func underlineLevel(line string) int {
	switch {
	case len(line) < 2:
		return 0
	case strings.Trim(line, "=") == "":
		return 1
	case strings.Trim(line, "-") == "":
		return 2
	}
	return 0
}

// text takes an outermost line that is no heading. runsOn says that it comes right after a line
// of a paragraph or an item.
func (p *parser) text(line string, indent int, runsOn bool) {
	mark := bullet().FindString(line)
	p.fence = Opens(line[len(mark):])
	p.fenceIndent = indent + len(mark)
	endsList := p.block.Item && (strings.HasPrefix(line, "**") || strings.HasSuffix(line, ":")) // it is a label
	switch {
	case rule().MatchString(line):
		p.flush()
	case mark != "":
		p.start(Block{Item: true}, line, indent)
	case p.fence != "":
		p.start(Block{Code: true}, strings.Repeat(" ", indent)+line, indent)
	case runsOn && !endsList:
		p.add(line)
	default:
		p.start(Block{}, line, indent)
	}
}

// uncommented returns a line without the comments in it that are neither code nor escaped.
func (p *parser) uncommented(line string) string {
	var kept strings.Builder
	inCode := false
	for {
		before, rest, _ := strings.Cut(line, "<!--")
		_, after, ends := strings.Cut(rest, "-->")
		if strings.Count(before, "`")%2 == 1 {
			inCode = !inCode
		}
		if !ends || inCode || strings.HasSuffix(before, `\`) {
			return kept.String() + line
		}
		p.Comments++
		kept.WriteString(before)
		line = after
	}
}

func (p *parser) start(b Block, line string, indent int) {
	p.flush()
	p.block = b
	p.lines = []string{line}
	p.indent = indent
}

func (p *parser) add(line string) {
	if p.gap {
		p.lines = append(p.lines, "")
	}
	p.lines = append(p.lines, line)
}

// flush ends the open block, if there is one.
func (p *parser) flush() {
	if len(p.lines) == 0 {
		return
	}
	p.block.Text = strings.Join(p.lines, "\n")
	last := &p.Sections[len(p.Sections)-1]
	last.Blocks = append(last.Blocks, p.block)
	p.lines = nil
}

func (p *parser) heading(level int, title string) {
	p.flush()
	depth, _ := slices.BinarySearch(p.levels, level)
	p.levels = append(p.levels[:depth], level)
	path := slices.Concat(p.Sections[len(p.Sections)-1].Path[:depth], []string{title})
	p.Sections = append(p.Sections, Section{Path: path, Level: level})
}

// Opens returns the fence that a line without its indent Opens, or "".
func Opens(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// Closes reports whether a line ends the code block that a fence opened.
func Closes(line, fence string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""
}
