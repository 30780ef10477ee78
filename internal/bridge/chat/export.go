package chat

import (
	"bytes"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/bridge"
	"github.com/baton/baton/internal/ledger"
)

// An Entry is one as an export holds it. Later releases must read it, so its names never change.
type Entry struct {
	ID        ledger.Hash      `json:"id"`
	Status    ledger.Status    `json:"status"`
	Authority ledger.Authority `json:"authority"`
	Standing  ledger.Standing  `json:"standing,omitempty"`
	Private   bool             `json:"private,omitzero"`
	Time      string           `json:"time"`
	Because   []ledger.Hash    `json:"because,omitempty"`
	Entry     ledger.Entry     `json:"entry"`
}

// Entries returns a view's live entries, and counts them and the others in out.
func Entries(v bridge.View, out *bridge.Output) (list []Entry) {
	held := map[ledger.Hash]bool{}
	for _, k := range v.Entries {
		switch {
		case !k.Kind.IsAuthored():
			out.Leave(1, "outside actions, which only the brief tells of")
		case !k.Status.Live():
			out.Leave(1, "withdrawn entries")
		default:
			e := Entry{ID: k.ID, Status: k.Status, Authority: k.Authority, Private: k.Private, Time: Stamp(k.When()), Because: k.Because, Entry: k.Entry}
			if e.Entry.Quote = ""; k.Kind.IsClaim() {
				e.Standing = k.Standing
			}
			list, held[k.ID] = append(list, e), true
			out.Leave(len(k.Evidence), "links to evidence")
		}
	}
	for i, e := range list {
		list[i].Because = slices.DeleteFunc(slices.Clone(e.Because), func(id ledger.Hash) bool { return !held[id] })
		out.Leave(len(e.Because)-len(list[i].Because), "links to entries that are not in it")
	}
	out.Entries = len(list)
	return list
}

// AddEntries takes back what [Entries] gave. Who approved one, and how it was known, stay behind.
func AddEntries(state *bridge.State, list []Entry) {
	key := func(id ledger.Hash) string { return string(id[:min(len(id), 12)]) }
	for _, e := range list {
		inTask := e.Entry.Scope != ledger.Project
		it := bridge.Item{Entry: e.Entry, Key: key(e.ID), InTask: inTask, Project: !inTask, Private: e.Private, Time: state.Time(e.Time)}
		for _, id := range e.Because {
			it.Because = append(it.Because, key(id))
		}
		if it.Entry.Quote = ""; e.Entry.Kind.IsAuthored() {
			state.Add(it)
		} else {
			state.Leave(1, Named("entries of the kind", string(e.Entry.Kind)))
		}
	}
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
	data, err := json.Marshal(document, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	out.Files = map[string][]byte{"": append(data, '\n')}
	return out, err
}
