package bundle

import (
	"regexp"
	"slices"
)

// Holds reports whether a text is meant to hold a bundle, sound or not. Prose that has a line
// like "Handoff: to the night shift" is not.
func Holds(text string) bool {
	return IsNamed(text) || slices.ContainsFunc(fenced(text), opening("task").MatchString)
}

// IsNamed reports whether a text has the field "handoff", with an object for its value.
func IsNamed(text string) bool {
	const (
		before = `(^[\s\x{a0}>]*|\{\s*)` // the start of a line, which may be quoted, or of an object
		key    = `["']?handoff["']?[ \t]*:[ \t\x{a0}]*`
		object = `(\{|(#.*)?\r?\n[\s\x{a0}>]*(#|["']?\w+["']?[ \t]*:))` // a brace, or a field on a later line
	)
	return regexp.MustCompile(`(?im)` + before + key + object).MatchString(text)
}
