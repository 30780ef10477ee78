package jsonl

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Content is the parts of a message. Clients write a lone text as a string,
// which is read as the part {"type":"text","text":…}.
type Content[Part any] []Part

// UnmarshalJSONFrom reads a list or a string, and skips anything else.
func (c *Content[Part]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '"':
		text, err := dec.ReadValue()
		*c = make(Content[Part], 1)
		Decode(slices.Concat([]byte(`{"type":"text","text":`), text, []byte("}")), &(*c)[0])
		return err
	case '[':
		return json.UnmarshalDecode(dec, (*[]Part)(c))
	}
	return dec.SkipValue()
}

// Text joins the parts of the type "text", a line or more to each. fields returns a part's type and its text.
func Text[Part any](parts []Part, fields func(Part) (kind, text string)) string {
	var texts []string
	for _, p := range parts {
		if kind, text := fields(p); kind == "text" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// String returns the text of a valid value, or "" if it is no string. It takes one pass, where [Decode] takes two.
func String(v jsontext.Value) string {
	if v.Kind() != '"' {
		return ""
	}
	unquoted, _ := jsontext.AppendUnquote(make([]byte, 0, len(v)), v) // it only replaces invalid UTF-8
	return string(unquoted)
}

// Compact returns a value on one line, however its writer laid it out.
func Compact(v jsontext.Value) string {
	v = v.Clone()
	_ = v.Compact() // on an error it stays as it was
	return string(v)
}
