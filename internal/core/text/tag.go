package text

import "strings"

// Clients wrap text of their own in tags that look like XML and are not: what
// is inside is not escaped. So these go by the tag's name alone.

// Tagged returns the trimmed text inside the first <tag> of s.
func Tagged(s, tag string) (string, bool) {
	_, rest, ok := strings.Cut(s, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inside), ok
}

// WithoutTags returns s, trimmed, without the elements of the given tags that
// start a line. A tag that is named in the middle of a sentence stays.
func WithoutTags(s string, tags []string) string {
	if !strings.Contains(s, "<") {
		return strings.TrimSpace(s)
	}
	var kept strings.Builder
	kept.Grow(len(s))
	for s != "" {
		if rest, ok := cutElement(strings.TrimLeft(s, " \t"), tags); ok {
			s = rest
			continue
		}
		end := strings.IndexByte(s, '\n') + 1
		if end == 0 {
			end = len(s)
		}
		kept.WriteString(s[:end])
		s = s[end:]
	}
	return strings.TrimSpace(kept.String())
}

// cutElement returns what follows the element that starts s, if it has one of the tags.
func cutElement(s string, tags []string) (rest string, ok bool) {
	if !strings.HasPrefix(s, "<") {
		return "", false
	}
	for _, tag := range tags {
		after, named := strings.CutPrefix(s[1:], tag)
		if named && after != "" && (after[0] == '>' || after[0] == ' ') {
			_, rest, _ = strings.Cut(after, "</"+tag+">")
			return rest, true
		}
	}
	return "", false
}
