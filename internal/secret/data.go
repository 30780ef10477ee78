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
		done int    // s[:done] has been written to out
		name string // of the member whose value comes next
	)
	for dec := jsontext.NewDecoder(bytes.NewBuffer(data), lenient...); ; {
		if dec.PeekKind() != '"' {
			if _, err := dec.ReadToken(); err != nil { // the end, since it is valid
				return string(out) + s[done:]
			}
			name = ""
			continue
		}
		raw, _ := dec.ReadValue()
		text, _ := jsontext.AppendUnquote(nil, raw) // half a surrogate pair is an error, and comes out as U+FFFD
		var clean string
		within, tokens := dec.StackIndex(dec.StackDepth())
		if within == '{' && tokens%2 == 1 {
			clean = RedactName(string(text))
			name = clean[strings.LastIndexByte(clean, ':')+1:]
		} else {
			clean, name = redactMember(name, redactData(string(text), depth-1)), ""
		}
		if end := int(dec.InputOffset()); clean != string(text) {
			out, _ = jsontext.AppendQuote(append(out, s[done:end-len(raw)]...), clean)
			done = end
		}
	}
}

// encodedBytes reports whether all of s is long base64, perhaps as a data URL, that does not
// start as a token does. Enough of that has a vendor's prefix in it by chance.
func encodedBytes(s string) bool {
	const least = 256
	if len(s) < least {
		return false
	}
	if kind, data, ok := strings.Cut(s, ";base64,"); ok && strings.HasPrefix(kind, "data:") && all(kind[len("data:"):], isMediaType) {
		s = data
	}
	s = strings.TrimRight(s, "=")
	if len(s) < least || !all(s, isSlug) && (!all(s, isBase64) || strings.Contains(s, "=")) {
		return false
	}
	return !strings.HasPrefix(Redact(s[:least]), Marker)
}

func isMediaType(c byte) bool { return isName(c) || c == '/' || c == '+' }

// redactMember hides a value that is a secret only by its member's name.
func redactMember(name, value string) string {
	if name == "" {
		return value
	}
	head, _ := jsontext.AppendQuote(nil, name)
	head = append(head, ": "...)
	member, _ := jsontext.AppendQuote(head, value)
	clean := Redact(string(member))
	// Escapes can make harmless text look like a secret, under any name.
	if quoted := string(member[len(head):]); clean == string(member) || clean == string(head)+Redact(quoted) {
		return value
	}
	if text, err := jsontext.AppendUnquote(nil, strings.TrimPrefix(clean, string(head))); err == nil {
		return string(text)
	}
	return Marker
}
