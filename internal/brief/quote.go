package brief

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/infer"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// All stored text enters a brief through this file, which sees to it that none
// can pass for the brief's own. Only the user's words get a line that starts
// with ">", and every other text stays within one line.

var (
	label = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\((user|approved|agent|imported|verified|stale|refuted|observed|unconfirmed|in reply to|end of baton|baton)([,;:)])`)
	})
	capitals = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(VERIFIED|STALE|REFUTED|OBSERVED|UNCONFIRMED|FAILING|FAILED|PASSED|IN DOUBT|RUNNING|ALREADY DONE|OUTCOME UNKNOWN|NO RESULT|UNCLEAR|CONFLICT|FLAGGED|CHALLENGED|DUE|NEW)\b|^\d+[.)] |[“”]`)
	})
	markup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)\[([^\]\n]+)\]\(/[^)\n]*\)|\*\*|^#+ |^\s*` + "```" + `\w*$|^\|?[-|: ]{3,}$`)
	})
	preamble = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\s*$|\w+[!.:]?\s*$|(Now )?I (now )?have |(Now )?[Ll]et me )`)
	})
)

// inline returns stored text for the middle of a line, or for its start. It is
// put in quotation marks if it could otherwise be read as structure.
func inline(s string) string {
	s = text.Line(s)
	first, _ := utf8.DecodeRuneInString(s)
	if s != "" && (!unicode.IsLetter(first) && !unicode.IsDigit(first) || shouts(s) || strings.Contains(s, "(") && label().MatchString(s)) {
		return quoted(s)
	}
	return s
}

// shouts reports whether s matches capitals. Most texts plainly cannot, and a brief tries hundreds.
func shouts(s string) bool {
	may, run := s[0] >= '0' && s[0] <= '9' || strings.ContainsAny(s, "“”"), 0
	for i := 0; i < len(s) && !may; i++ {
		if run++; s[i] < 'A' || s[i] > 'Z' {
			run = 0
		}
		may = run == len("DUE")
	}
	return may && capitals().MatchString(s)
}

// quoted returns stored text between quotation marks that it cannot close.
func quoted(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(text.Line(s), "“", `"`), "”", `"`)
	if strings.Contains(s, "(") {
		s = label().ReplaceAllString(s, `[$1$2`)
	}
	return "“" + s + "”"
}

// code returns a command or a path as a code span, in at most about n bytes.
func code(s string, n int) string {
	s = strings.NewReplacer("\\\n", " ", "\n", " ⏎ ", "`", "'").Replace(strings.TrimSpace(text.Plain(s)))
	return "`" + text.Head(text.Line(s), n) + "`"
}

// name returns a file's name, in a code span only if it needs one.
func name(s string) string {
	if strings.ContainsFunc(s, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./_-@+", r)
	}) {
		return code(s, 300)
	}
	return s
}

// sentence ends s with a full stop, unless it has an ending.
func sentence(s string) string {
	if last, _ := utf8.DecodeLastRuneInString(s); s == "" || strings.ContainsRune(".!?…。”", last) {
		return s
	}
	return s + "."
}

