package chat

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/exchange/bridge"
)

// Content is what a message or a result holds: a string, a part, or a list of either.
type Content []part

type part struct {
	Type    string `json:"type"`
	Text    string `json:"text"`
	Refusal string `json:"refusal"`
}

// UnmarshalJSONFrom fails on a value of any other shape, which would otherwise be lost unseen.
func (c *Content) UnmarshalJSONFrom(dec *jsontext.Decoder) (err error) {
	var p part
	switch dec.PeekKind() {
	case 'n':
		return dec.SkipValue()
	case '[':
		var list []Content
		err = json.UnmarshalDecode(dec, &list)
		for _, inner := range list {
			*c = append(*c, inner...)
		}
		return err
	case '"':
		p.Type = "text"
		err = json.UnmarshalDecode(dec, &p.Text)
	default:
		err = json.UnmarshalDecode(dec, &p)
	}
	*c = append(*c, p)
	return err
}

// Text returns the texts, and counts the other parts.
func (c Content) Text(left *bridge.Omitted) string {
	var texts []string
	for _, p := range c {
		switch kind := plain(p.Type); {
		case strings.Contains(kind, "reasoning"), strings.Contains(kind, "thinking"):
			left.Omit(1, Reasoning)
		case kind == "tooluse", kind == "toolcall", kind == "functioncall": // the message lists its calls too
		case kind == "text", kind == "inputtext", kind == "outputtext", kind == "refusal", kind == "" && p.Text != "":
			texts = append(texts, cmp.Or(p.Text, p.Refusal))
		default:
			left.Omit(1, Images)
		}
	}
	return strings.Join(texts, "\n")
}

// Output is [Content.Text] for what a tool returned, which may be any value.
func Output(v jsontext.Value, left *bridge.Omitted) string {
	var c Content
	if len(v) == 0 {
		return ""
	}
	if decode(v, &c) && (len(c) == 0 || c[0].Type != "") {
		return c.Text(left)
	}
	return jsonl.Compact(v)
}

// decode reports whether data is a value of v's shape.
func decode(data []byte, v any) bool {
	if jsonl.TooDeep(data) {
		return false
	}
	return json.Unmarshal(data, v, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true),
		jsonl.Bounded(data)) == nil
}

// JSON returns plain data as JSON, the same each time.
func JSON(v any) jsontext.Value {
	data, _ := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // plain data cannot fail
	return data
}
