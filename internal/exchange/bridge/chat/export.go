package chat

import (
	"bytes"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

// Entries returns a view's entries, each as [markdown.Entry] words it, and counts them in out.
func Entries(v bridge.View, out *bridge.Output) (list []string) {
	for _, k := range markdown.Carried(v, &out.Omitted) {
		list = append(list, markdown.Entry(k))
	}
	out.Entries = len(list)
	return list
}

// AddEntries takes back the entries in texts, and returns whatever else they hold.
func AddEntries(state *bridge.State, texts ...string) (rest string) {
	var blocks []outline.Block
	for _, section := range outline.Parse(strings.Join(texts, "\n")).Sections {
		if heading := section.Heading(); heading != "" {
			blocks = append(blocks, outline.Block{Text: heading})
		}
		blocks = append(blocks, section.Blocks...)
	}
	items, others := markdown.Exported(state, blocks)
	markdown.Relink(items)
	for _, it := range items {
		state.Add(it)
	}
	return outline.Join(others)
}

// AddOnlyEntries is [AddEntries] for a place that should hold nothing else.
func AddOnlyEntries(state *bridge.State, texts []string) {
	rest := AddEntries(state, texts...)
	state.OmitIf(rest != "", "texts among baton_entries that are no entries")
}

// Stamp returns a time as exports write it, or "" for none.
func Stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// Mark is the value near the start of an exported file by which it is known as baton's.
const Mark = "Written by baton export."

// Marked reports whether a file has [Mark] right after start, spacing apart.
func Marked(head []byte, start string) bool {
	tight := func(b []byte) []byte { return bytes.Join(bytes.Fields(b), nil) }
	return bytes.HasPrefix(tight(bytes.TrimPrefix(head, []byte("\uFEFF"))), tight([]byte(start+`"`+Mark+`"`)))
}

// File returns out with a document as its one file.
func File(out bridge.Output, document any) (bridge.Output, error) {
	data, err := json.Marshal(document,
		json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	out.Files = map[string][]byte{"": append(data, '\n')}
	return out, err
}
