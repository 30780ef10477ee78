package receipt

import (
	"regexp"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
)

// This file compares commands whose secrets were masked, perhaps at different times and in different quotes.

// standIn takes the place of a marker, which a shell would read as a pattern unless it is in quotes.
const standIn = "RedactedByBaton"

func withStandIns(line string, known *secret.Known) string {
	return strings.ReplaceAll(known.Mask(line), secret.Marker, standIn)
}

// shortened matches the digest that ends a line which could not be kept whole. A shell would take it for a comment.
var shortened = pattern.Lazy(` # [0-9a-f]+$`)

// wordsOf returns the words of a line that [Line] recorded, if it has them all.
func wordsOf(line string, known *secret.Known) ([]string, bool) {
	if shortened().MatchString(line) {
		return nil, false
	}
	return shell.Words(withStandIns(line, known))
}

// Runs reports whether a line that [Line] recorded runs a command as somebody wrote it,
// given that both have a secret in the same places.
func Runs(line, command string, known *secret.Known) bool {
	argv, ok := wordsOf(line, known)
	return ok && shell.Same(argv, withStandIns(command, known))
}

// Repeats reports whether two lines that [Line] recorded differ at most in their secrets. What was masked
// in the earlier one may no longer be known as a secret, so its marker stands for any word.
func Repeats(line, earlier string, known *secret.Known) bool {
	const anyWord = "AnyWordForBaton"
	if line == earlier {
		return true
	}
	now, okNow := wordsOf(line, known)
	then, okThen := wordsOf(strings.ReplaceAll(earlier, secret.Marker, anyWord), known)
	if !okNow || !okThen {
		return false
	}
	form := strings.ReplaceAll(regexp.QuoteMeta(strings.Join(then, "\x00")), anyWord, `[^\s\x00]+`)
	same, _ := regexp.MatchString("^"+form+"$", strings.Join(now, "\x00"))
	return same
}
