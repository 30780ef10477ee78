package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Hash is a SHA-256 digest in lower-case hexadecimal. It names an entry, an
// event or a reason.
type Hash string

// ShortLen is the least number of characters that a hash is printed with.
const ShortLen = 8

// Sum returns the hash of data.
func Sum(data []byte) Hash {
	sum := sha256.Sum256(data)
	return Hash(hex.EncodeToString(sum[:]))
}

// nonceLen is the length of a nonce, in hexadecimal digits.
const nonceLen = 32

// Derive returns a nonce that depends only on parts, for an entry that must
// come out the same whenever its request is repeated.
func Derive(parts ...string) string { return string(Sum(canonical(parts))[:nonceLen]) }

// Valid reports whether h is a whole, well-formed hash.
func (h Hash) Valid() bool { return len(h) == 2*sha256.Size && IsHex(string(h)) }

// Short returns the usual printed form of h, which may be ambiguous.
func (h Hash) Short() string { return string(h[:min(len(h), ShortLen)]) }

// IsHex reports whether s consists of lower-case hexadecimal digits.
func IsHex(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c < '0' || c > '9') && (c < 'a' || c > 'f') {
			return false
		}
	}
	return s != ""
}

// canonical returns the RFC 8785 form of v. Callers pass only this package's
// own types, with valid UTF-8, so a failure is a bug.
func canonical(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("ledger: cannot encode %T: %v", v, err))
	}
	value := jsontext.Value(data)
	if err := value.Canonicalize(); err != nil {
		panic(fmt.Sprintf("ledger: cannot canonicalize %T: %v", v, err))
	}
	return value
}
