package erasure

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/secret/spelling"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/words"
)

// This file decides which texts get a mark.

// maxString is the length of the longest string that a person can name, in bytes.
const maxString = 4 << 10

// Spellings returns the ways in which a string that a person names may be written: as it is, in either
// normal form, in JSON, in a URL and in base64. It refuses a string whose erasure would shred unrelated text.
func Spellings(given string) ([]string, error) {
	s := strings.TrimSpace(given)
	switch {
	case !utf8.ValidString(s) || len(s) > maxString:
		return nil, ledger.Invalidf("the string must be UTF-8 text of at most 4 KiB; erase a longer one line by line")
	case len(s) < MinLength:
		return nil, ledger.Invalidf("a string of under %d bytes turns up by chance in too much else; "+
			"give it with the words around it", MinLength)
	case !hasSubstance(s) || NewSet([]Mark{NewMark(s, "", true)}).Holds(secret.Marker):
		return nil, ledger.Invalidf("that string is so common that erasing it would shred unrelated text; " +
			"give the secret itself")
	}
	quoted, _ := jsontext.AppendQuote(nil, s) // it is valid UTF-8
	spellings := []string{
		s, norm.NFC.String(s), norm.NFD.String(s), string(quoted[1 : len(quoted)-1]),
		percentEncoded(s), strings.ReplaceAll(percentEncoded(s), "%20", "+"),
	}
	spellings = append(spellings, spelling.Base64(s)...)
	slices.Sort(spellings)
	return slices.DeleteFunc(slices.Compact(spellings), func(s string) bool { return len(s) < MinLength }), nil
}

// percentEncoded escapes all but the unreserved characters of RFC 3986. The core may not import net/url.
func percentEncoded(s string) string {
	const unreserved = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"
	var encoded []byte
	for _, b := range []byte(s) {
		if strings.IndexByte(unreserved, b) >= 0 {
			encoded = append(encoded, b)
		} else {
			encoded = fmt.Appendf(encoded, "%%%02X", b)
		}
	}
	return string(encoded)
}

// hasSubstance reports whether s is more than the commonest words, markers and rules of dashes.
func hasSubstance(s string) bool {
	for word := range strings.FieldsSeq(strings.ToLower(strings.ReplaceAll(s, secret.Marker, " "))) {
		word = strings.Trim(word, "-=.,")
		if word != "" && !words.IsFiller(word) {
			return true
		}
	}
	return false
}

// IsWord reports whether s has only letters and spaces, as the words of any language do.
func IsWord(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && r != ' ' })
}

// Distinct returns those texts of a redacted entry or step that are its own. It leaves out what any session
// may say for other reasons: a few characters, "go ahead", or a plain command such as "go test ./...".
func Distinct(texts []string) []string {
	const shortest = 8
	return slices.DeleteFunc(slices.Clone(texts), func(t string) bool {
		return len(t) < shortest || !hasSubstance(t) || isGoAhead(t) || isPlainCommand(t)
	})
}

func isGoAhead(t string) bool {
	return IsWord(strings.TrimRight(t, ".!")) && len(strings.Fields(t)) <= 2 && prose.IsGoAhead(t)
}

// isPlainCommand reports whether t is a short check, or git with only a verb, and has no value in it.
func isPlainCommand(t string) bool {
	fields := strings.Fields(t)
	if len(fields) > 3 || strings.ContainsAny(t, "='\"\n") {
		return false
	}
	return len(fields) == 2 && fields[0] == "git" || len(shell.Parse(t, "").Checks()) > 0
}
