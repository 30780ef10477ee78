package secret

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// maxNesting is how deep JSON within strings of JSON is followed. Below that it is text.
const maxNesting = 8

var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// RedactData is [Redact] for text that a program will read back. JSON stays valid and keeps its
// shape: only the strings that hold a secret change, whatever escapes hide it. So does JSON within
// such a string, like the arguments of a tool call.
func RedactData(s string) string { return redactData(s, maxNesting) }

func redactData(s string, depth int) string {
	if encodedBytes(s) {
		return s
	}
	start := strings.TrimLeft(s, " \t\r\n")
	if depth == 0 || start == "" || !strings.ContainsAny(start[:1], `{["`) {
		return Redact(s)
	}
	data := jsontext.Value(s)
	if !data.IsValid(lenient...) {
		return Redact(s)
	}
	var (
		out  []byte
		done int // s[:done] has been written to out
		ctx  context
	)
	for dec := jsontext.NewDecoder(bytes.NewBuffer(data), lenient...); ; {
		if dec.PeekKind() != '"' {
			if _, err := dec.ReadToken(); err != nil { // the end, since it is valid
				return string(out) + s[done:]
			}
			ctx.clear()
			continue
		}
		raw, _ := dec.ReadValue()
		text, _ := jsontext.AppendUnquote(nil, raw) // half a surrogate pair is an error, and comes out as U+FFFD
		var clean string
		if within, tokens := dec.StackIndex(dec.StackDepth()); within == '{' && tokens%2 == 1 {
			clean = RedactName(string(text))
			ctx.name(clean)
		} else {
			clean = redactAfter(ctx.text, redactData(string(text), depth-1))
			ctx.value(clean, within == '{')
		}
		if end := int(dec.InputOffset()); clean != string(text) {
			out, _ = jsontext.AppendQuote(append(out, s[done:end-len(raw)]...), clean)
			done = end
		}
	}
}

// A context is the JSON before a string that can show it to be a secret: its member's name,
// the member before one called "value", or a flag in a list of arguments.
type context struct {
	text string
	pair string // the member that has just ended, if its value could be a name
}

func (c *context) clear() { *c = context{} }

// name moves past the name of a member.
func (c *context) name(name string) {
	c.text = quote(name[strings.LastIndexByte(name, ':')+1:]) + ": "
	if strings.EqualFold(name, "value") {
		c.text = c.pair + c.text
	}
}

// value moves past a string, which is a member's value or an item of a list.
func (c *context) value(value string, ofMember bool) {
	name := c.text
	c.clear()
	switch {
	case len(value) > maxName || !all(value, isName):
	case ofMember && strings.Count(name, ": ") == 1:
		c.pair = name + quote(value) + ", "
	case !ofMember && strings.HasPrefix(value, "-"):
		c.text = quote(value) + ", "
	}
}

func quote(s string) string {
	quoted, _ := jsontext.AppendQuote(nil, s)
	return string(quoted)
}

// encodedBytes reports whether all of s is long base64, perhaps as a data URL, that does not
// start as a token does. Enough of that has a vendor's prefix in it by chance.
func encodedBytes(s string) bool {
	const least = 256
	if len(s) < least {
		return false
	}
	header, data, ok := strings.Cut(s, ";base64,")
	if ok && strings.HasPrefix(header, "data:") && all(header[len("data:"):], isMediaType) {
		s = data
	}
	s = strings.TrimRight(s, "=")
	if len(s) < least || !all(s, isSlug) && (!all(s, isBase64) || strings.Contains(s, "=")) {
		return false
	}
	return !strings.HasPrefix(Redact(s[:least]), Marker)
}

func isMediaType(c byte) bool { return isName(c) || c == '/' || c == '+' }

// redactAfter hides a value that is a secret only by its [context].
func redactAfter(head, value string) string {
	if head == "" || strings.HasSuffix(head, ", ") && strings.HasPrefix(value, "-") { // one flag after another
		return value
	}
	quoted := quote(value)
	clean := Redact(head + quoted)
	// Escapes can make harmless text look like a secret, in any context.
	if clean == head+quoted || clean == head+Redact(quoted) {
		return value
	}
	text, err := jsontext.AppendUnquote(nil, strings.TrimPrefix(clean, head))
	if err != nil {
		return Marker
	}
	return string(text)
}
