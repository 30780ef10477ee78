package secret

import (
	"strings"

	"github.com/baton/baton/internal/core/secret/everyday"
	"github.com/baton/baton/internal/core/secret/spelling"
)

// This file decides which parts of a variable's value are secrets wherever they appear.

// secretsOf returns the secrets that a variable holds, distinctive or not.
func secretsOf(name, value string) (secrets []string) {
	name = withoutInstance(name)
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
		part = strings.TrimSpace(part)
		if passwordLike(part) {
			secrets = append(secrets, part)
		}
	}
	return append(secrets, keyLines(value)...)
}

// withoutInstance cuts off the words that only tell several secrets of one kind apart, as in DB_PASSWORD_REPLICA.
func withoutInstance(name string) string {
	const instances = " live test local ci qa old new previous next backup primary secondary replica admin root" +
		" app db ro rw readonly eu us work personal sandbox "
	for {
		rest, last := lastWord(name)
		if !some(rest, isLetter) || !listed(last, instances) {
			return name
		}
		name = strings.TrimRight(rest, "_")
	}
}

// keyLines returns the lines of a key that has several, since output may show only some.
func keyLines(value string) (lines []string) {
	for line := range strings.SplitSeq(strings.ReplaceAll(value, `\n`, "\n"), "\n") {
		line = strings.TrimSpace(line)
		if line != value && len(line) >= minKey && all(line, isBase64) {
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
		rest, _ := lastWord(name)
		_, owner := lastWord(rest)
		return keyLike(value) && (!w.mayBeCommit() || !listed(owner, " git commit sha revision version build gpg "))
	case k == ordinary:
		return w.isEncodedKey() && namesPrivateKey(name)
	case classify(name) == ordinary: // more words follow the telling one, and may make it a setting
		return passwordLike(value) || strangeWord(value)
	}
	return true
}

// keyLike reports whether v looks like what a service hands out, and not like the name of a field or an object.
func keyLike(v string) bool {
	const shortest = 12
	if (suspect{text: v}).isKey() || digest(strings.TrimPrefix(v, "0x")) {
		return true
	}
	if len(v) > shortest && isConstant(v) && some(v, isDigit) && strings.Count(v, "-") > 1 { // a licence
		return true
	}
	for part := range strings.FieldsFuncSeq(v, func(r rune) bool { return r == '_' || r == '-' || r == ':' }) {
		capitals := 0
		for _, c := range []byte(part) {
			if isUpper(c) {
				capitals++
			}
		}
		jumbled := some(part, isDigit) || some(part, isLower) && capitals*4 >= len(part)
		if len(part) >= shortest && all(part, isBase64) && jumbled {
			return true
		}
	}
	return passwordLike(v) && strings.ContainsAny(v, symbols)
}

// distinctive reports whether v is unlikely to be in any text but as that secret. "postgres" is not.
func distinctive(v string) bool {
	const shortest = 7
	switch {
	case len(v) < shortest || len(v) > maxKnown || strings.Contains(Marker, v) || technical(v):
		return false
	case placeholder(v) && (!mixed(v) || v[0] == '<' || strings.Contains(v, "${") || masked(v)):
		return false
	case all(v, isDigit):
		round := strings.Trim(v[1:], "0") == "" || strings.Trim(v, v[:1]) == ""
		counting := len(v) <= len("1234567890") && strings.HasPrefix(v, "123456")
		return !round && !counting
	}
	return !everyday.Phrase(v) && !listed(v, descriptions)
}

// namesSomethingOpen reports whether a variable is the name of a user, a database or a host, which is no
// secret even if the password is the same.
func namesSomethingOpen(name string) bool {
	_, last := lastWord(name)
	return listed(last, " user username db database name host ")
}

// NamesSecret reports whether what has this name is likely to be a secret, as with db_password or apiKey.
func NamesSecret(name string) bool {
	return tells(name) != ordinary || tells(strings.ToUpper(name)) != ordinary
}
