package dataexport

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
)

// This file finds the conversation that the user means.

// A header has the members by which either service names a conversation.
type header struct {
	ID             string `json:"id"`
	ConversationID string `json:"conversation_id"`
	UUID           string `json:"uuid"`
	Title          string `json:"title"`
	Name           string `json:"name"`
	UpdateTime     stamp  `json:"update_time"`
	UpdatedAt      stamp  `json:"updated_at"`
}

// How well a conversation matches what was asked for.
const (
	noMatch = iota
	partOfTitle
	startOfID
	wholeTitle
	wholeID
)

// A picker keeps the names of the conversations that match best, and the text of only one.
type picker struct {
	wanted  string
	total   int
	best    int
	choices map[string]bridge.Choice // by id
	data    string                   // that of the last one to be put in choices
	alone   bool                     // the file is one conversation, and no export
	unnamed int                      // those that have no id
}

func (p *picker) offer(data jsontext.Value, alone bool) {
	var h header
	err := json.Unmarshal(data, &h, json.MatchCaseInsensitiveNames(true),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	c := bridge.Choice{
		ID:      text.Head(text.Line(cmp.Or(h.ConversationID, h.ID, h.UUID)), 100),
		Title:   text.Head(secret.Redact(text.Line(cmp.Or(h.Title, h.Name))), 200),
		Updated: cmp.Or(h.UpdateTime.Time, h.UpdatedAt.Time),
	}
	if err != nil || c.ID == "" && !alone {
		p.unnamed++
		return
	}
	p.total++
	p.alone = alone && p.total == 1
	match := matchOf(c, p.wanted)
	if match < p.best || match == noMatch && p.wanted != "" {
		return
	}
	if match > p.best || p.choices == nil {
		p.best, p.choices = match, map[string]bridge.Choice{}
	}
	if had, repeated := p.choices[c.ID]; repeated && had.Updated.After(c.Updated) { // as in two exports in one folder
		return
	}
	p.choices[c.ID] = c
	p.data = ""
	if len(p.choices) == 1 && (p.wanted != "" || alone) {
		p.data = string(data)
	}
}

func matchOf(c bridge.Choice, wanted string) int {
	const shortestID = 6
	words, title, id := asTyped(wanted), asTyped(c.Title), strings.ToLower(c.ID)
	address, _, _ := strings.Cut(words, "?")
	switch {
	case words == "":
		return noMatch
	case words == id, strings.Contains(words, "://") && path.Base(address) == id:
		return wholeID
	case words == title:
		return wholeTitle
	case len(words) >= shortestID && strings.HasPrefix(id, words):
		return startOfID
	case strings.Contains(title, words):
		return partOfTitle
	}
	return noMatch
}

// asTyped returns a title as somebody would type it.
func asTyped(s string) string {
	plain := strings.NewReplacer("’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-")
	return plain.Replace(strings.ToLower(norm.NFKC.String(text.Line(s))))
}

// result returns the one conversation that was meant, with its JSON. If there are several to choose from, it
// puts them in state, and returns no JSON.
func (p *picker) result(state *bridge.State) (chosen bridge.Choice, data string, err error) {
	switch {
	case p.total == 0 && p.unnamed > 0:
		return chosen, "", ledger.Invalidf("what it lists are not conversations; " +
			"name the export's zip or its conversations.json")
	case p.total == 0:
		return chosen, "", ledger.Invalidf("the export has no conversations")
	case len(p.choices) == 0 && strings.Contains(p.wanted, "/share/"):
		return chosen, "", ledger.Invalidf("a share link has an id of its own; give the conversation's title")
	case len(p.choices) == 0:
		return chosen, "", ledger.Invalidf("no title or id of its %s has %q; leave out --conversation to list them",
			text.Count(p.total, "conversation"), p.wanted)
	}
	choices := slices.SortedFunc(maps.Values(p.choices), func(a, b bridge.Choice) int {
		return cmp.Or(a.Updated.Compare(b.Updated), strings.Compare(a.ID, b.ID))
	})
	if len(choices) == 1 && (p.wanted != "" || p.alone) {
		return choices[0], p.data, nil
	}
	state.Choices = choices
	state.Omit(p.unnamed, "conversations whose id or title cannot be read")
	return chosen, "", nil
}
