package secret

import (
	"strings"

	"github.com/baton/baton/internal/core/secret/vendors"
)

// vendorWindow is how much of a body is read to judge it. It exceeds every min and max.
const vendorWindow = 128

// vendorToken hides a token that starts at i, where a word starts and at least two bytes are left.
func (sc *scanner) vendorToken(i int) bool {
	s := sc.text[i:]
	if strings.HasPrefix(s, "eyJ") {
		return sc.jwt(i)
	}
	for _, v := range vendors.Candidates(s) {
		if v.Prefix[1] != s[1] || !strings.HasPrefix(s, v.Prefix) || !fitsVendor(v, s[len(v.Prefix):]) {
			continue
		}
		from := i
		if v.Traits&vendors.Address != 0 {
			from += len(v.Prefix)
		}
		end := i + len(strings.TrimRight(s[:skip(s, len(v.Prefix), len(s), v.InBody)], "."))
		if sc.hide(from, end) && v.Prefix[0] == 'A' && v.Max == vendors.AWSKeyIDBody {
			sc.awsSecretAfter(end)
		}
		return true
	}
	return false
}

// fitsVendor reports whether rest starts with a body of this vendor's form.
func fitsVendor(v *vendors.Rule, rest string) bool {
	body := rest[:skip(rest, 0, vendorWindow, v.InBody)]
	switch {
	case len(body) < v.Min:
		return false
	case v.Max > 0 && (len(body) > v.Max || isAlnum(at(rest, len(body)))):
		return false
	case v.Traits&vendors.Common != 0 && !generated(body):
		return false
	}
	return !masked(body) && !spelledOut(body)
}

const awsSecretLen = 40

// awsSecretAfter hides a secret key that directly follows its key id, as in the
// CSV file AWS hands out. It has no prefix of its own.
func (sc *scanner) awsSecretAfter(i int) {
	s := sc.text
	from := skip(s, i, 8, func(c byte) bool { return oneOf(c, " \t\r\n,:;\"'") })
	to := skip(s, from, awsSecretLen+1, isBase64)
	if v := s[from:to]; len(v) == awsSecretLen && some(v, isUpper) && some(v, isLower) && !strings.Contains(v, "=") {
		sc.hide(from, to)
	}
}

// jwt hides a JSON Web Token, signed or encrypted, whole or cut off after its header.
func (sc *scanner) jwt(i int) bool {
	s := sc.text
	if before := at(s, i-1); before == '-' || before == '_' {
		// Inside a run, the same bytes could be read once for every "eyJ" in it.
		if at(s, skip(s, i, vendorWindow, isSlug)) != '.' {
			return false
		}
	}
	dot := skip(s, i, len(s), isSlug)
	if dot-i < 12 || !strings.HasPrefix(s[dot:], ".") {
		return false
	}
	if !strings.HasPrefix(s[dot:], ".ey") && skip(s, dot+1, 20, isName) < dot+21 {
		return false
	}
	if strings.HasPrefix(s[dot:], "...") {
		return false
	}
	return sc.hide(i, i+len(strings.TrimRight(s[i:skip(s, dot, len(s), isName)], ".")))
}

// telegramToken hides a bot token, "<bot id>:AA…", whose colon is at i.
func (sc *scanner) telegramToken(i int) bool {
	s := sc.text
	if !strings.HasPrefix(s[i:], ":AA") {
		return false
	}
	from, to := skipBack(s, i, 17, isDigit), skip(s, i+1, 40, isSlug)
	id, key := i-from, to-i-1
	return id >= 6 && id <= 16 && key >= 33 && key <= 36 && sc.hide(from, to)
}
