// Package dataexport reads one conversation from the data export of a ChatGPT or Claude.ai account.
//
// An export has all that its owner ever discussed, and may be gigabytes long. So it is read as a stream, one
// conversation at a time, and only the one that the user names is kept.
package dataexport

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// The formats of the two services.
var (
	ChatGPT = service{name: "chatgpt", title: "ChatGPT", member: "mapping", read: readChatGPT}.format()
	Claude  = service{name: "claudeai", title: "Claude.ai", member: "chat_messages", read: readClaude}.format()
)

// A service is what differs between the exports.
type service struct {
	name, title string
	member      string // of a conversation, which holds its messages
	// read returns the messages of a conversation's live branch, and counts what it leaves out.
	read func(s *bridge.Source, conversation string, left *bridge.Omitted) ([]chat.Message, error)
}

func (v service) format() bridge.Format {
	return bridge.Format{Name: v.name, Title: v.title, Chooses: true, Looks: v.looks, Read: v.readExport}
}

func (v service) looks(_ context.Context, s *bridge.Source) bool {
	head := firstHead(s)
	if rest, wrapped := cutWrapper(head); wrapped {
		head = rest
	}
	return bridge.Stream([]byte(head), nil).Has(v.member) && hasID(head)
}

func (v service) readExport(ctx context.Context, s *bridge.Source, state *bridge.State) error {
	pick := picker{wanted: s.Wanted}
	if err := eachConversation(ctx, s, pick.offer); err != nil {
		return err
	}
	chosen, data, err := pick.result(state)
	if err != nil || data == "" {
		return err
	}
	messages, err := v.read(s, data, &state.Omitted)
	if err != nil {
		return ledger.Invalidf("within the conversation %q: %v", chosen.Title, err)
	}
	log := chat.New(state, chosen.ID)
	log.Saved(chosen.Updated)
	said := false
	for _, m := range messages {
		log.Add(m)
		said = said || strings.TrimSpace(m.Text) != ""
	}
	if !said {
		return ledger.Invalidf("the conversation %q has no text that %s shows; name another", chosen.Title, v.title)
	}
	state.Personal = true
	return nil
}

// What an import leaves out, beside the phrases of package chat.
const (
	otherBranches = "messages that were edited or regenerated"
	notTyped      = "passages that the service added, such as memories and custom instructions"
	documentEdits = "edits of documents, whose earlier version is carried"
)

// A stamp is a time: in seconds since 1970, as ChatGPT writes it, or as RFC 3339. Any other is zero.
type stamp struct{ time.Time }

// UnmarshalJSONFrom takes any value, since a conversation is of use without its times.
func (t *stamp) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	value, err := dec.ReadValue()
	given := strings.Trim(string(value), `"`)
	const year3000 = 32_503_680_000
	if seconds, notNumber := strconv.ParseFloat(given, 64); notNumber == nil && seconds > 0 && seconds < year3000 {
		t.Time = time.UnixMilli(int64(seconds * 1000)).UTC()
		return err
	}
	t.Time = new(bridge.State).Time(given)
	return err
}

// branch returns the ids from the top of a tree down to a leaf. parent reports false for an id that is no node's.
func branch(leaf string, parent func(id string) (string, bool)) []string {
	var ids []string
	seen := map[string]bool{}
	for id := leaf; !seen[id]; {
		above, isNode := parent(id)
		if !isNode {
			break
		}
		seen[id] = true
		ids = append(ids, id)
		id = above
	}
	slices.Reverse(ids)
	return ids
}
