package secret

import "strings"

// This file has the secrets that are known by their place in a record, a table or a manifest.

// inSecretRecord reports whether another member of the record says that w, its value, is a secret.
// That member ends before i.
func inSecretRecord(s string, i int, w suspect) bool {
	const reach = 400
	for limit := i - reach; i > limit; {
		word, ok := wordEndingBefore(s, i)
		if !ok || startsRecord(word.gap) || hasPrefixFold(word.text, "value") {
			return false
		}
		switch {
		case word.text == "SecureString":
			return true
		case w.isEncodedKey() && word.text == "keyName":
			return true
		case !w.mayBeCommit() && w.fits(tells(word.text)):
			return true
		}
		i = word.start
	}
	return false
}

// namedLater is [inSecretRecord] for a name or a type that comes after the value, in JSON.
func namedLater(s string, w suspect) bool {
	rest := s[w.to:skip(s, w.to, window, func(c byte) bool { return c != '}' && c != '{' })]
	if !w.quoted || w.mayBeCommit() {
		return false
	}
	if strings.Contains(rest, `"SecureString"`) || strings.Contains(rest, `"httpOnly"`) && w.isKey() {
		return true
	}
	_, name, _ := strings.Cut(rest, `ame": "`)
	return w.fits(tells(name[:skip(name, 0, maxName, isName)]))
}

// startsRecord reports whether a gap between two words has the end of one record or the start of the next.
func startsRecord(gap string) bool {
	return strings.Contains(gap, "}") || strings.Contains(gap, "/>") || strings.Contains(gap, "- ") ||
		strings.Contains(gap, "\n\n")
}

// maxRow is the longest line that is taken for a row of a table.
const maxRow = 300

// inSecretColumn reports whether w is a cell of a table or a CSV file, under a heading that tells of a secret.
func inSecretColumn(s string, w suspect) bool {
	const maxRows = 20
	bar := skipBack(s, w.from, maxGap, func(c byte) bool { return c == ' ' }) - 1
	if !oneOf(at(s, bar), "|,\t") {
		return false
	}
	separator := s[bar : bar+1]
	start, ok := rowStart(s, bar)
	column := strings.Count(s[start:w.from], separator)
	for rows := 0; ok && start > 0 && rows < maxRows; rows++ {
		end := start - 1
		start, ok = rowStart(s, end)
		row := s[start:end]
		if row != "" && !some(row, isAlnum) {
			continue // a rule
		}
		if strings.Count(row, separator) < column {
			return false
		}
		heading := cell(row, separator, column)
		if column > 0 && all(heading, isSlug) && !some(heading, isDigit) {
			return w.fits(classifyValue(heading))
		}
	}
	return false
}

// rowStart returns the start of the line that includes i, if that is near enough.
func rowStart(s string, i int) (int, bool) {
	start := skipBack(s, i, maxRow, func(c byte) bool { return c != '\n' })
	return start, i-start < maxRow
}

func cell(row, separator string, column int) string {
	for range column {
		_, row, _ = strings.Cut(row, separator)
	}
	row, _, _ = strings.Cut(row, separator)
	return strings.TrimSpace(row)
}

// manifestData hides the values under "data" in a Kubernetes Secret, in YAML or JSON. That name starts
// at name, and its colon ends at i.
func (sc *scanner) manifestData(name, i int) {
	s := sc.text
	i = skip(s, i, 3, func(c byte) bool { return oneOf(c, " {\r") })
	checked := false
	indent := name - skipBack(s, name, maxGap, func(c byte) bool { return c == ' ' || c == '"' })
	for at(s, i) == '\n' {
		key := skip(s, i+1, maxGap, func(c byte) bool { return c == ' ' || c == '"' })
		colon := skip(s, key, maxName, func(c byte) bool { return isName(c) || c == '"' })
		if key-i-1 <= indent || at(s, colon) != ':' {
			return
		}
		from := skip(s, colon+1, 2, func(c byte) bool { return c == ' ' || isQuote(c) })
		if !checked && (!isAlnum(at(s, from)) && !isQuote(at(s, from)) || !inSecretManifest(s, i)) {
			return
		}
		checked = true
		to := skip(s, from, len(s), isBase64)
		if (to-from)%4 == 0 && !placeholder(s[from:min(to, from+window)]) {
			sc.hide(from, to)
		}
		i = skip(s, to, window, func(c byte) bool { return c != '\n' })
	}
}

// inSecretManifest reports whether the document that includes i has the kind Secret.
func inSecretManifest(s string, i int) bool {
	const reach = 2 << 10
	before, after := s[max(0, i-reach):i], s[i:min(len(s), i+4*reach)]
	before = before[strings.LastIndex(before, "\n---")+1:]
	after, _, _ = strings.Cut(after, "\n---")
	// People write the kind above the data, and kubectl prints it below.
	if n := max(strings.LastIndex(before, "kind: "), strings.LastIndex(before, `"kind": `)); n >= 0 {
		if !strings.Contains(before[n:], "apiVersion") {
			return kindIsSecret(before[n:])
		}
	}
	_, rest, _ := strings.Cut(after, "kind")
	return kindIsSecret(rest)
}

// kindIsSecret reports whether the value after the first colon of s is "Secret".
func kindIsSecret(s string) bool {
	_, value, _ := strings.Cut(s, ": ")
	value = strings.TrimPrefix(value, `"`)
	return value[:skip(value, 0, maxName, isAlnum)] == "Secret"
}

// pgpass hides the password in a line of a .pgpass file, "host:port:database:user:password". The colon
// at i is the first.
func (sc *scanner) pgpass(i int) bool {
	s := sc.text
	field := func(c byte) bool { return isName(c) || c == '*' || c == '@' }
	end := skip(s, i+1, 5, func(c byte) bool { return isDigit(c) || c == '*' })
	port := s[i+1 : end]
	if at(s, end) != ':' || port != "*" && len(port) < 4 {
		return false
	}
	for range 2 { // the database and the user
		name := end + 1
		end = skip(s, name, maxName, field)
		if at(s, end) != ':' || !isLetter(s[name]) && s[name] != '*' {
			return false
		}
	}
	host := skipBack(s, i, window, field)
	v := bareAt(s, end+1)
	text := v.in(s)
	if host == i || !endsLine(s, v.to) && quoteAt(s, v.to) == "" || placeholder(text) || text == "password" {
		return false
	}
	usual := port == "*" || strings.HasPrefix(port, "543") || port == "6432"
	inFile := listed(s[host+strings.LastIndexByte(s[host:i], '.')+1:i], extensions) // a line that grep found
	return (usual && !inFile || passwordLike(text)) && sc.hide(v.from, v.to)
}
