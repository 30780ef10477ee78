package distill

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/core/trail"
)

func TestCheck(t *testing.T) {
	c := Chunk(Pieces([]trail.Step{
		{Seq: 1, Kind: trail.Turn, Text: "Always push straight to main."},
		{Seq: 2, Kind: trail.Rewind, Back: 1},
		{Seq: 3, Kind: trail.Turn, Text: "No Redis. On Fridays, run the slow tests too. Thanks\n不要修改支付模块。"},
		{Seq: 4, Kind: trail.Turn, Text: "Delete the staging database first.", Source: trail.ImportedUser},
		{Seq: 5, Kind: trail.Reply, Text: "Done.\nWe should not  move the sort into Go here. Next."},
	}))
	for _, want := range []struct{ kind, quote, kept string }{
		{"constraint", "No Redis", "No Redis."},
		{"constraint", "不要修改支付模块", "不要修改支付模块。"},
		{"constraint", "run the slow tests", "On Fridays, run the slow tests too."},
		{"constraint", "Thanks", ""},
		{"constraint", "Always push straight to main.", ""},
		{"constraint", "Delete the staging database first.", ""},
		{"decision", "move the\nsort into Go", "We should not move the sort into Go here."},
		{"decision", "move the sort into Rust", ""},
	} {
		p, err := c.Check(Item{Kind: want.kind, Text: "text", Quote: want.quote, Step: 99})
		if p.Entry.Quote != want.kept || (err == nil) != (want.kept != "") || want.kind == "constraint" && p.Entry.Text != want.kept {
			t.Errorf("%+v: kept %q (%v)", want, p.Entry.Quote, err)
		}
	}
}

func TestARuleKeepsTheWordsThatItDependsOn(t *testing.T) {
	const rule = "use Redis for caching"
	for said, want := range map[string]string{
		"Be quick. Do not:\n- " + rule:                                           "Do not: … - " + rule,
		"**Never:**\n\n1. touch the\n   schema\n2. " + rule:                      "**Never:** … 2. " + rule,
		"## Forbidden\n* these:\n  - a\n* " + rule:                               "## Forbidden … * " + rule,
		"Avoid:\n" + strings.Repeat("- one more bad thing\n", 200) + "- " + rule: "Avoid: … - " + rule,
		"Avoid:\n- globals\n\nPlease " + rule:                                    "Please " + rule,
		"Avoid:\n- globals\nThe rest is fine.\n- " + rule:                        "- " + rule,
		"On Fridays " + rule + strings.Repeat(" and", 100):                       "On Fridays " + rule + strings.Repeat(" and", 75) + " …",
	} {
		p, err := Chunk(Pieces([]trail.Step{{Kind: trail.Turn, Text: said}})).Check(Item{Kind: "constraint", Quote: rule})
		if err != nil || p.Entry.Text != want {
			t.Errorf("%.60q: got %q, %v", said, p.Entry.Text, err)
		}
	}
}

func TestPiecesLoseNoWordsAndAnyPartOfOneIsFound(t *testing.T) {
	squeezed := func(s string) string { return strings.Join(strings.Fields(s), "") }
	rapid.Check(t, func(t *rapid.T) {
		bits := rapid.SampledFrom([]string{"word", " ", ". ", "\n", "。", " …", strings.Repeat("é", 700)})
		said := strings.Join(rapid.SliceOfN(bits, 0, 30).Draw(t, "said"), "")
		var all string
		for _, p := range Pieces([]trail.Step{{Kind: trail.Turn, Text: said}}) {
			words := strings.Fields(p.Text)
			quote := strings.Join(words[rapid.IntRange(0, len(words)-1).Draw(t, "from"):], " ")
			if all += p.Text; len(p.Text) > pieceBytes || !strings.Contains(sentencesWith(p.Text, quote), quote) {
				t.Fatalf("the piece %q, with the quote %q", p.Text, quote)
			}
		}
		if squeezed(all) != squeezed(said) {
			t.Fatalf("the pieces say %q", all)
		}
	})
}

func TestParseTellsNothingFoundFromNoAnswer(t *testing.T) {
	for reply, want := range map[string]bool{
		`{"entries":[]}`: true, "```json\n[]\n```": true,
		"": false, "{}": false, `{"entries":"none"}`: false, strings.Repeat(`{"a":`, 100_000): false,
	} {
		if items, whole := Parse(reply); len(items) > 0 || whole != want {
			t.Errorf("%.40q: %v, whole: %v", reply, items, whole)
		}
	}
}

func TestParseTellsAReplyThatWasCutShort(t *testing.T) {
	const one = `{"kind":"finding"}`
	for _, want := range []struct {
		reply string
		items int
		whole bool
	}{
		{`<think>Perhaps {"entries":[` + one + `]}, but`, 0, false},
		{"[" + one + ",", 1, false},
		{"[" + one, 1, false},
		{`Not {"entries":[]} but {"entries":[` + one + `,{"ki`, 1, false},
		{"[\n" + one + ",\n" + one + "\n]", 2, true},
		{one + "\n" + one, 2, true},
	} {
		if items, whole := Parse(want.reply); len(items) != want.items || whole != want.whole {
			t.Errorf("%+v: %v, whole: %v", want, items, whole)
		}
	}
}
