package secret

import "strings"

// The other matchers start from a name or a command and read on to its value. This one starts from a
// word that looks like a password or a key, and reads back for something that says it is one. So it needs
// no grammar of each language, file format and way of speaking. Neither the look nor the words suffice alone.

// A suspect is a word that could be a secret by its look.
type suspect struct {
	value
	text string
}

// symbols are what people add to a password, and what names and versions do not have.
const symbols = "!@#$%^&*+"

func isSuspect(c byte) bool { return isName(c) || oneOf(c, symbols+"/~?") }

// suspect judges the word around text[from:to], which is a run of letters and digits with a digit in it.
func (sc *scanner) suspect(from, to int) {
	if from < sc.judged {
		return
	}
	s := sc.text
	start := afterEscape(s, skipBack(s, from, min(window, from-sc.done), isSuspect), from)
	end := skip(s, to, len(s), isSuspect)
	sc.judged = end
	if end-start < minPassword {
		return
	}
	w, ok := suspectAt(s, start, end)
	if ok && (w.isEntraSecret() || sc.isOperand(w) || announced(s, w)) {
		sc.hide(w.from, w.to)
	}
}

// suspectAt returns the suspect in s[from:to], without what belongs to the text around it.
func suspectAt(s string, from, to int) (suspect, bool) {
	if padded := skip(s, to, 2, func(c byte) bool { return c == '=' }); padded > to {
		if isSuspect(at(s, padded)) || to-from < minKey {
			return suspect{}, false // a name
		}
		to = padded
	}
	if next := at(s, to); next == '(' || next == '[' || next == ':' && at(s, to+1) > ' ' {
		return suspect{}, false // code, or a host and its port
	}
	to = from + len(strings.TrimRight(s[from:to], ".?"))
	user := skip(s, from, maxName, isLower)
	if user-from > 2 && user < to && s[user] == '/' && to-user < minKey {
		from = user + 1 // "admin/password"
	}
	w := suspect{value: value{from: from, to: to}, text: s[from:min(to, from+window)]}
	w.quoted = isQuote(at(s, from-1)) && quoteAt(s, to) != ""
	return w, passwordLike(w.text)
}

// The lengths below which a word is not taken for a password, or for a generated key, by its look.
const (
	minPassword = 8
	minKey      = 20
)

// passwordLike reports whether v looks like a password or a key, and not like a name, a path, an
// address, a version or a short hash.
func passwordLike(v string) bool {
	if len(v) < minPassword || !mixed(v) || v[0] == '-' || v[0] == '.' || hasExtension(v) {
		return false
	}
	hasSymbol := strings.ContainsAny(v, symbols)
	bothCases := some(v, isUpper) && some(v, isLower)
	switch {
	case strings.Contains(v, "/") && (!all(v, isBase64) || !bothCases || !generated(v)):
		return false
	case strings.HasPrefix(v, "Test") && isUpper(v[len("Test")]):
		return false
	case len(v) >= minKey && generated(v):
	case strings.ContainsAny(v, "-_.") && !hasSymbol, !some(v, isLower) && !hasSymbol, all(v, isHex):
		return false
	case isDigit(v[0]) && all(strings.TrimLeft(v, "0123456789"), isLetter): // a number and its unit
		return false
	case isLower(v[0]) && bothCases && !hasSymbol && !generated(v): // a variable
		return false
	case strings.HasSuffix(strings.TrimRight(v, "0123456789"), "#") && !bothCases: // an issue
		return false
	}
	return !placeholder(v) && !location(v)
}

// hasExtension reports whether v ends as a file, a host or an e-mail address does.
func hasExtension(v string) bool {
	dot := skipBack(v, len(v), 8, isLower) - 1
	return dot > 0 && dot < len(v)-1 && v[dot] == '.'
}

// unmistakable reports whether w is more than a word with a number, as "shop2024" and "Phase2Cleanup" are.
func (w suspect) unmistakable() bool {
	v := w.text
	if strings.ContainsAny(v, symbols) || len(v) >= minKey && generated(v) {
		return true
	}
	tail := skipBack(v, len(v), len(v), isLower)
	endsInWord := len(v)-tail >= 3 && isUpper(at(v, tail-1))
	return some(v, isUpper) && !endsInWord || generated(v) && !endsInWord
}

// isKey reports whether w looks like a generated key, and not like a UUID or a blockchain's address.
func (w suspect) isKey() bool {
	uuid := digest(w.text) && strings.Contains(w.text, "-")
	return len(w.text) >= minKey && generated(w.text) && !uuid && !strings.HasPrefix(w.text, "0x")
}

// isEncodedKey reports whether w is 32 bytes or more in padded base64.
func (w suspect) isEncodedKey() bool {
	return len(w.text) >= 44 && strings.HasSuffix(w.text, "=") && all(w.text, isBase64)
}

// isEntraSecret reports whether w is a client secret of Microsoft's, whose mark is not at its start.
func (w suspect) isEntraSecret() bool {
	return len(w.text) >= 37 && isDigit(w.text[3]) && w.text[4:6] == "Q~"
}

// mayBeCommit reports whether w has the form of a commit's hash.
func (w suspect) mayBeCommit() bool { return len(w.text) == 40 && all(w.text, isHex) }

// fits reports whether w is a secret, if a label of the given kind is about it.
func (w suspect) fits(k kind) bool {
	if k >= credential {
		return w.unmistakable()
	}
	return k == token && w.isKey()
}

// announced reports whether the text before w says that it is a secret.
func announced(s string, w suspect) bool {
	l := leadOf(s, w.from)
	return l.labels(w) || l.describes(w) || l.namesAccount(w) || l.namesCookie(w) || l.holdsEncodedURL(w) ||
		l.isRecordsValue() && (inSecretRecord(s, l.words[0].start, w) || namedLater(s, w)) ||
		w.quoted && isSecretArgument(s, w) || inSecretColumn(s, w) || afterForeignLabel(s, w) ||
		followedByLabel(s, w)
}
