package secret

import "strings"

// A binding is a name, a separator and a value, in any language or file format.
type binding struct {
	kind       kind
	name       string
	start      int  // of the name
	quotedName bool // as in JSON
	colon      bool
	tight      bool // "name=value": a shell, a query string or a connection string
	value      value
}

// assignment hides the value after the "=" or ":" at i if the name before it calls for that.
func (sc *scanner) assignment(i int) {
	s := sc.text
	after, ok := separatorEnd(s, i)
	if !ok {
		return
	}
	b := nameBefore(s, i)
	if b.kind == ordinary {
		return
	}
	from := skip(s, after, maxGap, isBlank)
	b.colon = s[i] == ':' && after == i+1
	b.tight = s[i] == '=' && after == i+1 && b.start+len(b.name) == i
	if b.tight && from > after && quoteAt(s, from) == "" {
		return // "PASSWORD= make" sets it to nothing
	}
	switch b.kind {
	case authorization:
		sc.authorization(from)
	case cookie:
		sc.cookies(from, hasSuffixFold(b.name, "set-cookie"))
	default:
		b.value = b.valueAt(s, from)
		// "name:word" is also an image tag, a file position or a scope.
		if b.colon && from == after && !b.value.quoted && !generated(b.value.in(s)) && !hasPrefixFold(b.name, "x-") {
			return
		}
		if b.secret(s) {
			sc.hideValue(b.value)
		}
	}
}

// separatorEnd returns the end of the "=", ":", ":=" or "=>" at i. Comparisons are not separators.
func separatorEnd(s string, i int) (int, bool) {
	switch next := at(s, i+1); {
	case next == s[i]:
		return 0, false
	case s[i] == ':' && next == '=', s[i] == '=' && next == '>':
		return i + 2, true
	}
	return i + 1, true
}

// nameBefore reads and classifies the name that precedes the separator at i.
func nameBefore(s string, i int) binding {
	var b binding
	end := skipBack(s, i, maxGap, isBlank)
	if at(s, end-1) == ']' && isQuote(at(s, end-2)) {
		end--
	}
	if isQuote(at(s, end-1)) {
		b.quotedName = true
		end = skipBack(s, end-1, maxEscapes, isBackslash)
	}
	b.start = nameStart(s, end)
	b.name = s[b.start:end]
	b.kind = classify(b.name)
	switch {
	case b.kind != ordinary:
		// "/etc/passwd: denied" is a path; `ok ? "token" : "word"` is a choice.
		if s[i] == ':' && (at(s, b.start-1) == '/' || strings.HasSuffix(s[:b.start], `? "`) || strings.HasSuffix(s[:b.start], `? '`)) {
			b.kind = ordinary
		}
	case b.name == "value" || b.name == "Value":
		b.kind, b.name = pairedName(s, b.start)
	case s[i] == '=' && (b.name == "str" || b.name == "string") && isBlank(at(s, b.start-1)):
		// A declaration has a type between the name and the value.
		end = skipBack(s, b.start, 2, func(c byte) bool { return c == ' ' || c == ':' })
		b.start = nameStart(s, end)
		b.name = s[b.start:end]
		b.kind = classify(b.name)
	}
	return b
}

func nameStart(s string, end int) int {
	start := skipBack(s, end, maxName, isName)
	if start < end && at(s, start-1) == '\\' {
		start += escapeLen(s[start-1:end]) - 1
	}
	return start
}

// pairedName classifies the name in "name: DB_PASSWORD" when "value" follows at i,
// as in Kubernetes manifests and .NET settings.
func pairedName(s string, i int) (kind, string) {
	gap := func(c byte) bool { return c <= ' ' || isQuote(c) || oneOf(c, `,\:=`) }
	end := skipBack(s, i, maxGap, gap)
	start := nameStart(s, end)
	label := s[:skipBack(s, start, 8, gap)]
	if !hasSuffixFold(label, "name") && !hasSuffixFold(label, "key") {
		return ordinary, ""
	}
	return classify(s[start:end]), s[start:end]
}

// valueAt reads the binding's value, with the forms that only some syntaxes have.
func (b *binding) valueAt(s string, i int) value {
	v := valueAt(s, i)
	switch {
	case v.quoted || v.open:
	case b.colon && oneOf(at(s, i), "|>") && all(s[i+1:max(v.to, i+1)], func(c byte) bool { return c == '-' }) && at(s, v.to) == '\n':
		if indented := skip(s, v.to+1, maxGap, isBlank); indented > v.to+1 { // a YAML block
			return bareAt(s, indented)
		}
	case b.tight && at(s, b.start-1) == ';':
		// In a connection string the value runs to the semicolon, spaces included.
		end := skip(s, i, maxName, func(c byte) bool { return c >= ' ' && !isQuote(c) && !oneOf(c, ";=") })
		if at(s, end) == ';' && !isConstant(b.name) {
			v.to = end
			v.from = i
		}
	}
	return v
}

