package letta

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/bridge"
	"github.com/baton/baton/internal/bridge/chat"
	"github.com/baton/baton/internal/ledger"
)

type block struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description"`
	Value       string `json:"value"`
	Limit       int    `json:"limit"`
	ReadOnly    bool   `json:"read_only"`
	Metadata    struct {
		// Entries are those that the value was written from. The agent may have edited it since.
		Entries []chat.Entry `json:"baton_entries,omitempty"`
	} `json:"metadata"`
}

// briefLabel is that of the block with an export's brief, which its entries and its trail make again.
const briefLabel = "baton_brief"

// add makes a block one item. It is an agent's memory of people, so only its persona is shared.
func (b block) add(state *bridge.State) {
	value := "\n" + b.Value + "\n"
	chat.AddEntries(state, slices.DeleteFunc(b.Metadata.Entries, func(e chat.Entry) bool {
		// An entry holds while its lines are there, and no line has been added to them.
		before, after, found := strings.Cut(value, "\n"+line(e))
		if found = found && !strings.HasPrefix(after, " "); found {
			value = before + "\n" + after
		}
		return !found
	}))
	if value = strings.TrimSpace(value); value == "" || b.Label == briefLabel {
		return
	}
	it := bridge.Item{Key: b.Label, Private: true, Entry: ledger.Entry{Kind: ledger.Note, Text: b.Label + ": " + value}}
	words := strings.FieldsFunc(strings.ToLower(b.Label), func(r rune) bool { return !unicode.IsLetter(r) })
	switch last := strings.Join(words[max(len(words)-1, 0):], ""); last {
	case "persona", "soul", "identity":
		it.Entry.Kind, it.Private = ledger.Profile, false
	case "human", "user":
		it.Entry.Kind = ledger.Profile
	}
	state.Add(it)
}

// line returns an entry as the agent reads it. Stored text is indented, so it cannot start another.
// [block.add] finds entries by these very words, so they never change.
func line(e chat.Entry) string {
	tags := []string{cmp.Or(map[ledger.Authority]string{ledger.ByUser: "the user's", ledger.ByApproval: "approved"}[e.Authority], "an agent's")}
	if e.Status == ledger.Proposed {
		tags = append(tags, "proposed, not approved")
	}
	if e.Standing != "" {
		tags = append(tags, string(e.Standing))
	}
	x := e.Entry
	text := x.Text
	for _, f := range [][2]string{
		{"Why", x.Why}, {"Done when", x.DoneWhen}, {"Reply to", x.ReplyTo}, {"Waiting on", x.WaitingOn}, {"Due", x.Due}, {"Every", x.Every},
		{"Command", x.Command}, {"Pass means", x.PassMeans}, {"Fail means", x.FailMeans}, {"Observed", x.Observed}, {"How", x.How},
		{"Files", strings.Join(x.On, ", ")},
	} {
		if f[1] != "" {
			text += "\n" + f[0] + ": " + f[1]
		}
	}
	return fmt.Sprintf("- (%s) %s\n", strings.Join(tags, "; "), strings.ReplaceAll(text, "\n", "\n  "))
}

// blocks returns the brief, and a block for each kind of entry.
func blocks(brief string, entries []chat.Entry) []block {
	list := []block{{Label: briefLabel, Description: "Where the work stood when it was handed over.", Value: brief, ReadOnly: true}}
	for _, kind := range ledger.Authored() {
		b := block{
			Label:       "baton_" + strings.ReplaceAll(string(kind), "-", "_"),
			Description: "The project's record. Only what is the user's, or approved, binds you, and only what is verified was checked.",
		}
		for _, e := range entries {
			if e.Entry.Kind == kind {
				b.Value, b.Metadata.Entries = b.Value+line(e), append(b.Metadata.Entries, e)
			}
		}
		if b.Value != "" {
			list = append(list, b)
		}
	}
	for i := range list {
		list[i].ID, list[i].Limit = fmt.Sprint("block-", i), len(list[i].Value)+roomToGrow
	}
	return list
}

const roomToGrow = 5000
