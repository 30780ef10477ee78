package secret

import (
	"encoding/base64"
	"strings"
)

// A lead is the words before a suspect in its sentence or statement, the nearest first.
type lead struct {
	words [9]leadWord // those beyond n are empty
	n     int
}

// A leadWord is a name or a word, and the gap that follows it.
type leadWord struct {
	start     int
	text, gap string
}

// wordEndingBefore returns the last word of s[:i], with all that lies between them as its gap.
func wordEndingBefore(s string, i int) (leadWord, bool) {
	for end := i; i-end < 2*maxGap; {
		end = skipBack(s, end, 2*maxGap, func(c byte) bool { return !isName(c) })
		if !isName(at(s, end-1)) {
			break
		}
		start := nameStart(s, end)
		if some(s[start:end], isAlnum) {
			return leadWord{start: start, text: s[start:end], gap: s[end:i]}, true
		}
		end = min(start, end-1) // a dash, or the letter of an escape
	}
	return leadWord{}, false
}

func leadOf(s string, i int) (l lead) {
	for l.n < len(l.words) {
		word, ok := wordEndingBefore(s, i)
		if !ok || word.endsStatement() {
			break
		}
		l.words[l.n] = word
		l.n++
		i = word.start
	}
	return l
}

// endsStatement reports whether what follows w's gap has nothing to do with w.
func (w leadWord) endsStatement() bool {
	if w.gap == " " {
		return strings.HasSuffix(w.text, ".")
	}
	if strings.Contains(w.gap, "\n") || strings.Contains(w.gap, `\n`) {
		goesOn := oneOf(at(strings.TrimLeft(w.gap, `\"' `), 0), ":>(=")
		indented := isBlank(w.gap[len(w.gap)-1]) || strings.ContainsAny(w.gap, `<"'`)
		return !goesOn || !indented || strings.Contains(w.gap, "\n\n")
	}
	return strings.ContainsAny(w.gap, ";}") || oneOf(at(w.gap, 0), "?!")
}

// Word lists for [listed].
const (
	copulas      = " is was are be s ist es est "
	prepositions = " for of to on in at "
	// fillers may stand between a label and its value, in a sentence, in code or in markup.
	fillers = copulas + "will should now still just to set changed reset with by" +
		" value default fallback string str field cdata body or orelse getorelse unwrap_or unwrap_or_else" +
		" type fill send_keys sendkeys "
	signingIn = " login logins log sign signin creds credentials account user username auth "
)

// bare returns the word without the dot of a method or the dashes of a flag.
func (w leadWord) bare() string { return strings.TrimLeft(w.text, ".-") }

func (w leadWord) isFiller() bool { return listed(w.bare(), fillers) || all(w.text, isDigit) }

// kindAt returns what the word at i says of a value, with the word before it: "API key", "page token".
func (l *lead) kindAt(i int) kind {
	word, before := l.words[i].text, ""
	if i+1 < l.n && l.words[i+1].gap == " " {
		before = l.words[i+1].text
	}
	k := tells(word)
	switch {
	case word == "PASS": // a test's verdict
		return ordinary
	case word == "AUTH", word == "PIN", listed(word, " pw pwd identified "):
		return password
	case word == "pass" && before == "" && l.states():
		return credential
	case k == token && listed(before, plainTokens):
		return ordinary
	case k == maybeKey && listed(before, secretKeys):
		return credential
	case k == maybeKey && (listed(before, plainKeys) || listed(before, " public ssh gpg pgp ")):
		return ordinary
	}
	return k
}

// states reports whether the lead ends as a statement of a value does: in "is", ":" or "=".
func (l *lead) states() bool {
	nearest := l.words[0]
	if listed(nearest.text, " now still just ") {
		nearest = l.words[1]
	}
	return listed(nearest.text, copulas) || strings.ContainsAny(nearest.gap, ":=") && nearest.gap != "::"
}

