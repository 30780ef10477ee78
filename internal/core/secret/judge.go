package secret

import "strings"

// secret reports whether the value is a secret, by the name, the syntax and the value's own form.
func (b *binding) secret(s string) bool {
	v := b.value.in(s)
	if placeholder(v) || location(v) || !b.value.quoted && b.code(s, v) {
		return false
	}
	switch {
	case b.namesSomething(v):
		return false
	case b.kind == maybeKey:
		return b.secretKey(s, v)
	case b.value.quoted:
		return b.secretLiteral(s, v)
	case b.tight:
		return b.secretSetting(s, v)
	}
	return b.secretWord(s, v)
}

// namesSomething reports whether v is the name of a field, a variable, a resource or a currency.
func (b *binding) namesSomething(v string) bool {
	switch name := strings.TrimLeft(b.name, "-"); {
	case sameWords(name, v) && (strings.ContainsAny(name+v, "_-") || b.value.quoted && !b.tight):
		return true
	case name == "secret" && resourceName(v):
		return true
	case strings.EqualFold(name, "token"):
		ticker := len(v) <= 6 && isConstant(v)
		address := len(v) == 42 && strings.HasPrefix(v, "0x")
		if ticker || address {
			return true
		}
	}
	snake := strings.Contains(v, "_") && all(v, func(c byte) bool { return isLower(c) || c == '_' })
	inCode := !b.value.quoted && !b.colon && !isConstant(b.name) && all(b.name, isIdent)
	return snake && inCode && classify(v) != ordinary
}

// sameWords reports whether a and b have the same letters and digits, in any case.
func sameWords(a, b string) bool {
	for i, j := 0, 0; ; i, j = i+1, j+1 {
		i = skip(a, i, len(a), func(c byte) bool { return c == '_' || c == '-' })
		j = skip(b, j, len(b), func(c byte) bool { return c == '_' || c == '-' })
		if i == len(a) || j == len(b) {
			return i == len(a) && j == len(b)
		}
		if a[i]|0x20 != b[j]|0x20 {
			return false
		}
	}
}

// resourceName reports whether v is words joined by dashes, as what a secret store holds is called.
func resourceName(v string) bool {
	plain := all(v, func(c byte) bool { return isLower(c) || isDigit(c) || c == '-' })
	return plain && strings.Contains(v, "-") && !generated(v) && !digest(v)
}

// unspaced reports whether "name:value" can be a binding. More often it is an
// image tag, a file position or a scope.
func (b *binding) unspaced(s string) bool {
	v := b.value.in(s)
	return b.value.quoted || b.quotedName || generated(v) || hasPrefixFold(b.name, "x-") ||
		b.kind == password && mixed(v) && !strings.Contains(v, ":")
}

// code reports whether a value without quotes is an expression. Where a shell
// or a URL sets it, punctuation is more likely to be part of a password.
func (b *binding) code(s, v string) bool {
	next := at(s, b.value.to)
	if !b.tight {
		callee := v[:skip(v, 0, len(v), isLetter)]
		call := len(callee) >= 3 && at(v, len(callee)) == '(' && !generated(callee)
		return call || hexNumber(v) || expression(v, next)
	}
	member := v[strings.LastIndexByte(v, '.')+1:]
	if b.setting(s) && all(v, isName) && !isConstant(member) && !strings.Contains(v, "env.") && !oneOf(next, ",)") {
		return false
	}
	return expression(v, next)
}

// setting reports whether "name=" is an environment variable, a flag, or part
// of a query or connection string.
func (b *binding) setting(s string) bool {
	return isConstant(b.name) || b.name[0] == '-' || oneOf(at(s, b.start-1), "?&;") && !strings.Contains(b.name, ".")
}

// secretKey judges the value of a name as vague as "key".
func (b *binding) secretKey(s, v string) bool {
	if len(v) < 16 || !generated(v) || !all(v, func(c byte) bool { return isAnyBase64(c) || oneOf(c, "%.:") }) {
		return false
	}
	inQuery := b.tight && oneOf(at(s, b.start-1), "?&;")
	environment := isConstant(b.name) && (strings.Contains(b.name, "_") || b.tight && !digest(v))
	return environment || apiKey(s, b.start) || !digest(v) && (inQuery || hasSuffixFold(b.name, "auth"))
}

// secretLiteral judges a value in quotes.
func (b *binding) secretLiteral(s, v string) bool {
	switch {
	case len(v) == 1 && strings.EqualFold(b.name, "accesskey"): // HTML's shortcut key
		return false
	case b.tight && isConstant(b.name):
		return true
	case describing(v), b.kind == password && b.caption(v):
		return false
	case strings.Contains(v, " ") && b.kind == password:
		return !containsFold(v, "password") || isDigit(v[len(v)-1]) // else a label or a message
	case strings.Contains(v, " "):
		speech := b.colon && !b.quotedName && !startsLine(s, b.start)
		return b.kind == credential && !speech && !namesSecret(v)
	case b.fieldName(v):
		return false
	case b.kind == token:
		return generated(v) || len(v) >= 6 && mixed(v) && all(v, isName) || b.tight && b.name[0] == '-'
	}
	return true
}

