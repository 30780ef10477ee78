package decisions_test

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/decisions"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
)

// everywhere returns a log that has stored in each place where stored text goes.
func everywhere(stored string) decisions.Log {
	id := func(name string) ledger.Hash { return ledger.Sum([]byte(name)) }
	entry := ledger.Entry{Text: stored, Why: stored, Observed: stored, On: []string{stored, stored}}
	return decisions.Log{
		Records: map[ledger.Hash]ledger.Record{
			id("old"): {Entry: entry, State: ledger.State{
				ID: id("old"), Kind: ledger.Decision, Status: ledger.Closed, Reason: id("why"), Scope: ledger.TaskScope(id("task")),
				Because: []ledger.Hash{id("tried")}, ReplacedBy: []ledger.Link{{Entry: id("new")}},
				Challenges: []ledger.Challenge{{Op: ledger.OpReopen, Reason: id("why")}},
			}},
			id("new"):   {Entry: entry, State: ledger.State{ID: id("new"), Kind: ledger.Decision, Status: ledger.Current, Replaces: []ledger.Hash{id("old")}}},
			id("tried"): {Entry: entry, State: ledger.State{ID: id("tried"), Kind: ledger.DeadEnd, Status: ledger.Closed}},
		},
		Reasons: map[ledger.Hash]string{id("why"): stored},
		Tasks:   map[ledger.Hash]string{id("task"): stored},
	}
}

var tag = regexp.MustCompile(`<[^>]*>`)

// render returns the elements of a log as a Markdown renderer makes them, but for code and
// line breaks, and the words that a reader sees.
func render(t *rapid.T, log decisions.Log) (tags []string, words string) {
	source, _ := log.Markdown()
	var out bytes.Buffer
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote, extension.DefinitionList), goldmark.WithRendererOptions(renderer.WithUnsafe()))
	if err := markdown.Convert(source, &out); err != nil {
		t.Fatal(err)
	}
	tags = slices.DeleteFunc(tag.FindAllString(out.String(), -1), func(s string) bool { return s == "<code>" || s == "</code>" || s == "<br>" })
	return tags, text.Line(html.UnescapeString(tag.ReplaceAllString(out.String(), "")))
}

func TestStoredTextStaysText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", "\r", "\u2028", " ", " ", "    ", "\t", "word", "é", "\x1b[2J", "\u202e", "\\", "`", "```", "~~~", "~~", "*", "**", "_",
		"#", "## Decision", "===", "---", "-", "+", "1.", "2)", ">", ":", "|", "a|b\n-|-", ":-:", "!", "[", "]", "(", ")", "[x](#top)", "![x](x.png)",
		"[x]: y", "[^1]", "[ ]", "<", "<img src=x>", "<!--", "-->", "&amp;", "&#35;", "https://example.com", "www.example.com", "me@example.com",
	})
	rapid.Check(t, func(t *rapid.T) {
		stored := strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "pieces"), "")
		if text.Line(stored) == "" {
			t.Skip()
		}
		wantTags, wantWords := render(t, everywhere("STORED"))
		tags, words := render(t, everywhere(stored))
		if wantWords = strings.ReplaceAll(wantWords, "STORED", text.Line(stored)); !slices.Equal(tags, wantTags) || words != wantWords {
			t.Fatalf("%q renders as\n%s\n%s\nwant\n%s\n%s", stored, tags, words, wantTags, wantWords)
		}
	})
}

func TestALogIsKnownByItsFirstLine(t *testing.T) {
	log, _ := decisions.Log{}.Markdown()
	for head, want := range map[string]bool{
		string(log): true, "\uFEFF" + strings.ReplaceAll(string(log), "\n", "\r\n"): true,
		"": false, "# Ours\n" + string(log): false, decisions.Mark + " and more\n": false,
	} {
		if decisions.IsLog([]byte(head)) != want {
			t.Errorf("%q is a log: %v", head, !want)
		}
	}
}
