package secret

import "strings"

// window is how much of a value is read to judge it.
const window = 200

// A value is the text given to a name, without its quotes.
type value struct {
	from, to int
	quoted   bool
	open     bool // it goes on past the window
}

func (v value) in(s string) string { return s[v.from:min(v.to, v.from+window)] }

// valueAt reads the value that starts at i. It is empty if there is none.
func valueAt(s string, i int) value {
	if oneOf(at(s, i), "br") && isQuote(at(s, i+1)) { // a byte or raw string
		i++
	}
	quote := quoteAt(s, i)
	if quote == "" {
		return bareAt(s, i)
	}
	if strings.HasPrefix(s[i:], `"""`) || strings.HasPrefix(s[i:], `'''`) {
		quote = s[i : i+3]
	}
	from := i + len(quote)
	to, closed := closingQuote(s, from, quote)
	// In `"Password: " + x + "!"` the first quote ends a string.
	text := s[from:min(to, from+window)]
	code := oneOf(at(text, 0), " \t,;)]}") || oneOf(at(text, 0), "+.") && s[to-1] == text[0]
	if code && (!generated(text) || strings.Contains(text, " ")) {
		return value{}
	}
	if !closed {
		return bareAt(s, from)
	}
	if isAlnum(at(s, to+len(quote))) {
		return value{}
	}
	return value{from: from, to: to, quoted: true}
}

// closingQuote finds the quote that ends a string on its line.
func closingQuote(s string, i int, quote string) (end int, ok bool) {
	for ; i < len(s) && s[i] != '\n'; i++ {
		switch {
		case s[i] == quote[0] && strings.HasPrefix(s[i:], quote):
			return i, true
		case s[i] == '\\' && len(quote) == 1:
			i++
		case s[i] == '\\':
			// A quote escaped more deeply is content; one escaped less ends an outer string.
			run := skip(s, i, len(s), isBackslash)
			if at(s, run) == quote[len(quote)-1] && run-i < len(quote) {
				return i, false
			}
			i = run
		case s[i] == quote[len(quote)-1] && quote[0] == '\\':
			return i, false
		}
	}
	return min(i, len(s)), false
}

// bareAt reads a value without quotes, as far as the window.
func bareAt(s string, i int) value {
	if oneOf(at(s, i), ",;") { // the "=" was base64 padding, or the value is empty
		return value{from: i, to: i}
	}
	to := bareEnd(s, i, window)
	if to == i+window {
		return value{from: i, to: to, open: true}
	}
	return value{from: i, to: i + len(trimPunctuation(s[i:to]))}
}

// bareEnd returns the end of a value without quotes, reading at most limit bytes from i.
func bareEnd(s string, i, limit int) int {
	for end := min(len(s), i+limit); i < end && !endsBare(s, i); {
		i++
	}
	return i
}

// endsBare reports whether a value without quotes ends at i. Passwords contain
// separators too, so one counts only if what follows it is not more password.
func endsBare(s string, i int) bool {
	switch c := s[i]; c {
	case '"', '`':
		return true
	case '\'':
		return !isAlnum(at(s, i+1)) || !isAlnum(at(s, i-1))
	case '\\':
		return lineBreakAt(s, i) || quoteAt(s, i) != "" || at(s, i+1) <= ' ' || at(s, i+1) == 't'
	case '<':
		return at(s, i+1) == '/'
	case '&', ';', ',', '|':
		next := skip(s, i+1, maxName, isName)
		if c == ';' && at(s, next) == ' ' && isUpper(at(s, i+1)) { // ";User Id="
			next = skip(s, next+1, maxName, isLetter)
		}
		return at(s, i+1) == c || next > i+1 && at(s, next) == '=' && at(s, next+1) != '='
	case 0xe2, 0xe3, 0xef: // dashes, typographic quotes and CJK punctuation
		rest := s[i:]
		return strings.HasPrefix(rest, "—") || strings.HasPrefix(rest, "”") ||
			strings.HasPrefix(rest, "\xe3\x80") || strings.HasPrefix(rest, "\xef\xbc")
	default:
		return c <= ' '
	}
}

// trimPunctuation drops what the surrounding sentence or code added to the end of v.
func trimPunctuation(v string) string {
	for range 8 {
		if v == "" || strings.HasSuffix(v, "...") {
			break
		}
		last := v[len(v)-1]
		pair := strings.IndexByte(")]}", last)
		if !oneOf(last, ".,;:") && (pair < 0 || strings.IndexByte(v, "([{"[pair]) >= 0) {
			break
		}
		v = v[:len(v)-1]
	}
	return v
}

// hideValue hides v to its very end.
func (sc *scanner) hideValue(v value) {
	if v.open {
		v.to = bareEnd(sc.text, v.to, len(sc.text))
	}
	sc.hide(v.from, v.to)
}
