package ledger

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/secret/spelling"
)

// The size limits of a value's key, and of the stored form of one of its versions, in bytes.
const (
	MaxKey     = 2 << 10
	MaxVersion = 8 << 20
)

// CheckKey returns why text cannot be the key of a value, or the start of one.
func CheckKey(key string) error {
	switch {
	case len(key) > MaxKey:
		return Invalidf("a key is %d bytes, over the limit of 2 KiB; shorten it", len(key))
	case !utf8.ValidString(key) || strings.ContainsFunc(key, unicode.IsControl):
		return Invalidf("the key %q has a control character, or is not UTF-8; escape it", key)
	case secret.Redact(key) != key: // redacting it could make two keys equal
		return Invalidf("the key %q holds what looks like a secret; choose another", secret.Redact(key))
	}
	// Adapters percent-encode each part of a key, which can hide a secret from the test above.
	for part := range strings.SplitSeq(key, "/") {
		plain := spelling.PercentDecoded(part)
		if plain == part {
			continue
		}
		if redacted := secret.RedactName(plain); redacted != plain {
			return Invalidf("the part %q of a key holds what looks like a secret; choose another", redacted)
		}
	}
	return nil
}

// NewVersion returns the entry that gives a key a text, which is exact but for its secrets.
// With nil, the entry deletes the key.
func NewVersion(key string, text *string, nonce string) (Entry, error) {
	if key == "" {
		return Entry{}, Invalidf("the key is empty; give one")
	}
	if err := CheckKey(key); err != nil {
		return Entry{}, err
	}
	e := Entry{Kind: Value, Scope: Project, Text: key, Nonce: nonce, Deleted: text == nil}
	if text == nil {
		return e, nil
	}
	if !utf8.ValidString(*text) {
		return Entry{}, Invalidf("the value of %q is not UTF-8 text; convert it", key)
	}
	size := len(*text)
	if size <= MaxVersion {
		e.Value = secret.RedactData(*text)
		size = len(e.Body())
	}
	if size > MaxVersion {
		return Entry{}, Invalidf("the value of %q takes %d bytes, over the limit of 8 MiB; "+
			"split it, or save it in a file and keep the path", key, size)
	}
	return e, nil
}

// BodyLimit returns the size limit of a body that e names.
func (e Event) BodyLimit(body Hash) int {
	if e.Kind == Value && body == e.Entry {
		return MaxVersion
	}
	return MaxBody
}

// displaceVersions lets the latest version of each key supersede the others. A redacted
// one still wins: the one before it is likely to hold the same secret.
func (g graph) displaceVersions() {
	latest := map[Hash]*history{}
	for _, h := range g {
		if h.Kind != Value {
			continue
		}
		older := latest[h.Key]
		if older == nil || compareAge(older, h) < 0 {
			latest[h.Key] = h
		} else {
			older = h
		}
		if older != nil && older.Status.Live() {
			older.Status = Superseded
		}
	}
}
