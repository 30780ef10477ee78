package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/text"
)

// LongestSentence is the size in bytes beyond which a sentence is taken in parts.
const LongestSentence = 500

// Sentences splits a text, but not within a code span. The pieces keep their spacing.
func Sentences(s string) []string {
	var all []string
	open := ""
	for _, piece := range text.Sentences(strings.ReplaceAll(s, ".** ", "**. ")) {
		open += piece
		inCode := strings.Count(open, "`")%2 == 1 && len(open) < LongestSentence && !strings.HasSuffix(open, "\n")
		if !inCode {
			all = appendInParts(all, open)
			open = ""
		}
	}
	return appendInParts(all, open)
}

func appendInParts(all []string, sentence string) []string {
	for len(sentence) > LongestSentence {
		part := strings.TrimSuffix(text.Head(sentence, LongestSentence*2/3), " …")
		if comma := strings.LastIndex(part, ", "); comma > len(part)/2 {
			part = part[:comma+2]
		}
		if part == "" {
			break
		}
		all = append(all, part)
		sentence = sentence[len(part):]
	}
	if strings.TrimSpace(sentence) != "" {
		return append(all, sentence)
	}
	if len(all) > 0 {
		all[len(all)-1] += sentence
	}
	return all
}

// EndsInColon reports whether s ends in a colon, of any script.
func EndsInColon(s string) bool { return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：") }

// IsQuestion reports whether s ends in a question mark, Markdown and brackets apart.
func IsQuestion(s string) bool {
	s = strings.TrimRight(s, "*_) \n")
	return strings.HasSuffix(s, "?") || strings.HasSuffix(s, "？")
}

// Unwrapped joins the lines that a terminal or an editor broke in the middle of a sentence.
func Unwrapped(typed string) string {
	const wide = 60 // bytes, from which a line may have been broken for its length
	var b strings.Builder
	previous := ""
	for line := range strings.SplitSeq(typed, "\n") {
		words := strings.TrimSpace(line)
		first, _ := utf8.DecodeRuneInString(words)
		last, _ := utf8.DecodeLastRuneInString(previous)
		switch {
		case len(previous) >= wide && unicode.IsLower(first) && (unicode.IsLetter(last) || last == ','):
			b.WriteString(" " + words)
		case b.Len() > 0:
			b.WriteString("\n" + strings.TrimRight(line, " "))
		default:
			b.WriteString(strings.TrimRight(line, " "))
		}
		previous = words
	}
	return b.String()
}

// FirstClause returns the start of a sentence, up to the first break that comes after a few words.
func FirstClause(sentence string) string {
	const few = 12 // bytes, as in "ok, but"
	end := len(sentence)
	for _, mark := range []string{", ", "; ", " and ", " - ", " und ", "，"} {
		if i := strings.Index(sentence[min(few, len(sentence)):], mark); i >= 0 {
			end = min(end, few+i)
		}
	}
	return sentence[:end]
}
