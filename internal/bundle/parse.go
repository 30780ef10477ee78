package bundle

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/ledger"
)

// MaxSize is the size limit of a text that holds a bundle, in bytes.
const MaxSize = 16 << 20

// ErrNone says that a text holds nothing like a bundle.
var ErrNone = errors.New("it holds no bundle")

var (
	opening = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?im)^[ \t]*["']?(handoff|task)["']?[ \t]*:|\{\s*["']?(handoff|task)["']?\s*:`)
	})
	fence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^([ \t>]*)(```+|~~~+)") })
)

// Parse reads the bundle in a text, which may be a chat reply with a fenced block
// in it. Of several it takes the last, since a reply corrects itself downward.
// The warnings name what it kept as notes because it did not know the field.
func Parse(text string) (b Bundle, warnings []string, err error) {
	switch {
	case len(text) > MaxSize:
		return b, nil, ledger.Invalidf("it is over 16 MiB, the limit for a bundle")
	case !utf8.ValidString(text):
		return b, nil, ledger.Invalidf("it is not UTF-8 text; save it as UTF-8")
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	root, wholeErr := tree(text)
	if wholeErr == nil && len(root.Content) == 2 && name(root.Content[0].Value) == "handoff" {
		return read(root) // any fence is within one of its texts
	}
	blocks := slices.DeleteFunc(fenced(text), func(block string) bool { return !opening().MatchString(block) })
	at := opening().FindStringIndex(text)
	switch {
	case len(blocks) > 0:
		text = blocks[len(blocks)-1]
	case at == nil:
		return b, nil, ErrNone
	case wholeErr != nil:
		text = withoutProse(text, at[0])
	}
	if root, err = tree(text); err != nil {
		return b, nil, ledger.Invalidf("its bundle is not valid YAML or JSON (%s); put each value in double quotes, or ask the model to",
			strings.TrimPrefix(err.Error(), "yaml: "))
	}
	b, warnings, err = read(root)
	if len(blocks) > 1 {
		warnings = append(warnings, "it holds several bundles, and only the last was read")
	}
	return b, warnings, err
}

// fenced returns the code blocks of Markdown, each after as many empty lines as
// keep its line numbers true. A block that is not closed ends with the text.
func fenced(text string) []string {
	var (
		blocks       []string
		block        strings.Builder
		margin, mark string
	)
	for n, line := range strings.Split(text, "\n") {
		m := fence().FindStringSubmatch(line)
		switch {
		case mark == "" && m != nil:
			margin, mark = m[1], m[2]
			block.WriteString(strings.Repeat("\n", min(n+1, 10_000)))
		case mark == "":
		case m != nil && len(m[1]) <= len(margin)+1 && strings.HasPrefix(m[2], mark) && strings.TrimSpace(line[len(m[0]):]) == "":
			blocks, mark = append(blocks[max(0, len(blocks)-50):], block.String()), ""
			block.Reset()
		case line == strings.TrimRight(margin, " "):
			block.WriteString("\n")
		default:
			block.WriteString(strings.TrimPrefix(line, margin) + "\n")
		}
	}
	return append(blocks, block.String())
}

// withoutProse returns the bundle that starts at an offset of an unfenced reply.
// It ends with its JSON value, or before the first unindented paragraph.
func withoutProse(text string, start int) string {
	lead, text := strings.Repeat("\n", strings.Count(text[:start], "\n")), text[start:]
	if value, err := jsontext.NewDecoder(strings.NewReader(text)).ReadValue(); err == nil && value.Kind() == '{' {
		return lead + string(value)
	}
	if end := regexp.MustCompile(`\n\n[^\s#\-:]+( |[^:\n]\n|$)`).FindStringIndex(text); end != nil && !strings.HasSuffix(strings.TrimSpace(text[end[0]:end[1]]), ":") {
		text = text[:end[0]]
	}
	return lead + text
}

// tree parses one object. JSON goes through its own parser first, as YAML's does
// not know all its escapes.
func tree(text string) (*yaml.Node, error) {
	if value := jsontext.Value(text); value.IsValid() {
		if err := value.Format(jsontext.PreserveRawStrings(false), jsontext.WithIndent(" ")); err == nil {
			text = escapeForYAML(string(value))
		}
	}
	var doc yaml.Node
	dec := yaml.NewDecoder(strings.NewReader(text))
	if err := dec.Decode(&doc); err != nil {
		return nil, err
	}
	if len(doc.Content) != 1 || doc.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it is not an object")
	}
	var more yaml.Node
	if err := dec.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || len(more.Content) > 0 && more.Content[0].Tag != "!!null") {
		return nil, cmp.Or(err, errors.New("it has several documents"))
	}
	return doc.Content[0], nil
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