// blockquote returns the user's words as a quotation after prefix, which is the
// number of a list item or nothing.
func blockquote(prefix, words string) string {
	var lines []string
	for line := range strings.Lines(text.Plain(words)) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
		bare := strings.TrimSpace(line)
		if bare == "" {
			continue
		}
		if bare[0] == '#' && strings.HasPrefix(strings.TrimLeft(bare, "#"), " ") || strings.Trim(bare, "-=") == "" {
			line = `\` + bare // it would be a heading, or make one of the line above
		}
		lines = append(lines, prefix+"> "+line)
		prefix = strings.Repeat(" ", len(prefix))
	}
	return strings.Join(lines, "\n")
}

// all is a limit that no text reaches.
const all = 1 << 30

// shorten returns a turn with its typed words in about typed bytes, and each
// pasted passage in about pasted bytes. Every cut is marked.
func shorten(passages []infer.Passage, typed, pasted int) string {
	if len(passages) == 1 && !passages[0].Pasted && len(passages[0].Text) <= typed {
		return passages[0].Text
	}
	var sentences []string
	pastes := 0
	for _, p := range passages {
		if p.Pasted {
			pastes++
		} else {
			sentences = append(sentences, text.Sentences(p.Text)...)
		}
	}
	kept := keep(sentences, typed)
	var b strings.Builder
	for _, p := range passages {
		if p.Pasted {
			b.WriteString(shortenPaste(p.Text, pasted/pastes))
			continue
		}
		for range text.Sentences(p.Text) {
			if kept[0] != "" || !strings.HasSuffix(strings.TrimSpace(b.String()), "…") {
				b.WriteString(cmp.Or(kept[0], "… "))
			}
			kept = kept[1:]
		}
	}
	return b.String()
}

func shortenPaste(paste string, n int) string {
	lines := strings.Count(strings.TrimSpace(paste), "\n") + 1
	switch {
	case len(paste) <= max(n, 60):
		return paste
	case n >= 300:
		return text.Ends(paste, n) + "\n"
	case n < 40:
		return fmt.Sprintf("[%s pasted]\n", text.Count(lines, "line"))
	}
	return fmt.Sprintf("[%s pasted: %s]\n", text.Count(lines, "line"), text.Head(trail.Gist(paste), n))
}

// keep returns sentences with "" for each that does not fit in about n bytes.
// The first comes first, then those that sound like rules, which may take
// more room, then the last.
func keep(sentences []string, n int) []string {
	kept := make([]string, len(sentences))
	used := 0
	take := func(i, limit int) {
		if s := sentences[i]; kept[i] == "" && (used+len(s) <= limit+20 || strings.TrimSpace(s) == "") {
			kept[i], used = s, used+len(s)
		}
	}
	if len(sentences) == 0 || len(strings.Join(sentences, "")) <= n+n/4 {
		return sentences
	}
	if take(0, n); infer.SoundsFirm(sentences[0]) {
		take(0, 400)
	}
	if kept[0] == "" {
		kept[0], used = text.Ends(sentences[0], n)+" ", n
	}
	for i, s := range slices.Backward(sentences) {
		if infer.SoundsFirm(s) {
			take(i, max(2*n, 400))
		}
	}
	for i, s := range slices.Backward(sentences) {
		if infer.SoundsLikeRule(s) {
			take(i, 2*n)
		}
	}
	take(len(sentences)-1, n)
	for i := range sentences {
		take(i, n)
	}
	return kept
}

// prose returns an agent's message on one line, in about n bytes of whole
// sentences from its two ends. The end is where it admits what is not done.
func prose(message string, n int) string {
	message = markup().ReplaceAllString(message, "$1")
	sentences := text.Sentences(message)
	for len(message) > n && len(sentences) > 2 && preamble().MatchString(sentences[0]) {
		sentences = sentences[1:]
		message = strings.Join(sentences, "")
	}
	if len(message) <= n || len(sentences) < 2 {
		return quoted(text.Ends(message, n))
	}
	head, tail := text.Head(sentences[0], n/2), ""
	i, j := 1, len(sentences)-1
	for ; i <= j && len(head)+len(sentences[i]) <= n*2/5; i++ {
		head += sentences[i]
	}
	for ; i <= j && len(head)+len(tail)+len(sentences[j]) <= n; j-- {
		tail = sentences[j] + tail
	}
	if strings.TrimSpace(tail) == "" && i <= j {
		tail = strings.TrimPrefix(text.Tail(strings.TrimSpace(message), n/2), "… ")
	}
	if i > j && !strings.HasSuffix(head, " …") {
		return quoted(head + tail)
	}
	return quoted(strings.TrimSuffix(head, " …") + " … " + tail)
}
