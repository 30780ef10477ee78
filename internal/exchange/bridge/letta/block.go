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
	// briefLabel is the label of an export's brief, which its entries and its trail make again.
	briefLabel = ownLabel + "brief"
	roomToGrow = 5000 // what a block's limit allows beyond its exported text

	briefDescription  = "Where the work stood when it was handed over."
	recordDescription = "The project's record. " +
		"Only what is the user's, or approved, binds you, and only what is verified was checked."
)

// add makes a block one item. It is an agent's memory of people, so only its persona is shared.
func (b block) add(state *bridge.State) {
	if b.Label == briefLabel {
		return
	}
	if strings.HasPrefix(b.Label, ownLabel) {
		b.Value = chat.AddEntries(state, b.Value)
	}
	b.Value = strings.TrimSpace(b.Value)
	if b.Value == "" {
		return
	}
	it := bridge.Item{
		Entry:   ledger.Entry{Kind: ledger.Note, Text: b.Label + ": " + b.Value},
		Key:     b.Label,
		Private: true,
	}
	words := markdown.Words(b.Label)
	switch lastWord := words[strings.LastIndexByte(words, ' ')+1:]; lastWord {
	case "persona", "soul", "identity":
		it.Entry.Kind = ledger.Profile
		it.Private = false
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
	out.Omit(all-len(v.Entries), "withdrawn entries")
	values := map[ledger.Kind][]string{}
	for _, k := range markdown.Carried(v, &out.Omitted) {
		values[k.Kind] = append(values[k.Kind], markdown.Entry(k))
		out.Entries++
	}
	list := []block{{Label: briefLabel, Description: briefDescription, Value: v.Brief, ReadOnly: true}}
	for _, kind := range ledger.Authored() {
		if values[kind] != nil {
			list = append(list, block{
				Label:       ownLabel + strings.ReplaceAll(string(kind), "-", "_"),
				Description: recordDescription,
				Value:       strings.Join(values[kind], ""),
			})
		}
	}
	for i := range list {
		list[i].ID = fmt.Sprint("block-", i)
		list[i].Limit = len(list[i].Value) + roomToGrow
	}
	return list
}
