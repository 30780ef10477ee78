package secret

// headerStart steps over the bracket and the quote that open a header's value in JSON.
func headerStart(s string, i int) int {
	if at(s, i) == '[' && quoteAt(s, i+1) != "" {
		i++
	}
	return i + len(quoteAt(s, i))
}

// authorization hides the credentials in an Authorization header's value at i,
// and keeps the scheme.
func (sc *scanner) authorization(i int) {
	s := sc.text
	i = headerStart(s, i)
	end := skip(s, i, 24, isSlug)
	if at(s, end) != ' ' {
		if v := bareAt(s, i); isCredentials(v.in(s), at(s, v.to)) && (generated(v.in(s)) || mixed(v.in(s))) {
			sc.hideValue(v)
		}
		return
	}
	scheme, from := s[i:end], skip(s, end, maxGap, isBlank)
	if listed(scheme, " digest oauth aws4-hmac-sha256 signature hawk ") && sc.proof(from) {
		return
	}
	v := bareAt(s, from)
	text := v.in(s)
	if !isCredentials(text, at(s, v.to)) {
		return
	}
	known := listed(scheme, " bearer basic token apikey api-key key bot negotiate ntlm oauth ")
	// "Authorization: Bearer tokens expire" is prose; a header ends after its credentials.
	last := (endsLine(s, v.to) || quoteAt(s, v.to) != "") && !listed(text, descriptions) && !metavariable(text) &&
		!listed(text, " token tokens authentication header scheme credentials only jwt ")
	if generated(text) && (known || !digest(text)) || known && (last || mixed(text)) {
		sc.hideValue(v)
	} else if generated(scheme) {
		sc.hide(i, end)
	}
}

// isCredentials reports whether v, with next after it, could be literal credentials.
func isCredentials(v string, next byte) bool {
	return !placeholder(v) && !location(v) && !expression(v, next)
}

// proof hides the parameter that proves identity in a scheme with a parameter list.
func (sc *scanner) proof(i int) bool {
	s := sc.text
	for limit := i + 2*window; i < limit && !lineBreakAt(s, i); i++ {
		if s[i] != '=' || !endsInProofName(s[:i]) {
			continue
		}
		if v := valueAt(s, i+1); !placeholder(v.in(s)) {
			sc.hideValue(v)
		}
		return true
	}
	return false
}

func endsInProofName(s string) bool {
	return hasSuffixFold(s, "response") || hasSuffixFold(s, "signature") || hasSuffixFold(s, " mac")
}

// cookies hides the values in a list of name=value pairs at i. In Set-Cookie
// the pairs after the first are attributes.
func (sc *scanner) cookies(i int, firstOnly bool) {
	s := sc.text
	i = headerStart(s, i)
	for kept := 0; kept < 64; {
		equals := skip(s, i, maxName, isName)
		if equals == i || at(s, equals) != '=' || at(s, equals+1) == '=' {
			return
		}
		from := equals + 1
		if quote := quoteAt(s, from); isAlnum(at(s, from+len(quote))) {
			from += len(quote)
		}
		to := skip(s, from, window, isCookie)
		if placeholder(s[from:to]) || preference(s[i:equals], s[from:to]) {
			kept++
		} else {
			to = skip(s, to, len(s), isCookie)
			sc.hide(from, to)
		}
		if from > equals+1 {
			to += len(quoteAt(s, to))
		}
		if firstOnly || at(s, to) != ';' {
			return
		}
		i = skip(s, to+1, maxGap, isBlank)
	}
}

// preference reports whether a cookie is one such as "theme=dark", which proves nothing.
func preference(name, v string) bool {
	if len(v) >= minPassword || namesSecret(name) || hasSuffixFold(name, "id") {
		return false
	}
	return len(name) > 1 && !containsFold(name, "sess") && !containsFold(name, "auth")
}

func isCookie(c byte) bool { return c > ' ' && c < 0x7f && c != ';' && c != '\\' && !isQuote(c) }
