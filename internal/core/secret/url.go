package secret

import "strings"

// url hides the password, and a token given as the user, of a URL whose
// authority starts at i.
func (sc *scanner) url(i int) {
	u := sc.text[i:urlEnd(sc.text, i)]
	end := userinfoEnd(u, hasSuffixFold(sc.text[:i], "http://") || hasSuffixFold(sc.text[:i], "https://"))
	if end < 0 {
		return
	}
	user, password, _ := strings.Cut(u[:end], ":")
	if len(user) >= 20 && all(user, isSlug) && generated(user) && !placeholder(user) {
		sc.hide(i, i+len(user))
	}
	example := listed(user, " user username ") && listed(password, " pass password ")
	if !placeholder(password) && password != "x-oauth-basic" && !example {
		sc.hide(i+len(user)+1, i+end)
	}
}

// urlEnd returns where the URL that includes i ends, or where the next one starts.
func urlEnd(s string, i int) int {
	for ; i < len(s); i++ {
		switch c := s[i]; {
		case c <= ' ', c == '"', c == '`', c == '\\' && lineBreakAt(s, i):
			return i
		case c == '\'' && !isAlnum(at(s, i+1)), c == ':' && strings.HasPrefix(s[i:], "://"):
			return i
		}
	}
	return i
}

// userinfoEnd returns the index of the "@" that ends the credentials in u, a URL
// without its scheme, or -1. People paste passwords unescaped, so that "@" may
// lie beyond what a URL parser would call the authority.
func userinfoEnd(u string, web bool) int {
	authority := len(u)
	if n := strings.IndexAny(u, "/?#"); n >= 0 {
		authority = n
	}
	end := strings.LastIndexByte(u[:authority], '@')
	if end >= 0 && strings.HasPrefix(u[end:], "@sha256:") || at(u, 0) == '[' && !strings.HasPrefix(u, Marker) {
		return -1
	}
	colon := strings.IndexByte(u[:authority], ':')
	later := hostAfter(u, authority)
	if later < 0 || colon < 0 || end >= 0 && end < colon {
		return end
	}
	if end >= 0 {
		// Either "user:pass@host/a@b" or "user:p@ss/word@host".
		laterIsHost := !web || u[authority] == '#' || fullHost(u[later+1:])
		if laterIsHost && !fullHost(u[end+1:authority]) && !strings.Contains(u[authority:later], "=") {
			return later
		}
		return end
	}
	// Either "host:port/a@b" or "user:pass/word@host".
	port := u[colon+1 : authority]
	if all(port, isDigit) && len(port) <= 5 {
		if web || !fullHost(u[later+1:]) || strings.Contains(u[authority:later], "=") {
			return -1
		}
	} else if placeholder(port) || listed(port, " port ") {
		return -1
	}
	return later
}

// hostAfter returns the first "@" at or after i that a host name follows, or -1.
func hostAfter(u string, i int) int {
	for ; i < len(u); i++ {
		if u[i] != '@' || !isAlnum(at(u, i+1)) || strings.HasPrefix(u[i:], "@sha256:") {
			continue
		}
		if next := at(u, skip(u, i+1, len(u), isName)); next == 0 || oneOf(next, ":/?,;)'") {
			return i
		}
	}
	return -1
}

// fullHost reports whether s starts with a host that could not be a mere word or a version.
func fullHost(s string) bool {
	host := s[:skip(s, 0, len(s), isName)]
	last := host[strings.LastIndexByte(host, '.')+1:]
	switch {
	case host == "localhost", at(s, len(host)) == ':' && isDigit(at(s, len(host)+1)):
		return true
	case all(last, isDigit):
		return strings.Count(host, ".") == 3
	}
	return last != host
}

// dataSource hides the password in an address with no scheme, whose "@" is at i: MySQL's
// "user:password@tcp(host)", Oracle's "user/password@database", or "user:password@host".
func (sc *scanner) dataSource(i int) {
	s := sc.text
	if !isAlnum(at(s, i+1)) && at(s, i+1) != '/' || at(s, skip(s, i+1, maxName, isName)) == '@' {
		return
	}
	from := skipBack(s, i, window, func(c byte) bool { return c > ' ' && !isQuote(c) })
	account, separator := s[from:i], ":"
	_, afterDriver, isJDBC := strings.Cut(account, ":thin:")
	isOracle := isJDBC || sc.command == &oracleCommand
	if isJDBC {
		account = afterDriver
	}
	if isOracle {
		separator = "/"
	}
	user, password, ok := strings.Cut(account, separator)
	if !ok || strings.HasPrefix(password, "//") || placeholder(password) || isOracle && password == "password" {
		return
	}
	isMySQL := strings.HasPrefix(s[i:], "@tcp(") || strings.HasPrefix(s[i:], "@unix(")
	if isMySQL || isOracle || isLogin(user, password, s[i+1:min(len(s), i+window)]) {
		sc.hide(i-len(password), i)
	}
}

// isLogin tells "user:password@host" from an e-mail address after a label, and from an image's digest.
func isLogin(user, password, host string) bool {
	user = user[strings.LastIndexByte(user, '=')+1:]
	if !all(user, isSlug) || listed(user, " mailto email from to cc sip xmpp acct ") || hasPrefixFold(host, "sha256") {
		return false
	}
	hasPath := at(host, skip(host, 0, maxName, isName)) == '/'
	return (fullHost(host) || hasPath) && passwordLike(password) && suspect{text: password}.unmistakable()
}
