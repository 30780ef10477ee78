package secret

import (
	"strings"

	"github.com/baton/baton/internal/core/secret/spelling"
)

// This file decides which parts of a variable's value are secrets wherever they appear.

// secretsOf returns the secrets that a variable holds, distinctive or not.
func secretsOf(name, value string) (secrets []string) {
	// A URL or a connection string gives its password away, under any name.
	sc := scanner{text: value, collect: true}
	sc.scan()
	for _, part := range sc.hidden {
		secrets = append(secrets, part, spelling.PercentDecoded(part))
		secrets = append(secrets, keyLines(part)...)
	}
	if !holdsSecret(name, value) {
		return secrets
	}
	secrets = append(secrets, value)
	for part := range strings.SplitSeq(strings.TrimPrefix(value, "base64:"), ",") {
		if part = strings.TrimSpace(part); passwordLike(part) {
			secrets = append(secrets, part)
		}
	}
	return append(secrets, keyLines(value)...)
}

// keyLines returns the lines of a key that has several, since output may show only some.
func keyLines(value string) (lines []string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(value, `\n`, "\n"), "\n") {
		if line = strings.TrimSpace(line); line != value && len(line) >= minKey && all(line, isBase64) {
			lines = append(lines, line)
		}
	}
	return lines
}

// holdsSecret reports whether a variable's whole value is a secret, by its name.
func holdsSecret(name, value string) bool {
	if name == "PWD" || containsFold(name, "publi") || location(value) || strings.Contains(value, "://") {
		return false
	}
	w := suspect{text: value}
	k := tells(name)
	switch {
	case k == maybeKey:
		return strings.Contains(name, "_") && w.isKey() && !w.mayBeCommit()
	case k == ordinary:
		return w.isEncodedKey() && namesPrivateKey(name)
	case classify(name) == ordinary: // more words follow the telling one, and may make it a setting
		return passwordLike(value) || strangeWord(value)
	}
	return true
}

// distinctive reports whether v is unlikely to be in any text but as that secret. "postgres" is not.
func distinctive(v string) bool {
	const shortest, shortestPlain = 7, 12
	switch {
	case len(v) < shortest || len(v) > maxKnown || strings.Contains(Marker, v) || technical(v):
		return false
	case placeholder(v) && (!mixed(v) || v[0] == '<' || strings.Contains(v, "${") || masked(v)):
		return false
	case mixed(v), some(v, func(c byte) bool { return c >= 0x80 }):
		return true
	case all(v, isLetter):
		return strangeWord(strings.ToLower(v)) || len(v) >= shortestPlain && some(v[1:], isUpper) && some(v, isLower)
	}
	return len(v) >= shortestPlain && classify(v) == ordinary || len(v) >= minKey
}

// namesSomethingOpen reports whether a variable is the name of a user, a database or a host, which is no
// secret even if the password is the same.
func namesSomethingOpen(name string) bool {
	_, last := lastWord(name)
	return listed(last, " user username db database name host ")
}
