package bundle

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pattern"
)

// MaxSize is the size limit of a text that holds a bundle, in bytes.
const MaxSize = 16 << 20

// maxMarks bounds the memory of YAML's parser, which takes some 200 bytes for a value of one.
const maxMarks = 200_000

var errTooMany = ledger.Invalidf("it has more than 200,000 lines, items and fields, the limit for a bundle; " +
	"split it, or use an envelope")

// marks counts the places at which YAML could start a value, even those within a quoted text.
func marks(text string) (n int) {
	for _, mark := range []string{"\n", "\u0085", "\u2028", "\u2029", ",", "[", "{", ":", "?", "- ", "-\t", "-\u00a0"} {
		n += strings.Count(text, mark)
	}
	return n
}

// ErrNone says that a text holds nothing like a bundle.
var ErrNone = errors.New("it holds no bundle")

// opening returns a pattern for a field's name at the start of a line or of an object.
func opening(field string) *regexp.Regexp {
	return regexp.MustCompile(`(?im)^[ \t]*["']?` + field + `["']?[ \t]*:|\{\s*["']?` + field + `["']?\s*:`)
}

var (
	fence = pattern.Lazy("^([ \t>]*)(```+|~~~+)")
	// A page in a browser has no-break spaces where YAML needs plain ones.
	margin = pattern.Lazy(`(?m)^[ \x{a0}-]+|[:,]\x{a0}`)
	key    = pattern.Lazy(`^["']?([A-Za-z][\w -]*)["']?:(\s|$)`)
)

