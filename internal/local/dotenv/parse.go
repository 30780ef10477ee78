package dotenv

import (
	"cmp"
	"strings"
)

// parse returns the NAME=VALUE pairs of a .env file. Programs that read such files differ on quotes and
// comments, so a variable gets a pair for each value that it could have. One that is commented out counts:
// it is often the production value.
func parse(text string) (pairs []string) {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	earlier := map[string]string{}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		name, start := nameOf(line)
		if name == "" {
			text = rest
			continue
		}
		values, end := valuesAt(text[start:])
		for _, value := range values {
			pairs = append(pairs, name+"="+value)
		}
		value := values[0]
		if strings.Contains(value, "${") {
			pairs = append(pairs, name+"="+expand(value, nil))
			value = expand(value, earlier)
			pairs = append(pairs, name+"="+value)
		}
		earlier[name] = value
		_, text, _ = strings.Cut(text[start+end:], "\n")
	}
	return pairs
}

// expand replaces each ${NAME} or ${NAME:-default} in value with that variable's value, or else the default.
func expand(value string, variables map[string]string) string {
	const mostReferences, longest = 16, 8 << 10
	for range mostReferences {
		start := strings.LastIndex(value, "${") // the innermost
		if start < 0 || len(value) > longest {
			break
		}
		reference, after, closed := strings.Cut(value[start+len("${"):], "}")
		if !closed {
			break
		}
		name, fallback := reference, ""
		if i := strings.IndexAny(reference, "-=?+"); i >= 0 {
			name = strings.TrimSuffix(reference[:i], ":")
			if reference[i] != '?' { // after that comes an error's message
				fallback = strings.Trim(reference[i+1:], `"'`)
			}
		}
		value = value[:start] + cmp.Or(variables[name], fallback) + after
	}
	return value
}

// nameOf returns the name that a line sets, or "", and where its value starts.
func nameOf(line string) (name string, value int) {
	separator := strings.IndexAny(line, "=:")
	if separator < 0 {
		return "", 0
	}
	words := strings.Fields(strings.TrimLeft(line[:separator], "# \t"))
	if len(words) != 1 && (len(words) != 2 || words[0] != "export" && words[0] != "set") {
		return "", 0
	}
	return words[len(words)-1], len(line) - len(strings.TrimLeft(line[separator+1:], " \t"))
}

var unescaper = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\'`, `'`, `\\`, `\`, `\$`, `$`, `$$`, `$`)

// valuesAt returns the readings of the value that s starts with, and where it ends.
func valuesAt(s string) (values []string, end int) {
	if closing := closingQuote(s); closing > 0 {
		quoted := s[1:closing]
		return []string{quoted, unescaper.Replace(quoted)}, closing
	}
	line, _, _ := strings.Cut(s, "\n")
	value, _, _ := strings.Cut(strings.ReplaceAll(line, "\t#", " #"), " #")
	value = strings.Trim(value, " \t\"'`")
	beforeHash, _, _ := strings.Cut(value, "#")
	return []string{value, beforeHash, unescaper.Replace(value)}, len(line)
}

// closingQuote returns the index of the quote that closes the one which s starts with, or 0. That may
// be on a later line. But if more follows it there, it opens another value, and this one was left open.
func closingQuote(s string) int {
	if s == "" || !strings.ContainsAny(s[:1], "\"'`") {
		return 0
	}
	for i := 1; i < len(s); i++ {
		if s[i] == '\\' && s[0] == '"' {
			i++
			continue
		}
		if s[i] != s[0] {
			continue
		}
		after, _, _ := strings.Cut(s[i+1:], "\n")
		after = strings.TrimSpace(after)
		if after == "" || after[0] == '#' || after == ";" {
			return i
		}
		if strings.Contains(s[:i], "\n") {
			return 0
		}
	}
	return 0
}
