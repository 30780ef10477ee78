package secret

import "strings"

// This file has the literals in source code that no assignment gives a name.

// envDefault hides what a program uses for want of a secret variable, as in getenv("NAME", "x")
// and process.env.NAME || "x". The word that reads the environment ends at i.
func (sc *scanner) envDefault(i int) {
	s := sc.text
	start := i + 1
	if call := skip(s, i, 16, isName); oneOf(at(s, call), "([") {
		start = call + 1 + len(quoteAt(s, call+1))
	} else if at(s, i) != '.' {
		return
	}
	end := skip(s, start, maxName, isName)
	b := binding{kind: classifyValue(s[start:end]), name: s[start:end], start: start}
	if b.kind < token {
		return
	}
	end = skip(s, end+len(quoteAt(s, end)), 2, func(c byte) bool { return oneOf(c, ")] ") })
	for _, link := range [...]string{", default=", ",", "||", "??", "?:", "or ", "{"} {
		if !strings.HasPrefix(s[end:], link) {
			continue
		}
		b.value = valueAt(s, skip(s, end+len(link), 1, isBlank))
		if b.value.quoted && !metavariable(b.value.in(s)) && b.secret(s) {
			sc.hideValue(b.value)
		}
		return
	}
}

// isSecretArgument reports whether the literal w is given to a function that signs in, signs or encrypts.
func isSecretArgument(s string, w suspect) bool {
	before := skipBack(s, w.from, 12, func(c byte) bool { return isQuote(c) || oneOf(c, ` \b`) })
	if !oneOf(at(s, before-1), "(,") || !w.unmistakable() {
		return false
	}
	open := skipBack(s, before, window, func(c byte) bool { return !oneOf(c, "()\n") })
	if at(s, open-1) != '(' {
		return false
	}
	end := skipBack(s, open-1, 3, func(c byte) bool { return c == '=' || c == ' ' }) // auth=("user", "x")
	callee := s[nameStart(s, end):end]
	for _, part := range [...]string{"jwt.", "hmac", "bcrypt", "argon2", "cipher", "fernet"} {
		if containsFold(callee, part) {
			return true
		}
	}
	_, last := lastWord(callee)
	signsIn := listed(last, " login auth authenticate credential credentials connect connection superuser ") ||
		containsFold(callee, "signin") || containsFold(callee, "create_user")
	return signsIn && (open < before || last == "auth") && !digest(w.text) // the user comes first
}
