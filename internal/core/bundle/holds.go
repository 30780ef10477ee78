package bundle

import (
	"regexp"
	"slices"
	"strings"
)

// Holds reports whether a text is meant to hold a bundle, sound or not. Prose that has a line
// like "Handoff: to the night shift" is not.
func Holds(text string) bool {
	const (
		before = `(^[\s\x{a0}>]*|\{\s*)` // the start of a line, which may be quoted, or of an object
		key    = `["']?handoff["']?[ \t]*:[ \t\x{a0}]*`
		object = `(\{|(#.*)?\r?\n[\s\x{a0}>]*(#|["']?\w+["']?[ \t]*:))` // a brace, or a field on a later line
	)
	if regexp.MustCompile(`(?im)` + before + key + object).MatchString(text) {
		return true
	}
	return slices.ContainsFunc(fenced(text), opening("task").MatchString)
}

// IsPrompt reports whether the last bundle of a text is the empty one of [Prompt].
func IsPrompt(text string) bool {
	const blank = "<the goal, in my words>"
	_, after, found := strings.Cut(text, blank)
	return found && !opening("handoff").MatchString(after)
}
