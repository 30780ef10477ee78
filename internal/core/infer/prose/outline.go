package prose

import (
	"slices"
	"strings"
)

// An Outline is a plan or a summary, in lines that can be shown to any depth.
type Outline []Line

// A Line is a line of an outline.
type Line struct {
	Text string
	// Depth is 0 for the title, 1 for a heading or a numbered step, and more for the lines
	// below one: the later in its list or the more indented, the deeper. Code is the deepest.
	Depth int
	// Edited marks a step of a plan whose files have all been edited since.
	Edited bool
}

// The depths that have a meaning of their own.
const (
	StepDepth  = 1
	ProseDepth = 9 // all but code
	CodeDepth  = 10
)

// OutlineOf returns the outline of a document in Markdown.
func OutlineOf(markdown string) Outline {
	all := Blocks(markdown)
	numberedHeadings := slices.ContainsFunc(all, func(b Block) bool {
		return b.Kind == HeadingBlock && isNumbered(b.Text)
	})
	var outline Outline
	outer, inner := 0, 0 // lines since the last step, and indented ones since the last of those
	for i, b := range all {
		line := Line{Text: strings.ReplaceAll(b.source, "**", "")}
		switch {
		case b.Kind == CodeBlock:
			outline = append(outline, codeLines(b.source)...)
			continue
		case i == 0 && b.Kind == HeadingBlock: // the title
		case b.Kind == HeadingBlock && b.level < boldLevel, b.numbered && !b.Indented && !numberedHeadings:
			line.Depth = StepDepth
			outer, inner = 0, 0
		case line.IsLabel() && i+1 < len(all) && all[i+1].Kind == CodeBlock:
			line.Depth = CodeDepth
		case b.Indented && outer > 0:
			line.Depth = min(StepDepth+outer+1+inner, ProseDepth)
			inner++
		default:
			line.Depth = min(StepDepth+1+outer, ProseDepth)
			inner = 0
			if !line.IsLabel() {
				outer++
			}
		}
		outline = append(outline, line.inParts()...)
	}
	return outline
}

// inParts returns a long paragraph as a line for each sentence, each deeper than the last.
func (l Line) inParts() Outline {
	if len(l.Text) <= LongestSentence {
		return Outline{l}
	}
	var parts Outline
	for i, sentence := range Sentences(l.Text) {
		parts = append(parts, Line{Text: sentence, Depth: max(l.Depth, min(l.Depth+2*i, ProseDepth))})
	}
	return parts
}

// IsLabel reports whether l says nothing without the line after it, as "Files:" does.
func (l Line) IsLabel() bool {
	label := strings.TrimSpace(l.Text)
	return l.Depth != StepDepth && EndsInColon(label) && len(label) < 80 && !isListItem(label)
}

// IsStep reports whether l is a numbered step of a plan.
func (l Line) IsStep() bool {
	return l.Depth == StepDepth && isNumbered(strings.TrimLeft(l.Text, "# "))
}

// isNumbered reports whether a heading starts as "2." or "Step 2" does.
func isNumbered(heading string) bool {
	return strings.ContainsAny(heading[:min(len(heading), len("Schritt 1"))], "0123456789")
}

func codeLines(code string) Outline {
	var lines Outline
	for line := range strings.Lines(code) {
		lines = append(lines, Line{Text: "  " + strings.TrimRight(line, "\n"), Depth: CodeDepth}.inParts()...)
	}
	return lines
}

// Title returns the outline's first line without its marks.
func (o Outline) Title() string {
	if len(o) == 0 {
		return ""
	}
	return strings.TrimSpace(strings.TrimLeft(o[0].Text, "#"))
}
