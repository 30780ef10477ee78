package share

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

// This file writes a state as the body of a pull request, in which stored text stays text.

// maxBody is GitHub's limit for a body, which is in characters. No character has fewer bytes than one.
const maxBody = 65_536

const (
	pullIntro = "Block quotes are the author's words to a coding agent. The rest is what the agent said and did, " +
		"on the author's machine.\n"
	pullCut = "\nThe rest did not fit in a pull request.\n"
)

// PullRequest returns s as Markdown for people. Nothing in it mentions anybody, refers to an issue, is a link
// or is HTML.
func (s State) PullRequest() string {
	var b strings.Builder
	if s.Title != "" {
		b.WriteString("## " + inline(s.Title) + "\n\n")
	}
	b.WriteString(pullIntro)
	for _, block := range s.blocks() {
		if b.Len()+len(block)+len(pullCut) > maxBody {
			return b.String() + pullCut
		}
		b.WriteString(block)
	}
	return b.String()
}

// blocks returns the headings and the lines, each with the blank line that it needs before it.
func (s State) blocks() []string {
	var blocks []string
	for _, section := range s.Sections {
		blocks = append(blocks, "\n### "+inline(section.Title)+"\n")
		before := "" // the mark of the line before
		for _, raw := range section.Lines {
			line := ParseLine(raw)
			mark, said := markOf(line)
			if said == "" {
				continue
			}
			block := mark + inline(said) + "\n"
			if mark == "" || mark != before || line.Typed && strings.TrimSpace(line.Lead) != "" {
				block = "\n" + block
			}
			blocks = append(blocks, block)
			before = mark
		}
	}
	return blocks
}

// markOf returns the Markdown that starts a line, and the text after that.
func markOf(line Line) (mark, said string) {
	ofDocument, isVerbatim := strings.CutPrefix(line.Text, "| ")
	switch {
	case line.Typed:
		return "> ", line.Text
	case isVerbatim:
		return "- ", strings.TrimLeft(ofDocument, "#-* ")
	case line.Lead == "- ":
		return "- ", line.Text
	}
	return "", line.Text
}

var (
	codeSpan = pattern.Lazy("`[^`]*[^`\\s][^`]*`")
	// active matches within a word that GitHub would act on whatever its escapes: a mention, a reference
	// to an issue, an address or an emoji.
	active = pattern.Lazy(`(?i)@|#\d|gh-\d|://|www\.|:(?:[\w-]*[a-z][\w-]*|[+-]1|100):`)
	// closing matches the words that close an issue, up to its name. They would do so even from within
	// code, once a merge has made the body a commit's message.
	closing = pattern.Lazy(`(?i)\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?) *([\w./-]*#\d|gh-\d|https?://)`)
)

// inline returns text that shows as it is, anywhere in a line. What it has in backticks stays code.
func inline(s string) string {
	var words []string
	s = text.Line(s)
	end := 0
	for _, at := range codeSpan().FindAllStringIndex(s, -1) {
		words = append(words, prose(s[end:at[0]]), code(s[at[0]+1:at[1]-1]))
		end = at[1]
	}
	return withoutBlockMark(join(append(words, prose(s[end:]))))
}

// join puts pieces together. It keeps two backticks apart, which together would start another kind of span.
func join(pieces []string) string {
	var b strings.Builder
	for _, piece := range pieces {
		if strings.HasPrefix(piece, "`") && strings.HasSuffix(b.String(), "`") {
			b.WriteByte(' ')
		}
		b.WriteString(piece)
	}
	return b.String()
}

var escapes = strings.NewReplacer(`\`, `\\`, "`", "'", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", "&lt;",
	">", "&gt;", "&", "&amp;", "|", `\|`, "~", `\~`, "$", `\$`, "#", `\#`)

func prose(s string) string {
	words := strings.Split(s, " ")
	for i, word := range words {
		if !active().MatchString(word) {
			words[i] = escapes.Replace(word)
			continue
		}
		inner := strings.TrimLeft(word, "“(")
		bare := strings.TrimRight(inner, "”).,;!?")
		words[i] = word[:len(word)-len(inner)] + code(bare) + inner[len(bare):]
	}
	return strings.Join(words, " ")
}

func code(s string) string {
	s = strings.TrimSpace(strings.ReplaceAll(s, "`", "'"))
	return "`" + closing().ReplaceAllString(s, "$1` `$2") + "`"
}

var blockMark = pattern.Lazy(`^(?:[-+=:]|(\d+)([.)]))`)

// withoutBlockMark escapes what would start a list, a rule or a table.
func withoutBlockMark(s string) string {
	m := blockMark().FindStringSubmatch(s)
	if m == nil {
		return s
	}
	return m[1] + `\` + s[len(m[1]):]
}
