// Package summary reads what a chat model writes when it is asked to sum up a conversation.
//
// Such a text has no fixed form or language, and all of it is the model's claim, even what it reports of the user.
// So it is not taken apart into entries. It becomes one step of the trail, which a brief shows as a document.
package summary

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/bundle"
	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
)

// Format is a summary's. It takes any prose, so it must be tried last.
var Format = bridge.Format{Name: "summary", Title: "a chat", Looks: looks, Read: read}

// maxSize is what the trail keeps whole.
const maxSize = 256 << 10

var (
	// mark matches a line that only a document starts so: a heading, an item or a label in bold.
	mark = pattern.Lazy(`(?m)^[ \t]*(?:#{1,6}[ \x{a0}]|[-*+•][ \x{a0}]|\d+[.)][ \x{a0}]|\*\*\S)`)
	// data matches the start of JSON, XML or a script.
	data = pattern.Lazy(`^\s*(?:(?:\x60{3}|~~~)+\w*\s*)?(?:\{|\[\s*[\[\]{"\d]|<[?!\w]|#!)`)
	// looseBundle matches the first field of a bundle that lacks its "handoff:".
	looseBundle = pattern.Lazy(`(?m)^["']?task["']?[ \t]*:|\A\s*["']?handoff["']?[ \t]*:`)
)

func looks(_ context.Context, s *bridge.Source) bool {
	head := s.Head()
	isProse := slices.Contains([]string{"", ".md", ".markdown", ".txt", ".text"}, extension(s))
	isBinary := extension(s) == "" && strings.ContainsRune(head, 0)
	if s.IsDir() || !isProse || isBinary || data().MatchString(head) || isBundle(head) {
		return false
	}
	const leastProse, leastMarked = 80, 20 // letters; a clipboard often holds a word, a link or a password
	letters := 0
	for _, r := range head {
		if unicode.IsLetter(r) {
			letters += min(utf8.RuneLen(r), 3) // a character of Chinese says as much as a few letters
		}
	}
	hasWords := strings.ContainsAny(strings.TrimSpace(head), " \n。")
	return hasWords && (letters >= leastProse || letters >= leastMarked && mark().MatchString(head))
}

// isBundle reports whether a text is meant as a bundle. One may lack its "handoff:", but a summary
// too may have a line "Task: …", or show code with a field of that name.
func isBundle(head string) bool {
	const sections = 3 // the first has no heading
	switch {
	case bundle.IsNamed(head):
		return true
	case len(outline.Parse(unfenced(head)).Sections) >= sections:
		return false
	case looseBundle().MatchString(head):
		return true
	case !bundle.Holds(head):
		return false
	}
	_, warnings, err := bundle.Parse(head)
	return err == nil && len(warnings) == 0
}

// extension returns that of a file's name, or "" if what follows its last dot is none, as in "notes 3.1".
func extension(s *bridge.Source) string {
	ext := strings.ToLower(filepath.Ext(s.Name()))
	if strings.ContainsRune(ext, ' ') || !strings.ContainsFunc(ext, unicode.IsLetter) {
		return ""
	}
	return ext
}

func read(_ context.Context, s *bridge.Source, state *bridge.State) error {
	whole, err := s.Text()
	if err != nil {
		return err
	}
	if len(whole) > maxSize {
		return s.Invalidf("it is over 256 KiB, the limit for a summary; ask the model for a shorter one, " +
			"or import the conversation from a data export")
	}
	said := withoutOpener(unfenced(strings.TrimSpace(strings.ReplaceAll(whole, outline.NoBreak, " "))))
	if said == "" {
		return s.Invalidf("it has no text")
	}
	state.Conversation("").Add(trail.Step{Kind: trail.Summary, Text: said})
	return nil
}

// fenceOfProse matches a line that opens a block of Markdown or of plain text.
var fenceOfProse = pattern.Lazy("(?i)^(```+|~~~+) *(?:markdown|md|text|txt|plaintext)?$")

// unfenced takes away the code fence that a model puts around a summary, so that it can be copied.
// The words before and after it stay. Models nest fences of one length, so it is closed by the last.
func unfenced(reply string) string {
	lines := strings.Split(reply, "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return outline.Opens(strings.TrimSpace(line)) != "" })
	if first < 0 || !fenceOfProse().MatchString(strings.TrimSpace(lines[first])) {
		return reply
	}
	fence := outline.Opens(strings.TrimSpace(lines[first]))
	last := len(lines)
	for i := first + 1; i < len(lines); i++ {
		if outline.Closes(lines[i], fence) {
			last = i
		}
	}
	inside := strings.Join(lines[first+1:last], "\n")
	if len(inside) < len(reply)/2 || mark().MatchString(strings.Join(lines[:first], "\n")) {
		return reply // it is only a piece of code within the summary
	}
	after := lines[min(last+1, len(lines)):]
	return strings.TrimSpace(strings.Join(slices.Concat(lines[:first], []string{""}, lines[first+1:last], after), "\n"))
}

// opener matches one line that only announces what follows, as "Sure! Here is the summary:" does,
// up to the heading after it.
var opener = pattern.Lazy(`\A[^\n#*-]{1,200}[:：]\s*\n(?:\s*(?:-{3,}|\*{3,})\s*\n)?\s*(#|\*\*)`)

// withoutOpener lets a summary begin with its own title, which names the task.
func withoutOpener(reply string) string {
	at := opener().FindStringSubmatchIndex(reply)
	if at == nil {
		return reply
	}
	return reply[at[2]:]
}
