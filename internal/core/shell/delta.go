package shell

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/shell/added"
)

// DeltaModulus bounds a [Delta]. It is small so that a delta says next to
// nothing of a secret in the text.
const DeltaModulus = 1 << 24

// Delta sums a hash of each word of after, less one of each word of before,
// modulo [DeltaModulus]. A word is a run of letters and digits, or any other
// character but a space.
//
// Text that is in both cancels out, so edits whose deltas sum to 0 have put a
// file's words back, however much context each one quoted. An edit that only
// changes spacing or order has a delta of 0. Deltas are stored, so the hash must
// not change.
func Delta(before, after string) uint32 {
	return (sumWords(after) - sumWords(before)) % DeltaModulus
}

// Replace adds to c an edit that puts after in the place of before.
func (c *Change) Replace(before, after string) {
	if before == "" && after == "" { // the call is of another kind
		return
	}
	c.addDelta(before, after)
	c.Lines = c.Lines.Then(added.Of(added.Strings, before, after))
}

// Write notes that the whole file was written, unless there is no content.
func (c *Change) Write(content string) {
	if content != "" {
		c.Lines = added.Of(added.File, "", content)
	}
}

func (c *Change) addDelta(before, after string) {
	c.Delta = (c.Delta + Delta(before, after)) % DeltaModulus
}

// DiffLines returns the lines that one file's unified diff adds.
func DiffLines(diff string) added.Lines {
	start := strings.Index(diff, "@@")
	if start < 0 {
		return ""
	}
	return added.InHunks(diff[start:])
}

// DiffDelta returns the [Delta] of the hunks of one file's unified diff.
func DiffDelta(diff string) uint32 {
	var c Change
	inHunks := false // the header's lines start with + and - too
	for line := range strings.Lines(diff) {
		inHunks = inHunks || strings.HasPrefix(line, "@@")
		if inHunks {
			c.diffLine(line)
		}
	}
	return c.Delta
}

// diffLine adds to c's delta one line of a hunk, which is not empty.
func (c *Change) diffLine(line string) {
	switch line[0] {
	case '-':
		c.addDelta(line[1:], "")
	case '+':
		c.addDelta("", line[1:])
	}
}

func sumWords(text string) uint32 {
	var sum uint32
	start := 0 // of the run of letters and digits that is being read
	for i, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			continue
		}
		sum += hashWord(text[start:i])
		_, size := utf8.DecodeRuneInString(text[i:])
		start = i + size
		if !unicode.IsSpace(r) {
			sum += hashWord(text[i:start])
		}
	}
	return sum + hashWord(text[start:])
}

// hashWord is FNV-1a, with the bits mixed at the end: without that, the hashes of
// words such as a1 and a2 differ by as much as those of b1 and b2.
func hashWord(word string) uint32 {
	if word == "" {
		return 0
	}
	hash := uint32(2166136261)
	for i := range len(word) {
		hash = (hash ^ uint32(word[i])) * 16777619
	}
	hash = (hash ^ hash>>16) * 0x85ebca6b
	hash = (hash ^ hash>>13) * 0xc2b2ae35
	return hash ^ hash>>16
}