// Parse reads the bundle in a text, which may be a chat reply with fenced blocks
// in it. Of several bundles it takes the last, since a reply corrects itself
// downward. The warnings say what it left out, or kept only as a note.
func Parse(text string) (b Bundle, warnings []string, err error) {
	switch {
	case len(text) > MaxSize:
		return b, nil, ledger.Invalidf("it is over 16 MiB, the limit for a bundle")
	case !utf8.ValidString(text):
		return b, nil, ledger.Invalidf("it is not UTF-8 text; save it as UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if marks(text) > maxMarks {
		return b, nil, errTooMany
	}
	text = margin().ReplaceAllStringFunc(text, func(s string) string { return strings.ReplaceAll(s, "\u00a0", " ") })
	if root, ok := onlyHandoff(text); ok {
		return read(root) // any fence is within one of its texts
	}
	start := opening("handoff")
	if !start.MatchString(text) {
		start = opening("task")
	}
	parts, several := find(text, start)
	if len(parts) == 0 {
		return b, nil, ErrNone
	}
	root, err := tree(parts[0])
	if err != nil {
		return b, nil, ledger.Invalidf("its bundle is not valid YAML or JSON (%s); "+
			"indent with spaces, and put each value in double quotes", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	for _, part := range parts[1:] {
		root.Content = append(root.Content, continuation(part)...)
	}
	b, warnings, err = read(root)
	if several {
		warnings = append(warnings, "it holds several bundles, and only the last was read")
	}
	return b, warnings, err
}

// onlyHandoff parses a text that is, as a whole, an object with the one field "handoff".
func onlyHandoff(text string) (root *yaml.Node, ok bool) {
	root, err := tree(text)
	if err != nil {
		return nil, false
	}
	return root, len(root.Content) == 2 && name(root.Content[0].Value) == "handoff"
}

// continuation returns the keys and values of a block that holds more fields of the
// bundle before it. For any other block it returns none.
func continuation(block string) []*yaml.Node {
	root, err := tree(block)
	if err != nil || len(root.Content) == 0 {
		return nil
	}
	if first := root.Content[0].Value; !isField(first) || name(first) == "task" {
		return nil
	}
	return root.Content
}

// find returns the last bundle of a text, and then the blocks that may continue it.
func find(text string, start *regexp.Regexp) (parts []string, several bool) {
	for _, block := range fenced(text) {
		if start.MatchString(block) {
			several = parts != nil
			parts = []string{block}
		} else if parts != nil {
			parts = append(parts, block)
		}
	}
	if at := start.FindStringIndex(text); parts == nil && at != nil {
		parts = []string{withoutProse(text, at[0])}
	}
	return parts, several
}

func isField(name string) bool { return field(reflect.ValueOf(Bundle{}), name).IsValid() }

// fenced returns the code blocks of Markdown, each after as many empty lines as
// keep its line numbers true. A block that is not closed ends with the text.
func fenced(text string) []string {
	const maxBlocks, maxPadding = 50, 10_000 // they bound the memory that a text can take
	var (
		blocks       []string
		block        strings.Builder
		indent, mark string // of the open fence; mark is "" outside a block
	)
	for n, line := range strings.Split(text, "\n") {
		m := fence().FindStringSubmatch(line)
		switch {
		case mark == "" && m != nil:
			indent, mark = m[1], m[2]
			block.WriteString(strings.Repeat("\n", min(n+1, maxPadding)))
		case mark == "":
		case m != nil && closesFence(line, m, indent, mark):
			blocks = append(blocks[max(0, len(blocks)-maxBlocks):], block.String())
			mark = ""
			block.Reset()
		case line == strings.TrimRight(indent, " "):
			block.WriteString("\n")
		default:
			block.WriteString(strings.TrimPrefix(line, indent) + "\n")
		}
	}
	return append(blocks, block.String())
}

// closesFence reports whether line, which matched [fence] as m, ends the block that indent and mark opened.
func closesFence(line string, m []string, indent, mark string) bool {
	return len(m[1]) <= len(indent)+1 && strings.HasPrefix(m[2], mark) && strings.TrimSpace(line[len(m[0]):]) == ""
}

// withoutProse returns the bundle that starts at an offset of an unfenced reply:
// its JSON value, or all lines but the unindented ones that are none of its own.
func withoutProse(text string, start int) string {
	lead := strings.Repeat("\n", strings.Count(text[:start], "\n")) // so that errors name the right line
	if brace := strings.LastIndexByte(text[:start], '{'); brace >= 0 && jsontext.Value(text[brace:]).IsValid() {
		start = brace
	}
	value, _ := jsontext.NewDecoder(strings.NewReader(text[start:])).ReadValue() // nil unless it is JSON
	switch {
	case value.Kind() == '{':
		return lead + string(value)
	case text[start] == '{': // it may still be YAML
		return lead + text[start:]
	}
	lines := strings.Split(text[start:], "\n")
	inList := false
	for i, line := range lines {
		m := key().FindStringSubmatch(line)
		switch {
		case strings.TrimSpace(line) == "", line[0] == ' ', line[0] == '\t', inList && strings.HasPrefix(line, "- "):
		case m != nil && (i == 0 || isField(m[1]) || m[1] == strings.ToLower(m[1]) && !strings.Contains(m[1], " ")):
			inList = name(m[1]) != "handoff"
		default:
			lines[i] = ""
			inList = false
		}
	}
	return lead + strings.Join(lines, "\n")
}

// tree parses one object, in YAML or JSON.
func tree(text string) (*yaml.Node, error) {
	var doc yaml.Node
	dec := yaml.NewDecoder(strings.NewReader(asYAML(text)))
	if err := dec.Decode(&doc); err != nil {
		return nil, err
	}
	if len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it is not an object")
	}
	var more yaml.Node
	if err := dec.Decode(&more); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if len(more.Content) > 0 && more.Content[0].Tag != "!!null" {
		return nil, errors.New("it has several documents")
	}
	return doc.Content[0], nil
}

// asYAML rewrites JSON without the escapes that YAML's parser does not know. Any other text stays as it is.
func asYAML(text string) string {
	value := jsontext.Value(text)
	if jsonl.TooDeep(value) || !value.IsValid() { // each level would indent all the lines within it
		return text
	}
	if err := value.Format(jsontext.PreserveRawStrings(false), jsontext.WithIndent(" ")); err != nil {
		return text
	}
	return escapeForYAML(string(value))
}

// escapeForYAML escapes the characters that JSON takes as they are and YAML does not.
func escapeForYAML(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r >= 0x7f && r <= 0x9f || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
