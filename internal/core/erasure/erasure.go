// Package erasure finds text that a person has erased, without keeping that text.
//
// What is kept of a text is a [Mark]. A [Set] of marks scans any text in one pass: it looks up a few bits of a
// hash of each position's next bytes, and computes a digest only where those fit. Case is ignored, since
// the search index holds words in lower case.
package erasure

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/secret"
)

// MinLength is the length of the shortest text that can have a mark, in bytes.
const MinLength = 6

// A Mark recognises one text. It can confirm a guess of that text, as an entry's id can. Its JSON is stored.
type Mark struct {
	Length int    `json:"length"`
	Start  uint16 `json:"start"` // see [startHash]
	Salt   string `json:"salt"`
	Digest string `json:"digest"` // the SHA-256 of the salt and the text in lower case
	// Everywhere says that a person named this very string, so nothing may hold it. Any other mark is of the
	// text of a redacted entry or step, which other entries may well share.
	Everywhere bool `json:"everywhere,omitzero"`
}

// NewMark returns the mark of a text of at least [MinLength] bytes.
func NewMark(text, salt string, everywhere bool) Mark {
	folded := fold(text)
	var window uint64
	for _, b := range folded[:MinLength] {
		window = window<<8 | uint64(b)
	}
	return Mark{
		Length:     len(folded),
		Start:      startHash(window),
		Salt:       salt,
		Digest:     digest(salt, folded),
		Everywhere: everywhere,
	}
}

// startHash reduces the last [MinLength] bytes of a window to 16 bits, which is too few to read them from.
func startHash(window uint64) uint16 {
	const mask, multiplier = 1<<(8*MinLength) - 1, 0x9e3779b97f4a7c15
	return uint16((window & mask) * multiplier >> 48)
}

func digest(salt string, folded []byte) string {
	h := sha256.New()
	h.Write([]byte(salt))
	h.Write(folded)
	return hex.EncodeToString(h.Sum(nil))
}

// fold returns text in lower case, with every character at the offset that it had.
func fold(text string) []byte {
	folded := []byte(text)
	for i, r := range text {
		switch {
		case 'A' <= r && r <= 'Z':
			folded[i] += 'a' - 'A'
		case r >= utf8.RuneSelf && r != utf8.RuneError:
			if lower := unicode.ToLower(r); utf8.RuneLen(lower) == utf8.RuneLen(r) {
				utf8.EncodeRune(folded[i:], lower)
			}
		}
	}
	return folded
}

// A Set is marks, ready for scanning. A nil one is empty, and costs nothing.
type Set struct {
	marks   []Mark
	starts  [1 << 16 / 64]uint64 // a bit for each key of byStart
	byStart map[uint16][]Mark
}

// NewSet returns the set of marks. It leaves out repeats, and those that no text can have.
func NewSet(marks []Mark) *Set {
	if len(marks) == 0 {
		return nil
	}
	s := &Set{byStart: map[uint16][]Mark{}}
	for _, m := range marks {
		if m.Length < MinLength || slices.Contains(s.byStart[m.Start], m) {
			continue
		}
		s.marks = append(s.marks, m)
		s.starts[m.Start/64] |= 1 << (m.Start % 64)
		s.byStart[m.Start] = append(s.byStart[m.Start], m)
	}
	return s
}

// Marks returns the marks of s, which the caller must not change.
func (s *Set) Marks() []Mark {
	if s == nil {
		return nil
	}
	return s.marks
}

// Strings returns the part of s whose marks are [Mark.Everywhere].
func (s *Set) Strings() *Set {
	return NewSet(slices.DeleteFunc(slices.Clone(s.Marks()), func(m Mark) bool { return !m.Everywhere }))
}

// spans yields the start and the end of each marked text in text, in the order of their starts. They may overlap.
func (s *Set) spans(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if s == nil || len(text) < MinLength {
			return
		}
		folded := fold(text)
		var window uint64
		for i, b := range folded {
			window = window<<8 | uint64(b)
			hash, start := startHash(window), i+1-MinLength
			if s.starts[hash/64]&(1<<(hash%64)) == 0 || start < 0 {
				continue
			}
			for _, m := range s.byStart[hash] {
				if m.begins(folded[start:]) && !yield(start, start+m.Length) {
					return
				}
			}
		}
	}
}

func (m Mark) begins(folded []byte) bool {
	return m.Length <= len(folded) && digest(m.Salt, folded[:m.Length]) == m.Digest
}

// Holds reports whether any of texts has a marked text in it.
func (s *Set) Holds(texts ...string) bool {
	for _, text := range texts {
		for range s.spans(text) {
			return true
		}
	}
	return false
}

// Mask returns text with [secret.Marker] in the place of each marked text.
func (s *Set) Mask(text string) string {
	const passes = 3 // a text may itself have had a marker in it when it was erased
	for range passes {
		masked := s.maskOnce(text)
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

func (s *Set) maskOnce(text string) string {
	var masked strings.Builder
	done := 0
	for start, end := range s.spans(text) {
		if start >= done {
			masked.WriteString(text[done:start])
			masked.WriteString(secret.Marker)
		}
		done = max(done, end)
	}
	if done == 0 {
		return text
	}
	return masked.String() + text[done:]
}

// Blank overwrites each marked text in data with as many asterisks, and reports whether there was one.
// A file of any format keeps its layout.
func (s *Set) Blank(data []byte) (found bool) {
	for start, end := range s.spans(string(data)) {
		copy(data[start:end], bytes.Repeat([]byte("*"), end-start))
		found = true
	}
	return found
}