// labels accepts a telling word that only punctuation and fillers separate from w.
func (l *lead) labels(w suspect) bool {
	for i, word := range l.words[:l.n] {
		inCode := strings.ContainsAny(word.gap, "([{,/") && !strings.Contains(word.gap, "<") && word.text != "CDATA"
		if inCode && !w.quoted && !strings.HasPrefix(word.gap, ":\n") {
			return false
		}
		if word.isFiller() || l.isEndTag(i) {
			continue
		}
		if w.isEncodedKey() && namesPrivateKey(word.text) {
			return true
		}
		k := l.kindAt(i)
		return k != ordinary && l.accepts(i, k, w)
	}
	return false
}

// isEndTag reports whether the word at i closes an element that a sibling with the value follows.
func (l *lead) isEndTag(i int) bool {
	return i+1 < l.n && strings.HasSuffix(l.words[i+1].gap, "</") && listed(l.words[i].text, " key name ")
}

// namesPrivateKey reports whether a name of several words is that of a key which is not made to be shown.
func namesPrivateKey(name string) bool {
	return len(name) > len("keys") && containsFold(name, "key") &&
		!containsFold(name, "pub") && !containsFold(name, "host") && !endsInAttribute(name)
}

// accepts judges w as the value of the label at i, which is of kind k.
func (l *lead) accepts(i int, k kind, w suspect) bool {
	label := l.words[i]
	switch {
	case w.mayBeCommit() && !l.states() && !strings.ContainsAny(label.text, "_.") && !w.quoted:
		return false
	case k == maybeKey: // in data, a key is what something is looked up by
		spoken := strings.EqualFold(label.text, "key") && l.n > i+1 && l.words[i+1].gap == " "
		return spoken && w.isKey() && !resourceParts(w.text) && !w.mayBeCommit() && (l.states() || !digest(w.text))
	case k == password && l.states() && (i > 0 || w.quoted): // a bare value right after its name is a [binding]'s
		return true
	}
	return w.fits(k)
}

// resourceParts reports whether v has words and dashes before its random part, as a cache's key does.
func resourceParts(v string) bool { return strings.Count(v, "-") > 1 && !some(v, isUpper) }

// describes accepts "the password for the test database is w".
func (l *lead) describes(w suspect) bool {
	if !l.states() || w.mayBeCommit() {
		return false
	}
	qualified := false
	for i := 1; i < l.n; i++ {
		after := l.words[i-1].text
		if l.words[i].gap == " (" && strings.HasPrefix(l.words[0].gap, "):") { // "password (staging): w"
			return l.accepts(i, l.kindAt(i), w)
		}
		qualified = qualified || listed(after, prepositions)
		if strings.ContainsAny(l.words[i].gap, "([{:=,") {
			return false
		}
		if !qualified || !listed(after, prepositions) && !listed(after, copulas) {
			continue
		}
		if k := l.kindAt(i); k != ordinary {
			return l.accepts(i, k, w)
		}
	}
	return false
}

// has reports whether the lead has one of the words of a list.
func (l *lead) has(list string) bool {
	for _, word := range l.words[:l.n] {
		if listed(word.text, list) {
			return true
		}
	}
	return false
}

// namesAccount accepts a password that follows its user, as in "log in with admin / w".
func (l *lead) namesAccount(w suspect) bool {
	nearest := l.words[0]
	if l.n == 0 || isUpper(nearest.text[0]) || !w.unmistakable() || digest(w.text) {
		return false
	}
	switch {
	case nearest.gap == " / ":
		return l.has(signingIn) || listed(nearest.text, " admin root ") || l.words[1].gap == "@"
	case nearest.gap == "/", nearest.gap == ":":
		if l.words[1].gap == "=" && tells(l.words[1].text) != ordinary { // BASIC_AUTH=user:w
			return nearest.gap == ":" && !w.isKey()
		}
		spoken := l.n == 1 || strings.HasSuffix(l.words[1].gap, " ")
		return spoken && (l.has(" creds credentials ") || listed(nearest.text, " admin root "))
	case nearest.text == "pass":
		return l.has(signingIn)
	case nearest.text == "with", nearest.text == "and":
		return l.has(signingIn) && (l.words[2].text == "as" || l.words[2].gap == "@" || l.words[1].text == "admin")
	case nearest.text == "-p": // of a program with no rule of its own
		return l.has(" -u --user --username useradd usermod ")
	}
	return false
}

