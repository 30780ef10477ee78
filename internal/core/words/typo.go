package words

import (
	"slices"
	"strings"
	"unicode"
)

// Mistyped reports whether a name looks like a slip of the fingers for another: it differs in case or
// in what is between its words, or by a letter or two of one word. Names that differ in a number or
// in a short word, such as "step-1" and "step-2" or "fix-ui" and "fix-ci", are a series and no slip.
func Mistyped(name, known string) bool {
	notOfAWord := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	typed := strings.FieldsFunc(strings.ToLower(name), notOfAWord)
	meant := strings.FieldsFunc(strings.ToLower(known), notOfAWord)
	if len(typed) == 0 {
		return false
	}
	if strings.Join(typed, "") == strings.Join(meant, "") {
		return slices.Equal(typed, meant) || !strings.ContainsFunc(name, unicode.IsDigit)
	}
	if len(typed) != len(meant) {
		return false
	}
	slips := 0
	for i := range typed {
		if typed[i] == meant[i] {
			continue
		}
		slips++
		if !isSlip(typed[i], meant[i]) {
			return false
		}
	}
	return slips == 1
}

func isSlip(typed, meant string) bool {
	const (
		short = 4 // letters, below which any change makes another word
		long  = 9 // from which two may be wrong
	)
	a, b := []rune(typed), []rune(meant)
	if len(b) < short || strings.ContainsFunc(typed+meant, unicode.IsDigit) {
		return false
	}
	if len(b) >= long {
		return withinEdits(a, b, 2)
	}
	return withinEdits(a, b, 1)
}

// withinEdits reports whether a becomes b by adding, dropping, changing or swapping letters so many times.
func withinEdits(a, b []rune, edits int) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) == 0 || len(b) == 0 || edits == 0 {
		return len(a)+len(b) <= edits
	}
	edits--
	swapped := len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0]
	return withinEdits(a[1:], b, edits) || withinEdits(a, b[1:], edits) || withinEdits(a[1:], b[1:], edits) ||
		swapped && withinEdits(a[2:], b[2:], edits)
}
