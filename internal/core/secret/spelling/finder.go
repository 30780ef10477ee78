// Package spelling finds given values in a text, as they are or as JSON, a URL, HTML or a shell escapes them.
package spelling

import (
	"strings"
)

// A Finder looks for many values at once. Its zero value has none. Once they are added, it is safe for concurrent use.
type Finder struct {
	// A text is probed at every stride-th byte. grams has what a probe may find within an anchor, and
	// filter has a bit for each of those.
	grams  map[string][]gram
	filter [1 << 16 / 64]uint64
	// short has the values whose anchor could lie between two probes.
	short []*value
}

const (
	gramLen = 4
	stride  = 4
)

// A value is a text to find, and its anchor: its longest run of letters and digits, which no escaping changes.
type value struct {
	text, anchor string
	offset       int // of the anchor
}

// A gram is a place within the anchor of a value.
type gram struct {
	*value
	at int
}

// Add adds a value, which must not be empty.
func (f *Finder) Add(text string) {
	v := &value{text: text}
	for i := 0; i < len(text); i++ {
		end := i
		for isAlnum(at(text, end)) {
			end++
		}
		if end-i > len(v.anchor) {
			v.anchor, v.offset = text[i:end], i
		}
		i = end
	}
	if v.anchor == "" {
		v.anchor = text
	}
	if len(v.anchor) < gramLen+stride-1 {
		f.short = append(f.short, v)
		return
	}
	if f.grams == nil {
		f.grams = map[string][]gram{}
	}
	for i := range stride {
		part := v.anchor[i : i+gramLen]
		f.grams[part] = append(f.grams[part], gram{v, i})
		bit := gramHash(part)
		f.filter[bit/64] |= 1 << (bit % 64)
	}
}

func gramHash(s string) uint32 {
	const multiplier = 0x9e3779b1
	return (uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24) * multiplier >> 16
}

// A Span is the start and the end of a part of a text.
type Span struct{ From, To int }

// Find returns where s has a value, in no order. The spans may overlap.
func (f *Finder) Find(s string) (spans []Span) {
	for i := 0; i+gramLen <= len(s); i += stride {
		part := s[i : i+gramLen]
		if bit := gramHash(part); f.filter[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		for _, g := range f.grams[part] {
			spans = g.appendAround(spans, s, i-g.at)
		}
	}
	for _, v := range f.short {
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
func (v *value) appendAround(spans []Span, s string, i int) []Span {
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
			return append(spans, Span{from, to})
		}
	}
	return spans
}

// standsAlone reports whether s[from:to] is v, and not by chance a part of a longer word or number.
func (v *value) standsAlone(s string, from, to int) bool {
	const long = 12
	if len(v.text) >= long && strings.Trim(v.text, "0123456789") != "" {
		return true
	}
	afterEscape := at(s, from-2) == '\\' || at(s, from-3) == '%'
	return !isAlnum(at(s, to)) && (!isAlnum(at(s, from-1)) || afterEscape)
}

func isAlnum(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }

// at returns s[i], or 0 outside s.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return 0
	}
	return s[i]
}