// caption reports whether the literal v is what a form shows for a password, in any language.
func (b *binding) caption(v string) bool {
	if mixed(v) {
		return false
	}
	for _, label := range &foreignLabels {
		if containsFold(v, label) {
			return true
		}
	}
	rest, _ := lastWord(b.name)
	_, verb := lastWord(rest)
	return isUpper(v[0]) && listed(verb, " change confirm enter repeat reset update ")
}

// fieldName reports whether the literal v is itself the name of a field or a
// variable, as in envToken = "GITHUB_TOKEN".
func (b *binding) fieldName(v string) bool {
	if !all(v, isName) || some(v, isDigit) || !namesSecret(v) || v == "password" || v == "secret" {
		return false
	}
	return strings.EqualFold(v, b.name) || isConstant(v)
}

// secretSetting judges the value in "name=value".
func (b *binding) secretSetting(s, v string) bool {
	switch {
	case generated(v):
		return true
	case listed(v, descriptions), technical(v), b.name[0] == '-' && metavariable(v):
		return false
	case b.kind != password && len(v) < 6 && all(v, isDigit):
		return false // a count
	case b.setting(s):
		return true
	case all(v, isIdent) && oneOf(at(s, b.value.to), ",)") && (!mixed(v) || namesSecret(v)):
		return false // a keyword argument
	case strings.HasPrefix(b.name, "self."), strings.HasPrefix(b.name, "this."):
		return false
	case b.kind == token && classify(v) != ordinary:
		return false // another variable
	}
	return b.kind > token || mixed(v) || strings.EqualFold(b.name, "pwd")
}

// secretWord judges a value without quotes after ": " or " = ", where YAML and
// INI files look just like code and prose.
func (b *binding) secretWord(s, v string) bool {
	variable := all(v, isIdent) && namesSecret(v)
	switch {
	case variable && some(v, isDigit) && isLetter(v[len(v)-1]) && classify(v) != ordinary:
		return false // rsa2048PrivateKey
	case generated(v):
		return !variable || some(v, isDigit) && len(v) >= 20
	case describing(v):
		return false
	case b.kind > token && listed(v, weakPasswords):
		return endsLine(s, b.value.to)
	case b.customHeader(s), b.colon && b.kind > token && strangeWord(v) && !variable:
		return true
	}
	alone := endsLine(s, b.value.to) && (startsLine(s, b.start) || isConstant(b.name) && b.kind > token)
	switch {
	case all(v, isDigit):
		return b.kind == password && len(v) >= 4 && (alone || b.quotedName)
	case mixed(v):
		code := all(v, isIdent) && (oneOf(at(s, b.value.to), ",;)}") && variable || !b.colon && !alone)
		sentence := b.kind != password && b.midSentence(s)
		return len(v) >= 6 && !code && !sentence && (b.kind > token || alone && !variable && b.colon)
	}
	if !b.colon {
		return alone && b.kind > token && (strangeWord(v) && !variable || b.kind == password && inSection(s, b.start))
	}
	return alone && b.secretScalar(v)
}

// inSection reports whether the line that starts at i is a setting under the heading of an INI file.
func inSection(s string, i int) bool {
	const mostLines = 12
	for range mostLines {
		if at(s, i-1) != '\n' {
			return false
		}
		start, _ := rowStart(s, i-1)
		line := strings.TrimSpace(s[start:i])
		if len(line) > 2 && line[0] == '[' && line[len(line)-1] == ']' {
			return true
		}
		if !strings.Contains(line, "=") {
			return false
		}
		i = start
	}
	return false
}

// customHeader reports whether the binding is a whole header such as "X-Token: word".
func (b *binding) customHeader(s string) bool {
	if !b.colon || !hasPrefixFold(b.name, "x-") {
		return false
	}
	return quoteAt(s, b.value.to) != "" || endsLine(s, b.value.to)
}

// midSentence reports whether the binding has words in lower case on both sides.
func (b *binding) midSentence(s string) bool {
	return isLower(at(s, b.start-2)) && at(s, b.value.to) == ' ' && isLower(at(s, b.value.to+1))
}

// secretScalar judges a plain word that ends a "name: word" line: YAML, unless
// the word is a type or a variable, or the name could start a sentence.
func (b *binding) secretScalar(v string) bool {
	compound := strings.ContainsAny(b.name, "_-")
	switch {
	case isConstant(b.name):
		return b.kind > token || compound
	case !all(v, isName), namesSecret(v) && some(v, isUpper):
		return false
	case b.kind == password:
		return b.name != "passwd" // nsswitch.conf
	}
	return b.kind == credential && compound && v != b.name
}

// metavariable reports whether v is how a usage line names an argument.
func metavariable(v string) bool { return isConstant(v) && all(v, isSlug) && !some(v, isDigit) }
