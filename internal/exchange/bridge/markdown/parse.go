// Package markdown splits the Markdown that people and agents keep into parts that make sense
// alone, and writes entries as Markdown that reads back as the same entries.
//
// It goes by lines, and knows only headings, code, comments and the outermost list. A full
// parser would do its setup at every start of the program, and so in every hook.
package markdown

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	shown "github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
)

// A Document is a parsed file.
type Document struct {
	Front    string    // its YAML front matter
	Sections []Section // the first has no heading, and may be empty
	comments int
}

// A Section is what is between one heading and the next.
type Section struct {
	Path   []string // the headings that it is under, outermost first, and its own
	Level  int
	Blocks []Block
}

// Heading returns its own, or "".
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

// Pattern returns an expression that is compiled at its first use.
func Pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	front  = Pattern(`\A\s*---[ \t]*\n((?:[ \t]*(?:#.*)?\n)*[\w"' -]+:(?s:.*?)\n)(?:---|\.\.\.)[ \t]*(?:\n|\z)`)
	atx    = Pattern(`^(#{1,6})(?:[ \t]+(.*?))??(?:[ \t]+#+)?$`)
	banner = Pattern(`^={3,} +(.*[^= ]) +={3,}$`) // how plain text has a heading
	rule   = Pattern(`^(?:(?:-[ \t]*){3,}|(?:\*[ \t]*){3,}|(?:_[ \t]*){3,}|={3,})$`)
	bullet = Pattern(`^(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+|$)`)
)

// noBreak is the space of text that was copied from a page in a browser.
const noBreak = "\u00a0"

// Parse takes any text with LF for its line ends.
func Parse(text string) Document {
	p := parser{Document: Document{Sections: []Section{{}}}}
	if strings.Contains(text, "\x1b") { // it was copied from a terminal
		text = shown.Plain(text)
	}
	if m := front().FindStringSubmatch(text); m != nil {
		p.Front, text = strings.ReplaceAll(m[1], noBreak, " "), text[len(m[0]):]
	}
	lastEnd := strings.LastIndex(text, "-->") - len(text) // a comment that never ends is text
	for text != "" {
		if start := strings.TrimLeft(text, " \t"); p.fence == "" && strings.HasPrefix(start, "<!--") && -len(start) < lastEnd {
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

// LeaveComments counts the comments, which are in no block.
func (d Document) LeaveComments(state *bridge.State) { state.Leave(d.comments, "HTML comments") }

type parser struct {
	Document
	levels []int // of the headings in the last section's path
	block  Block // the open one, whose text is in lines
	lines  []string
	indent int  // of its first line
	gap    bool // a blank line came last

	fence       string
	fenceIndent int
}

func (p *parser) comment(text string) {
	if !strings.HasPrefix(text, ownComment) {
		p.comments++
	}
}

func (p *parser) line(line string) {
	if p.fence == "" {
		line = strings.ReplaceAll(line, noBreak, " ")
	}
	bare := strings.TrimLeft(line, " \t")
	indent := len(line) - len(bare) + 3*strings.Count(line[:len(line)-len(bare)], "\t")
	if p.fence != "" {
		if p.lines = append(p.lines, line); indent < p.fenceIndent+4 && closes(bare, p.fence) {
			p.fence = ""
		}
		return
	}
	margin := line[:len(line)-len(bare)]
	if bare = strings.TrimSpace(p.uncommented(bare)); bare == "" {
		p.gap = true
		return
	}
	open := len(p.lines) > 0
	switch {
	case open && p.block.Item && indent >= p.indent+2:
		p.add(margin + bare)
		p.fence, p.fenceIndent = opens(bare[len(bullet().FindString(bare)):]), indent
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
	runsOn := len(p.lines) > 0 && !p.gap && !p.block.Code
	// Under several lines, a row of dashes is far more often meant as a rule.
	underlines := runsOn && !p.block.Item && len(p.lines) == 1 && len(line) > 1
	if m := atx().FindStringSubmatch(line); m != nil {
		p.heading(len(m[1]), m[2])
	} else if m := banner().FindStringSubmatch(line); m != nil {
		p.heading(2, m[1])
	} else if level := strings.IndexByte("=-", line[0]) + 1; underlines && level > 0 && strings.Trim(line, line[:1]) == "" {
		title := p.lines[0]
		p.lines = nil
		p.heading(level, title)
	} else {
		p.text(line, indent, runsOn)
	}
}

func (p *parser) text(line string, indent int, runsOn bool) {
	mark := bullet().FindString(line)
	p.fence, p.fenceIndent = opens(line[len(mark):]), indent+len(mark)
	switch {
	case rule().MatchString(line):
		p.flush()
	case mark != "":
		p.start(Block{Item: true}, line, indent)
	case p.fence != "":
		p.start(Block{Code: true}, strings.Repeat(" ", indent)+line, indent)
	case runsOn && (!p.block.Item || !strings.HasPrefix(line, "**") && !strings.HasSuffix(line, ":")): // a label ends a list
		p.add(line)
	default:
		p.start(Block{}, line, indent)
	}
}

// uncommented returns a line without the comments in it that are neither code nor escaped.
func (p *parser) uncommented(line string) string {
	var kept strings.Builder
	for inCode := false; ; {
		before, rest, _ := strings.Cut(line, "<!--")
		_, after, ends := strings.Cut(rest, "-->")
		if inCode = inCode != (strings.Count(before, "`")%2 == 1); !ends || inCode || strings.HasSuffix(before, `\`) {
			return kept.String() + line
		}
		p.comments++
		kept.WriteString(before)
		line = after
	}
}

func (p *parser) start(b Block, line string, indent int) {
	p.flush()
	p.block, p.lines, p.indent = b, []string{line}, indent
}

func (p *parser) add(line string) {
	if p.gap {
		p.lines = append(p.lines, "")
	}
	p.lines = append(p.lines, line)
}

func (p *parser) flush() {
	if s := &p.Sections[len(p.Sections)-1]; len(p.lines) > 0 {
		p.block.Text = strings.Join(p.lines, "\n")
		s.Blocks, p.lines = append(s.Blocks, p.block), nil
	}
}

func (p *parser) heading(level int, title string) {
	p.flush()
	depth, _ := slices.BinarySearch(p.levels, level)
	p.levels = append(p.levels[:depth], level)
	path := slices.Concat(p.Sections[len(p.Sections)-1].Path[:depth], []string{title})
	p.Sections = append(p.Sections, Section{Path: path, Level: level})
}

// opens returns the fence that a line without its indent opens, or "".
func opens(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

func closes(line, fence string) bool {
	line = strings.TrimSpace(line)
	return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]) == ""
}
