package markdown

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/outline"
	stored "github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/bridgetest"
)

func TestDate(t *testing.T) {
	for _, text := range []string{"2027-01-31", "Log 2027/1/31.", "20270131-x.md", "2027-01-31T09:00Z", "31.01.2027", "31/01/2027", "1/31/2027", "Jan 31st, 2027", "31 JANUARY 2027"} {
		var state bridge.State
		if got := Date(&state, text).Format(time.DateOnly); got != "2027-01-31" || state.Omitted != nil {
			t.Errorf("%q gives %s and leaves %v", text, got, state.Omitted)
		}
	}
	for _, text := range []string{"01/02/2027", "1-2-2027", "2027-02-30"} {
		var state bridge.State
		if got := Date(&state, text); !got.IsZero() || len(state.Omitted) != 1 {
			t.Errorf("%q gives %s and leaves %v", text, got, state.Omitted)
		}
	}
}

func TestEachPartOfALongListHasItsContext(t *testing.T) {
	notes := Notes("Deploys", outline.Parse("Never do these:\n" + strings.Repeat("- restart the primary at noon\n", 100)).Sections[0].Blocks)
	if len(notes) < 2 || strings.Count(strings.Join(notes, ""), "primary") != 100 ||
		slices.ContainsFunc(notes, func(n string) bool { return !strings.HasPrefix(n, "Deploys:\nNever do these:\n- restart") }) {
		t.Errorf("got %q", notes)
	}
}

func TestStoredTextIsNoStructureToARenderer(t *testing.T) {
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.TaskList), goldmark.WithRendererOptions(html.WithUnsafe()))
	for _, text := range bridgetest.Forgeries() {
		var page strings.Builder
		entry := Entry(bridgetest.Known(ledger.Entry{Kind: ledger.Note, Text: text, Why: text}))
		if err := renderer.Convert([]byte(entry+"\n"+Quote(text, "")), &page); err != nil {
			t.Fatal(err)
		}
		for tag, want := range map[string]int{"<li>": 2, "<h": 0, "href": 0, "<script": 0, "<!--": 0, "<input": 0, "<strong>": 1} {
			if strings.Count(page.String(), tag) != want {
				t.Errorf("%q: want %d of %s in %s", text, want, tag, &page)
			}
		}
	}
}

func FuzzEntry(f *testing.F) {
	for _, text := range bridgetest.Forgeries() {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, given string) {
		e, err := ledger.Entry{Kind: ledger.Note, Scope: ledger.Project, Text: given, Why: given}.Normalize()
		if err != nil || Unquote(Quote(e.Text, "")) == "" {
			return
		}
		want := strings.TrimSpace(stored.Plain(e.Text))
		items, others := Exported(&bridge.State{}, outline.Parse(Entry(bridgetest.Known(e))).Sections[0].Blocks)
		if len(items) != 1 || others != nil || items[0].Entry.Text != want || items[0].Entry.Why != want {
			t.Errorf("%q came back as %+v and %+v", want, items, others)
		}
	})
}
