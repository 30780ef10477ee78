package secret

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/secret/spelling"
)

// maxKnown is the length of the longest value that is looked for whole.
const maxKnown = 4 << 10

// A Known is the secrets that a project's variables hold, to be masked wherever they appear and whatever
// they look like. It exists only in memory. It is safe for concurrent use, and a nil one masks nothing.
type Known struct{ values spelling.Finder }

// NewKnown returns the secrets among variables, which are NAME=VALUE pairs, or nil if there are none.
// It leaves out those that would shred other text: short ones, everyday words, and parts of the open texts.
func NewKnown(variables []string, open ...string) *Known {
	var secrets, names []string
	for _, pair := range variables {
		name, value, _ := strings.Cut(pair, "=")
		secrets = append(secrets, secretsOf(name, strings.TrimSpace(value))...)
		if namesSomethingOpen(name) {
			names = append(names, value)
		}
	}
	secrets = slices.DeleteFunc(secrets, func(v string) bool {
		within := func(text string) bool { return strings.Contains(text, v) }
		return !distinctive(v) || !utf8.ValidString(v) || slices.Contains(names, v) || slices.ContainsFunc(open, within)
	})
	if len(secrets) == 0 {
		return nil
	}
	slices.Sort(secrets)
	k := new(Known)
	for _, v := range slices.Compact(secrets) {
		k.values.Add(v)
		for _, encoded := range spelling.Base64(v) {
			k.values.Add(encoded)
		}
	}
	return k
}

// find returns where s has a secret, in no order. The spans may overlap.
func (k *Known) find(s string) []spelling.Span {
	if k == nil {
		return nil
	}
	return k.values.Find(s)
}

// Holds reports whether s has one of the secrets.
func (k *Known) Holds(s string) bool { return len(k.find(s)) > 0 }

// Mask returns s with a marker for each secret, as it is or as JSON, a URL, a shell or base64 writes it.
func (k *Known) Mask(s string) string {
	spans := k.find(s)
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b spelling.Span) int { return a.From - b.From })
	var out strings.Builder
	done := 0
	for _, found := range spans {
		if found.From >= done {
			out.WriteString(s[done:found.From])
			out.WriteString(Marker)
		}
		done = max(done, found.To)
	}
	return out.String() + s[done:]
}

// MaskData is [Known.Mask] for text that a program will read back. As with [RedactData], JSON stays
// valid and keeps its shape.
func (k *Known) MaskData(s string) string {
	if !k.Holds(s) {
		return s
	}
	data := jsontext.Value(s)
	if data.Kind() == '0' || !data.IsValid(lenient...) {
		return k.Mask(s)
	}
	var out []byte
	done := 0 // s[:done] has been written to out
	for dec := jsontext.NewDecoder(bytes.NewBuffer(data), lenient...); ; {
		if dec.PeekKind() != '"' {
			if _, err := dec.ReadToken(); err != nil { // the end, since it is valid
				return string(out) + s[done:]
			}
			continue
		}
		raw, _ := dec.ReadValue()
		text, _ := jsontext.AppendUnquote(nil, raw)
		if masked := k.MaskData(string(text)); masked != string(text) {
			end := int(dec.InputOffset())
			out, _ = jsontext.AppendQuote(append(out, s[done:end-len(raw)]...), masked)
			done = end
		}
	}
}

// MaskJSON is [Known.MaskData] for bytes.
func (k *Known) MaskJSON(data []byte) []byte {
	if k == nil || !k.Holds(string(data)) {
		return data
	}
	return []byte(k.MaskData(string(data)))
}

// MaskFields masks the strings of the struct that v points to, as far as its JSON has them.
func (k *Known) MaskFields(v any) error {
	if k == nil {
		return nil
	}
	data, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	masked := k.MaskJSON(data)
	if bytes.Equal(masked, data) {
		return nil
	}
	return json.Unmarshal(masked, v, jsontext.AllowInvalidUTF8(true))
}
