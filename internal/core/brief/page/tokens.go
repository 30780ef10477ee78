package page

import (
	"math"
	"unicode"
)

// Tokens estimates how many tokens a model makes of s. Counting bytes would be
// off by half for hashes and for other scripts, so it weighs runs of each class
// of character. The weights are held to a real tokenizer by a test.
func Tokens(s string) int { return int(math.Ceil(Estimate(s))) }

type class int

const (
	space class = iota
	newline
	lower
	upper
	digit
	symbol
	alphabetic // letters beyond ASCII
	ideograph
	other
)

func classOf(r rune) class {
	switch {
	case r == ' ' || r == '\t':
		return space
	case r == '\n':
		return newline
	case r >= 'a' && r <= 'z':
		return lower
	case r >= 'A' && r <= 'Z':
		return upper
	case r >= '0' && r <= '9':
		return digit
	case r <= unicode.MaxASCII:
		return symbol
	case r >= 0x2E80 && unicode.IsLetter(r):
		return ideograph
	case unicode.IsLetter(r) || unicode.IsMark(r):
		return alphabetic
	}
	return other
}

// Estimate is [Tokens] before rounding, for adding up the parts of a text.
func Estimate(s string) float64 {
	total, previous, run := 0.0, newline, 0
	for _, r := range s {
		c := classOf(r)
		run++
		if c != previous && (previous != upper || c != lower) {
			run = 1
		}
		total += weight(c, previous, run)
		previous = c
	}
	return total
}

// weight is the cost of the run-th character of a run of class c.
func weight(c, previous class, run int) float64 {
	switch {
	case c == space && run == 2, c == newline && run == 1 && previous != symbol:
		return 0.9
	case c == space, c == newline:
		return 0
	case c == digit && run == 1 && previous == space:
		return 2 // a space joins a word, but not a number
	case c == digit && run%3 == 1, c == other:
		return 1
	case c == digit:
		return 0
	case c == symbol && run == 1:
		return 0.9
	case c == symbol:
		return 0.3
	case c == ideograph:
		return 0.72
	case run == 1 && previous == symbol:
		return 0.6 // the symbol before a word often joins it
	case run == 1:
		return 1
	case c == alphabetic, c == upper:
		return 0.15
	case run > 7:
		return 0.15
	}
	return 0
}
