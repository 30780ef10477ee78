package secret

import "strings"

// minKeyLine is the shortest run of base64 taken for key material. Full lines
// have 64 or more characters; English words have far fewer.
const minKeyLine = 20

// privateKey hides the body of a PEM, OpenSSH or PGP private key whose BEGIN or
// END line starts at i. Those lines stay, to say what was there.
func (sc *scanner) privateKey(i int) bool {
	if from, ok := armour(sc.text, i, "-----BEGIN "); ok {
		return sc.hide(keyAfter(sc.text, from))
	}
	if _, ok := armour(sc.text, i, "-----END "); ok {
		// The tail of a command's output may start in the middle of a key.
		from, to := keyBefore(sc.text[sc.done:i])
		return sc.hide(sc.done+from, sc.done+to)
	}
	return false
}

// armour returns the end of a private key's boundary line that starts at i.
func armour(s string, i int, opening string) (end int, ok bool) {
	if !strings.HasPrefix(s[i:], opening) {
		return 0, false
	}
	end = skip(s, i+len(opening), 40, func(c byte) bool { return isUpperAlnum(c) || c == ' ' })
	ok = strings.Contains(s[i:end], "PRIVATE KEY") && strings.HasPrefix(s[end:], "-----")
	return end + len("-----"), ok
}

// keyAfter returns the extent of the key material that follows a BEGIN line.
//
// Long runs of base64 are key material. Between them it allows what listings,
// diffs, string literals and armour headers add, up to a budget, so the key
// ends at its END line or, if it was cut off, where other text takes over.
func keyAfter(s string, i int) (from, to int) {
	const maxDecoration, fullLine = 240, 60
	end := len(s)
	if n := strings.Index(s[i:], "-----"); n >= 0 {
		end = i + n
	}
	closed := strings.HasPrefix(s[end:], "-----END")
	s = s[:end]
	limit := i + maxDecoration
	words := 0 // since the last key line, outside headers
	tail := 0  // end of the last short run that may belong to the key
	for i < min(len(s), limit) {
		if !isBase64(s[i]) {
			i += escapeLen(s[i:])
			continue
		}
		end := skip(s, i, len(s), isBase64)
		switch run := s[i:end]; {
		case from == 0 && listed(run, " proc dek version comment hash charset ") && oneOf(at(s, end), ":-"):
			// A header ends with its line, or at the key if line breaks were lost.
			for end < limit && !lineBreakAt(s, end) && skip(s, end, fullLine, isBase64) < end+fullLine {
				end++
			}
		case len(run) >= fullLine, words == 0 && keyLine(s, run, end):
			if from == 0 {
				from = i
			}
			to = end
			limit = end + maxDecoration
			words = 0
		case some(run, isLetter):
			words++
			tail = end
		}
		i = end
	}
	if to > 0 && closed && i >= len(s) {
		to = max(to, tail)
	}
	return from, to
}

// keyLine reports whether a run that ends at end is a short line of a key: the
// last one, or one that was cut off.
func keyLine(s, run string, end int) bool {
	if len(run) >= minKeyLine && some(run, isUpper) {
		return true
	}
	return generatedFragment(run) && (lineBreakAt(s, end) || strings.HasPrefix(s[end:], "..") || isQuote(s[end]))
}

// generatedFragment reports whether a short run is more like base64 than like a word.
func generatedFragment(run string) bool {
	return some(run[1:], isUpper) && some(run, isLower) || len(run) > 2 && strings.HasSuffix(run, "=")
}

// keyBefore returns the extent of the lines of base64 that s ends with.
func keyBefore(s string) (from, to int) {
	found := false // a full line
	short := 0
	for i := len(s); ; {
		end := lineEndBefore(s, i)
		start := skipBack(s, end, end, isBase64)
		if at(s, start-1) == '\\' && start < end && s[start] == 'n' {
			start++
		}
		if start == end || end == i {
			break
		}
		if to == 0 {
			to = end
		}
		switch {
		case end-start >= minKeyLine:
			from = start
			found = true
		case found && start == 0 && generatedFragment(s[:end]): // the text starts within a line
			return 0, to
		case found:
			return from, to
		case short == 2: // only the last line and a PGP checksum are short
			return 0, 0
		default:
			short++
		}
		i = start
	}
	if !found {
		return 0, 0
	}
	return from, to
}

// lineEndBefore steps back from i over indentation and one line break. It
// returns i if there is no line break.
func lineEndBefore(s string, i int) int {
	before := s[:skipBack(s, i, maxGap, isBlank)]
	for _, br := range [...]string{"\r\n", "\n", `\r\n`, `\n`} {
		if strings.HasSuffix(before, br) {
			return len(before) - len(br)
		}
	}
	return i
}
