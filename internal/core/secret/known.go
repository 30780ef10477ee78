package secret

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxKnown is the length of the longest value that is looked for whole.
const maxKnown = 4 << 10

// A Known is the secrets that a project's variables hold, to be masked wherever they appear and whatever
// they look like. It exists only in memory. It is safe for concurrent use, and a nil one masks nothing.
type Known struct {
	// A text is probed at every stride-th byte. grams has what a probe may find within an anchor, and
	// filter has a bit for each of those.
	grams  map[string][]gram
	filter [1 << 16 / 64]uint64
	// short has the values whose anchor could lie between two probes.
	short []*knownValue
}

const (
	gramLen = 4
	stride  = 4
)

// A knownValue is a secret, and its anchor: its longest run of letters and digits, which no escaping changes.
type knownValue struct {
	text, anchor string
	offset       int // of the anchor
}

// A gram is a place within the anchor of a value.
type gram struct {
	*knownValue
	at int
}

// NewKnown returns the secrets among variables, which are NAME=VALUE pairs, or nil if there are none.
// It leaves out those that would shred other text: short ones, plain words, and parts of the open texts.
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
	k := &Known{grams: map[string][]gram{}}
	for _, v := range slices.Compact(secrets) {
		k.add(v)
		k.add(base64.StdEncoding.EncodeToString([]byte(v)))
	}
	return k
}

func (k *Known) add(text string) {
	v := &knownValue{text: text}
	for i := 0; i < len(text); i++ {
		end := skip(text, i, len(text), isAlnum)
		if end-i > len(v.anchor) {
			v.anchor, v.offset = text[i:end], i
		}
		i = end
	}
	if v.anchor == "" {
		v.anchor = text
	}
	if len(v.anchor) < gramLen+stride-1 {
		k.short = append(k.short, v)
		return
	}
	for i := range stride {
		part := v.anchor[i : i+gramLen]
		k.grams[part] = append(k.grams[part], gram{v, i})
		bit := gramHash(part)
		k.filter[bit/64] |= 1 << (bit % 64)
	}
}

func gramHash(s string) uint32 {
	const multiplier = 0x9e3779b1
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) * multiplier >> 16
}

// A span is the start and the end of a part of a text.
type span struct{ from, to int }

// find returns where s has a secret, in no order. The spans may overlap.
func (k *Known) find(s string) (spans []span) {
	if k == nil {
		return nil
	}
	for i := 0; i+gramLen <= len(s); i += stride {
		part := s[i : i+gramLen]
		if bit := gramHash(part); k.filter[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		for _, g := range k.grams[part] {
			spans = g.appendAround(spans, s, i-g.at)
		}
	}
	for _, v := range k.short {
		for i := 0; ; i++ {
			n := strings.Index(s[i:], v.anchor)
			if n < 0 {
				break
			}
			i += n
			spans = v.appendAround(spans, s, i)
		}
	}
	return spans
}

// appendAround appends the span of v, if s has it with its anchor at i.
func (v *knownValue) appendAround(spans []span, s string, i int) []span {
	if i < v.offset || !strings.HasPrefix(s[i:], v.anchor) {
		return spans
	}
	const longestEscape = 8
	slack := 0
	for _, c := range []byte(v.text[:v.offset]) {
		if !isAlnum(c) {
			slack += longestEscape
		}
	}
	for from := max(0, i-v.offset-slack); from <= i-v.offset; from++ {
		if to, ok := spelledAt(s, from, v.text); ok && to > i && v.standsAlone(s, from, to) {
			return append(spans, span{from, to})
		}
	}
	return spans
}

// standsAlone reports whether s[from:to] is v, and not by chance a part of a longer word or number.
func (v *knownValue) standsAlone(s string, from, to int) bool {
	const long = 12
	if len(v.text) >= long && !all(v.text, isDigit) {
		return true
	}
	afterEscape := at(s, from-2) == '\\' || at(s, from-3) == '%'
	return !isAlnum(at(s, to)) && (!isAlnum(at(s, from-1)) || afterEscape)
}

// spelledAt returns the end of text if s has it at i, with any of its characters escaped.
func spelledAt(s string, i int, text string) (end int, ok bool) {
	for _, r := range text {
		n := 0
		if r >= utf8.RuneSelf || !isAlnum(byte(r)) {
			n = escapedLen(s[i:], r)
		}
		if n == 0 && !strings.HasPrefix(s[i:], string(r)) {
			return 0, false
		}
		i += cmp.Or(n, utf8.RuneLen(r))
	}
	return i, true
}

// otherSpellings are the escapes of URLs' queries, HTML and shells that are not made from a character's number.
var otherSpellings = [...]struct {
	r        rune
	spelling string
}{
	{' ', "+"}, {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}, {'\'', `'\''`},
}

// escapedLen returns the length of the escape for r that s starts with, or 0.
func escapedLen(s string, r rune) int {
	for _, other := range &otherSpellings {
		if other.r == r && strings.HasPrefix(s, other.spelling) {
			return len(other.spelling)
		}
	}
	encoded := len("%00") * utf8.RuneLen(r)
	if at(s, 0) == '%' && len(s) >= encoded && PercentDecoded(s[:encoded]) == string(r) {
		return encoded
	}
	slashes := skip(s, 0, maxEscapes, isBackslash)
	switch next := rune(at(s, slashes)); {
	case slashes == 0:
		return 0
	case r == '\\':
		return slashes
	case next == r && r < utf8.RuneSelf, next == 'n' && r == '\n', next == 't' && r == '\t':
		return slashes + 1
	}
	var numbered string
	for _, unit := range utf16.AppendRune(nil, r) {
		numbered += fmt.Sprintf("%su%04x", s[:slashes], unit)
	}
	if hasPrefixFold(s, numbered) {
		return len(numbered)
	}
	return 0
}

// Holds reports whether s has one of the secrets.
func (k *Known) Holds(s string) bool { return len(k.find(s)) > 0 }

// Mask returns s with a marker for each secret, as it is or as JSON, a URL, a shell or base64 writes it.
func (k *Known) Mask(s string) string {
	spans := k.find(s)
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for _, found := range spans {
		if found.from >= done {
			out.WriteString(s[done:found.from])
			out.WriteString(Marker)
		}
		done = max(done, found.to)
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