// namesCookie accepts a session's cookie outside a header, and a code in a URL's query.
func (l *lead) namesCookie(w suspect) bool {
	if !w.isKey() {
		return false
	}
	name := l.words[0]
	if name.gap == "\t" { // a row of a cookie jar
		return all(l.words[1].text, isDigit) && (l.words[2].text == "TRUE" || l.words[2].text == "FALSE")
	}
	if !strings.ContainsAny(name.gap, ":=") {
		return false
	}
	rest, last := lastWord(name.text)
	session := listed(last, " session sess sid ")
	compound := name.gap == "=" && some(rest, isLetter) && rest[0] != '-' && !isConstant(name.text)
	return session && (compound || l.has(" cookie cookies "))
}

// holdsEncodedURL accepts a URL with a password in it that is in base64, as Kubernetes shows it.
func (l *lead) holdsEncodedURL(w suspect) bool {
	if _, last := lastWord(l.words[0].text); !listed(last, " url uri dsn ") || !all(w.text, isBase64) {
		return false
	}
	decoded, _ := base64.StdEncoding.DecodeString(w.text) // of a long one, the start is enough
	return strings.Contains(string(decoded), "://") && Redact(string(decoded)) != string(decoded)
}

// isRecordsValue reports whether the lead ends in a member that takes its meaning from the others.
func (l *lead) isRecordsValue() bool {
	return listed(l.words[0].text, " value default ") && strings.ContainsAny(l.words[0].gap, ":=>")
}

// followedByLabel accepts "w is the admin password" and "use w as the password".
func followedByLabel(s string, w suspect) bool {
	from := w.to + len(quoteAt(s, w.to))
	rest := s[from:skip(s, from, maxGap, func(c byte) bool { return isLetter(c) || c == ' ' })]
	if !strings.HasPrefix(rest, " is ") && !strings.HasPrefix(rest, " as ") {
		return false
	}
	const mostWords = 4
	words := 0
	for word := range strings.FieldsSeq(rest) {
		if words == mostWords {
			break
		}
		if listed(word, " password token secret ") {
			return w.fits(classify(word)) && !digest(w.text) && endsPhrase(rest, word)
		}
		words++
	}
	return false
}

// endsPhrase reports whether noun is the last word of its phrase in s, as it is not in "the password field".
func endsPhrase(s, noun string) bool {
	_, after, _ := strings.Cut(s, noun)
	next, _, _ := strings.Cut(strings.TrimSpace(after), " ")
	return next == "" || listed(next, prepositions) || listed(next, " and when now ")
}

// foreignLabels are the word for a password in some languages.
var foreignLabels = [...]string{
	"passwort", "kennwort", "mot de passe", "contraseña", "senha", "wachtwoord", "hasło", "lösenord", "parola",
	"salasana", "adgangskode", "şifre", "Şifre", "пароль", "Пароль", "كلمة المرور", "密码", "密碼", "パスワード", "비밀번호",
}

// afterForeignLabel accepts a password that at most one short word separates from such a label.
func afterForeignLabel(s string, w suspect) bool {
	const reach = 32
	before := s[max(0, w.from-reach):w.from]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	for range 2 {
		before = strings.TrimRight(before, " \t:=\"'`：是为は는")
		for _, label := range &foreignLabels {
			if hasSuffixFold(before, label) {
				return !digest(w.text)
			}
		}
		before = before[:skipBack(before, len(before), 3, isLower)]
	}
	return false
}
