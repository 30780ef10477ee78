package secret

import "strings"

// phrase hides a secret that only a space separates from the word text[from:to].
// Prose has this form too, so each case asks for more than the word.
func (sc *scanner) phrase(from, to int) {
	s := sc.text
	var isSecret func(s string, start int, v value) bool
	switch s[from:to] {
	case "echo", "printf":
		sc.piped(to)
		return
	case "config":
		sc.configured(to)
		return
	case "Bearer", "bearer":
		isSecret = bearerToken
	case "BY", "by":
		if !strings.EqualFold(wordBefore(s, from), "identified") {
			return
		}
		isSecret = sqlPassword
	case "PASSWORD", "password", "Password", "requirepass", "key", "KEY", "token", "TOKEN", "secret", "SECRET":
		if is := verbAfter(s, to); is > 0 {
			to = is
			isSecret = statedPassword
		} else {
			isSecret = namedSecret
		}
	default:
		return
	}
	if v := valueAt(s, to+1); v.to > v.from && isSecret(s, from, v) && !placeholder(v.in(s)) {
		sc.hideValue(v)
	}
}

// configured hides the value in "config [set] [flags] name value", as git and its like take it. "config" ends at i.
func (sc *scanner) configured(i int) {
	const mostWords = 4
	s := sc.text
	for range mostWords {
		end := skip(s, i+1, maxName, isName)
		name := s[i+1 : end]
		if name == "" || at(s, end) != ' ' {
			return
		}
		i = end
		if name == "set" || name[0] == '-' {
			continue
		}
		k := classify(name)
		if k < token || k > password || !strings.ContainsAny(name, "._-") || hasSuffixFold(name, ".signingkey") {
			return
		}
		v := valueAt(s, end+1)
		text := v.in(s)
		redirected := strings.HasPrefix(strings.TrimLeft(text, "12&"), ">")
		if len(text) < 6 || text[0] == '-' || redirected || placeholder(text) || location(text) || describing(text) {
			return
		}
		if v.quoted || mixed(text) || generated(text) || strangeWord(text) || all(text, isDigit) {
			sc.hideValue(v)
		}
		return
	}
}

// verbAfter returns the end of the "is" that follows a noun which ends at i, or 0. Between them may be
// a few words that start with "for".
func verbAfter(s string, i int) int {
	subject := s[i:skip(s, i, maxGap, func(c byte) bool { return isSlug(c) || c == ' ' })]
	n := strings.Index(subject, " is ")
	if n < 0 || n > 0 && !strings.HasPrefix(subject, " for ") {
		return 0
	}
	return i + n + len(" is")
}

// bearerToken accepts a token after "Bearer" with no header name in sight.
func bearerToken(s string, _ int, v value) bool {
	return generated(v.in(s)) && !expression(v.in(s), at(s, v.to))
}

// sqlPassword accepts the literal in IDENTIFIED BY 'x' and WITH PASSWORD 'x'.
func sqlPassword(s string, start int, v value) bool {
	return v.quoted && s[v.from-1] == '\'' && (isUpper(s[start]) || oneOf(at(s, v.to+1), `;"`))
}

// statedPassword accepts "the password is hunter2". A plain word must be in quotes, or be no English.
func statedPassword(s string, start int, v value) bool {
	text := v.in(s)
	if apiKey(s, start) {
		return len(text) >= 16 && generated(text) && all(text, isAnyBase64)
	}
	if !hasPrefixFold(s[start:], "password") || len(text) < 6 {
		return false
	}
	if strings.Contains(text, " ") || location(text) || expression(text, 0) {
		return false
	}
	if all(text, isLetter) {
		inQuotes := v.quoted && s[v.from-1] != '`' && !describing(text) && !namesSecret(text)
		return inQuotes || strangeWord(text) || generated(text)
	}
	isKey := generated(text) && !digest(text) && !technical(text)
	return isKey || all(text, isDigit) || mixed(text) && !strings.Contains(text, "-")
}

// apiKey reports whether the word at i completes "API key", "access token" or the like.
func apiKey(s string, i int) bool { return listed(wordBefore(s, i), " api access secret auth ") }

// namedSecret accepts the "name value" forms of SQL, .netrc, redis.conf,
// Dockerfiles and "aws configure set".
func namedSecret(s string, start int, v value) bool {
	start = skipBack(s, start, maxName, isIdent)
	name := s[start:skip(s, start, maxName, isIdent)]
	text, before := v.in(s), wordBefore(s, start)
	switch {
	case name == "requirepass":
		return startsLine(s, start) && endsLine(s, v.to) || mixed(text)
	case strings.EqualFold(name, "password"):
		return netrcPassword(s, start, v) || sqlPassword(s, start, v) || passwordLine(s, start, v)
	case before == "ENV" || before == "set" && strings.Contains(name, "_"):
		return classify(name) >= token && (before == "ENV" || generated(text)) && text[0] != '=' && !location(text)
	}
	return false
}

// netrcPassword accepts "machine host login user password x".
func netrcPassword(s string, start int, v value) bool {
	user := wordBefore(s, start)
	if wordBefore(s, start-len(user)-1) != "login" {
		return false
	}
	return (endsLine(s, v.to) || mixed(v.in(s))) && strings.Contains(s[max(0, start-window):start], "machine ")
}

// passwordLine accepts "password x" on a line of its own.
func passwordLine(s string, start int, v value) bool {
	text := v.in(s)
	if !startsLine(s, start) || !endsLine(s, v.to) {
		return false
	}
	before := lastBytes(s[:start], window)
	inNetrc := strings.Contains(before, "machine ") && strings.Contains(before, "login ")
	return inNetrc || mixed(text) && !expression(text, 0) && isAlnum(text[0])
}
