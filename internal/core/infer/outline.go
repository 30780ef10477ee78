package infer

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
	all := blocks(markdown)
	numberedHeadings := slices.ContainsFunc(all, func(b block) bool {
		return b.kind == headingBlock && isNumbered(b.text)
	})
	var outline Outline
	outer, inner := 0, 0 // lines since the last step, and indented ones since the last of those
	for i, b := range all {
		line := Line{Text: strings.ReplaceAll(b.source, "**", "")}
		switch {
		case b.kind == codeBlock:
			outline = append(outline, codeLines(b.source)...)
			continue
		case i == 0 && b.kind == headingBlock:
		case b.kind == headingBlock && b.level < boldLevel, b.numbered && !b.indented && !numberedHeadings:
			line.Depth, outer, inner = StepDepth, 0, 0
		case line.IsLabel() && i+1 < len(all) && all[i+1].kind == codeBlock:
			line.Depth = CodeDepth
		case b.indented && outer > 0:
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
	if len(l.Text) <= longestSentence {
		return Outline{l}
	}
	var parts Outline
	for i, sentence := range sentences(l.Text) {
		parts = append(parts, Line{Text: sentence, Depth: max(l.Depth, min(l.Depth+2*i, ProseDepth))})
	}
	return parts
}

// IsLabel reports whether l says nothing without the line after it, as "Files:" does.
func (l Line) IsLabel() bool {
	label := strings.TrimSpace(l.Text)
	return l.Depth != StepDepth && endsInColon(label) && len(label) < 80 && !isListItem(label)
}

func (l Line) isStep() bool {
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
