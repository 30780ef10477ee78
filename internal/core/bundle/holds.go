package bundle

import (
	"regexp"
	"slices"
)

// Holds reports whether a text is meant to hold a bundle, sound or not. Prose that has a line
// like "Handoff: to the night shift" is not.
func Holds(text string) bool {
	bare := regexp.MustCompile(`(?im)(^[\s\x{a0}>]*|\{\s*)["']?handoff["']?[ \t]*:[ \t\x{a0}]*(\{|(#.*)?\r?\n[\s\x{a0}>]*(#|["']?\w+["']?[ \t]*:))`)
	return bare.MatchString(text) || slices.ContainsFunc(fenced(text), opening("task").MatchString)
}
