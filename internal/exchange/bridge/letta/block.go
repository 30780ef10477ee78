package letta

import (
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
	"github.com/baton/baton/internal/exchange/bridge/markdown"
)

type block struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description"`
	Value       string `json:"value"`
	Limit       int    `json:"limit"`
	ReadOnly    bool   `json:"read_only"`
}

const (
	ownLabel = "baton_" // starts the labels of an export's blocks
	// briefLabel is that of its brief, which its entries and its trail make again.
	briefLabel = ownLabel + "brief"
	roomToGrow = 5000
)

// add makes a block one item. It is an agent's memory of people, so only its persona is shared.
func (b block) add(state *bridge.State) {
	if b.Label == briefLabel {
		return
	}
	if strings.HasPrefix(b.Label, ownLabel) {
		b.Value = chat.AddEntries(state, b.Value)
	}
	if b.Value = strings.TrimSpace(b.Value); b.Value == "" {
		return
	}
	it := bridge.Item{Key: b.Label, Private: true, Entry: ledger.Entry{Kind: ledger.Note, Text: b.Label + ": " + b.Value}}
	switch words := markdown.Words(b.Label); words[strings.LastIndexByte(words, ' ')+1:] {
	case "persona", "soul", "identity":
		it.Entry.Kind, it.Private = ledger.Profile, false
	case "human", "user":
		it.Entry.Kind = ledger.Profile
	}
	state.Add(it)
}

// blocks returns the brief, and a block for each kind of entry. Every block is in every
// prompt, so what is withdrawn stays behind.
func blocks(v bridge.View, out *bridge.Output) []block {
	all := len(v.Entries)
	v.Entries = slices.DeleteFunc(slices.Clone(v.Entries), func(k bridge.Known) bool { return !k.Status.Live() })
	out.Leave(all-len(v.Entries), "withdrawn entries")
	values := map[ledger.Kind]*strings.Builder{}
	for _, k := range markdown.Carried(v, &out.Left) {
		if out.Entries++; values[k.Kind] == nil {
			values[k.Kind] = &strings.Builder{}
		}
		values[k.Kind].WriteString(markdown.Entry(k))
	}
	list := []block{{Label: briefLabel, Description: "Where the work stood when it was handed over.", Value: v.Brief, ReadOnly: true}}
	for _, kind := range ledger.Authored() {
		if values[kind] != nil {
			list = append(list, block{
				Label: ownLabel + strings.ReplaceAll(string(kind), "-", "_"), Value: values[kind].String(),
				Description: "The project's record. Only what is the user's, or approved, binds you, and only what is verified was checked.",
			})
		}
	}
	for i := range list {
		list[i].ID, list[i].Limit = fmt.Sprint("block-", i), len(list[i].Value)+roomToGrow
	}
	return list
}
