package distill

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/baton/baton/internal/trail"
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