// secret weighs the name, the syntax and the look of the value.
func (b *binding) secret(s string) bool {
	v := b.value.in(s)
	if placeholder(v) || location(v) || !b.value.quoted && expression(v, at(s, b.value.to)) {
		return false
	}
	switch {
	case b.kind == maybeKey:
		return b.secretKey(s, v)
	case b.value.quoted:
		return b.secretLiteral(s, v)
	case b.tight:
		return b.secretSetting(s, v)
	}
	return b.secretWord(s, v)
}

// secretKey judges the value of a name as vague as "key".
func (b *binding) secretKey(s, v string) bool {
	if len(v) < 16 || !generated(v) || !all(v, func(c byte) bool { return isAnyBase64(c) || oneOf(c, "%.:") }) {
		return false
	}
	inQuery := b.tight && oneOf(at(s, b.start-1), "?&;")
	environment := isConstant(b.name) && strings.Contains(b.name, "_")
	return environment || !digest(v) && (inQuery || hasSuffixFold(b.name, "auth"))
}

// secretLiteral judges a value in quotes.
func (b *binding) secretLiteral(s, v string) bool {
	exported := b.tight && isConstant(b.name)
	switch {
	case exported:
		return true
	case listed(v, descriptions):
		return false
	case strings.Contains(v, " "):
		// A label, a message or reported speech, unless it is set like a password.
		setting := !b.colon || b.quotedName || startsLine(s, b.start) || b.kind == password
		return b.kind > token && setting && !containsFold(v, "password") && (b.kind == password || !namesSecret(v))
	case namesSecret(v) && all(v, isName) && !some(v, isDigit) && (strings.EqualFold(v, b.name) && v != "password" || isConstant(v) || classify(v) != ordinary && isConstant(b.name)):
		return false // the name of a field or variable
	case b.kind == token:
		return generated(v) || len(v) >= 6 && mixed(v) && all(v, isName) || b.tight && b.name[0] == '-'
	}
	return true
}

// secretSetting judges the value in "name=value".
func (b *binding) secretSetting(s, v string) bool {
	switch {
	case generated(v):
		return true
	case listed(v, descriptions), b.name[0] == '-' && metavariable(v), b.kind != password && len(v) < 6 && all(v, isDigit):
		return false
	case isConstant(b.name), b.name[0] == '-', oneOf(at(s, b.start-1), "?&;"):
		return true
	case all(v, isIdent) && oneOf(at(s, b.value.to), ",)") && (!mixed(v) || namesSecret(v)):
		return false // a keyword argument
	case strings.HasPrefix(b.name, "self."), strings.HasPrefix(b.name, "this."):
		return false
	}
	return b.kind > token || mixed(v) || strings.EqualFold(b.name, "pwd")
}

// secretWord judges a value without quotes after ": " or " = ", where YAML and
// INI files look just like code and prose.
func (b *binding) secretWord(s, v string) bool {
	variable := all(v, isIdent) && namesSecret(v)
	switch {
	case generated(v):
		return !variable || some(v, isDigit) && len(v) >= 20
	case listed(v, descriptions), listed(v, technicalWords):
		return false
	case b.kind > token && listed(v, weakPasswords):
		return endsLine(s, b.value.to)
	case b.colon && hasPrefixFold(b.name, "x-") && (isQuote(at(s, b.value.to)) || quoteAt(s, b.value.to) != "" || endsLine(s, b.value.to)):
		return true
	}
	alone := endsLine(s, b.value.to) && (startsLine(s, b.start) || isConstant(b.name) && b.kind > token)
	switch {
	case all(v, isDigit):
		return b.kind == password && len(v) >= 4 && alone
	case mixed(v):
		code := all(v, isIdent) && (oneOf(at(s, b.value.to), ",;)") && variable || !b.colon && !alone)
		return len(v) >= 6 && !code && (b.kind > token || alone && !variable && b.colon)
	case !b.colon || !alone:
		return false
	}
	// A plain word alone on its line: YAML, unless it is a type or a variable.
	if isConstant(b.name) {
		return b.kind > token || strings.Contains(b.name, "_")
	}
	return b.kind == password && (!variable || v == "secret" || v == "password") && all(v, isName)
}

// metavariable reports whether v is how a usage line names an argument.
func metavariable(v string) bool { return isConstant(v) && all(v, isSlug) && !some(v, isDigit) }

// element hides the content of an XML element such as <password>, whose ">" is at i.
func (sc *scanner) element(i int) {
	s := sc.text
	start := skipBack(s, i, maxName, isName)
	if at(s, start-1) != '<' {
		return
	}
	if k := classify(s[start:i]); k != password && k != credential {
		return
	}
	end := skip(s, i+1, len(s), func(c byte) bool { return c != '<' && c != '\n' })
	if strings.HasPrefix(s[end:], "</") && strings.HasPrefix(s[end+2:], s[start:i]) && !placeholder(s[i+1:end]) {
		sc.hide(i+1, end)
	}
}
