package secret

import (
	"strings"

	"github.com/baton/baton/internal/core/secret/spelling"
)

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
		sc.plainName(b, after)
		return
	}
	b.colon = s[i] == ':' && after == i+1
	if b.colon && strings.HasPrefix(s[after:], "** ") { // a bold label in Markdown
		after += len("**")
	}
	from := skip(s, after, maxGap, isBlank)
	b.tight = s[i] == '=' && after == i+1 && b.start+len(b.name) == i
	if b.colon && at(s, after) == '-' && strings.HasSuffix(s[:b.start], "${") { // a default, "${name:-value}"
		b.colon = false
		b.tight = true
		after++
		from = after
	}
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
		if b.secret(s) && (!b.colon || from > after || b.unspaced(s)) {
			sc.hideValue(b.value)
		}
	}
}

// plainName handles a name that does not end in a telling word. Its separator ends at i.
func (sc *scanner) plainName(b binding, i int) {
	s := sc.text
	switch {
	case b.name == "data":
		sc.manifestData(b.start, i)
	case b.name == "code" && at(s, i-1) == '=' && oneOf(at(s, b.start-1), "?&"): // of OAuth, or an Azure function
		if v := bareAt(s, i); v.to-v.from >= minKey && generated(v.in(s)) && !placeholder(v.in(s)) {
			sc.hideValue(v)
		}
	case isUpper(at(b.name, 0)) && isConstant(b.name):
		v := valueAt(s, skip(s, i, 1, isBlank))
		if strangeWord(v.in(s)) && tells(b.name) >= credential {
			sc.hideValue(v)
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
		end = skipBack(s, end-1, spelling.MaxEscapes, isBackslash)
	}
	b.start = nameStart(s, end)
	b.name = s[b.start:end]
	b.kind = classify(b.name)
	switch {
	case b.kind != ordinary:
		if lookalike(s[:b.start], b.name, s[i]) {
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

// lookalike reports whether a telling name means something else after this text.
func lookalike(before, name string, separator byte) bool {
	if name == "PWD" { // the shell's, unless in a connection string
		return !strings.HasSuffix(before, ";")
	}
	if strings.HasSuffix(before, "s/") && !isAlnum(at(before, len(before)-3)) { // a pattern for sed
		return true
	}
	if separator == '=' && strings.HasSuffix(before, "/") && strings.Contains(lastBytes(before, maxName), "s/"+name) {
		return true // and its replacement
	}
	// A test's verdict, the end of a path ("/etc/passwd: denied"), or a branch of "?:".
	return separator == ':' && (name == "PASS" || strings.HasSuffix(before, "/") ||
		strings.HasSuffix(before, `? "`) || strings.HasSuffix(before, `? '`))
}

// nameStart returns the start of the name that ends at end. An escape such as \n is no part of it.
func nameStart(s string, end int) int {
	return afterEscape(s, skipBack(s, end, maxName, isName), end)
}

// afterEscape returns where s[start:end] begins if its first letter is that of an escape, or else start.
func afterEscape(s string, start, end int) int {
	if start < end && at(s, start-1) == '\\' {
		return start + escapeLen(s[start-1:end]) - 1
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
	case b.colon && opensYAMLBlock(s, i, v.to):
		if indented := skip(s, v.to+1, maxGap, isBlank); indented > v.to+1 {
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

// opensYAMLBlock reports whether s[from:to] is "|", ">-" or the like, at the end of a line.
func opensYAMLBlock(s string, from, to int) bool {
	if !oneOf(at(s, from), "|>") || at(s, to) != '\n' {
		return false
	}
	return all(s[from+1:max(to, from+1)], func(c byte) bool { return c == '-' })
}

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
