package install

import (
	"errors"
	"strings"
)

const (
	blockStart = "<!-- baton:start -->"
	blockEnd   = "<!-- baton:end -->"

	blockText = blockStart + `
## baton

baton carries a task from one agent to the next. If it is not installed, ignore this section.

` + Instructions +
		"- To pick up where another agent stopped, call the `handoff` tool with `from`. " +
		"To hand this session to one, run `baton pass AGENT`.\n" +
		blockEnd

	// Instructions is what an agent is told of baton, by the block or by the plugin's skill.
	Instructions = "- If you continue earlier work and were given no brief, " +
		"call the `get_brief` tool (or run `baton brief`).\n" +
		"- Call `record` for what the next agent must know: " +
		"the user's rules word for word, decisions, dead ends, the next step.\n" +
		"- When a command proves a claim, `baton run --claim \"TEXT\" -- COMMAND` keeps the evidence.\n" +
		"- When an outside action must not happen twice (a mail, a deploy), run it as `baton once KEY -- COMMAND`.\n"
)

// A Block is baton's marked section of a Markdown instruction file.
type Block struct{}

// spans returns where each block starts and ends. A merge can leave several.
func (Block) spans(text string) (spans [][2]int, err error) {
	start, offset := -1, 0
	// Within a code block the markers are only spoken of, unless it is never closed.
	fences := strings.Count("\n"+text, "\n```") + strings.Count("\n"+text, "\n~~~")
	closed := fences%2 == 0
	fenced := false
	for line := range strings.Lines(text) {
		switch marker := strings.TrimRight(line, " \t\r\n"); {
		case closed && (strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~")):
			fenced = !fenced
		case fenced:
		case marker == blockStart && start < 0:
			start = offset
		case marker == blockEnd && start >= 0:
			spans = append(spans, [2]int{start, offset + len(marker)})
			start = -1
		case marker == blockStart, marker == blockEnd:
			return nil, errUnpaired
		}
		offset += len(line)
	}
	if start >= 0 {
		return nil, errUnpaired
	}
	return spans, nil
}

var errUnpaired = errors.New("its lines " + blockStart + " and " + blockEnd + " do not pair up")

func (b Block) in(text string) (bool, error) {
	spans, err := b.spans(text)
	return len(spans) > 0, err
}

func (b Block) add(text string, _ memo) (string, error) {
	spans, err := b.spans(text)
	if len(spans) == 0 {
		return appendParagraph(text, blockText), err
	}
	text = cutParagraphs(text, spans[1:])
	start, end := spans[0][0], spans[0][1]
	return text[:start] + strings.ReplaceAll(blockText, "\n", lineEnding(text[start:])) + text[end:], nil
}

func (b Block) remove(text string, _ memo) (string, error) {
	spans, err := b.spans(text)
	return cutParagraphs(text, spans), err
}
