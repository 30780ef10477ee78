package dataexport

import (
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// A claudeConversation lists the messages of all its branches. In older exports they have no parents.
type claudeConversation struct {
	Leaf     string          `json:"current_leaf_message_uuid"`
	Messages []claudeMessage `json:"chat_messages"`
}

type claudeMessage struct {
	ID      string `json:"uuid"`
	Parent  string `json:"parent_message_uuid"`
	Sender  string `json:"sender"`
	Created stamp  `json:"created_at"`
	// Text runs all the blocks together, also those that are not the sender's words.
	Text    string `json:"text"`
	Content []struct {
		Type  string         `json:"type"`
		Text  string         `json:"text"`
		Name  string         `json:"name"`
		Input jsontext.Value `json:"input"`
	} `json:"content"`
	// Attachments has long pastes too.
	Attachments []jsontext.Value `json:"attachments"`
	Files       []jsontext.Value `json:"files"`
}

func readClaude(s *bridge.Source, conversation string, left *bridge.Omitted) ([]chat.Message, error) {
	var c claudeConversation
	if err := s.Decode(conversation, 1, &c); err != nil {
		return nil, err
	}
	live := c.live()
	left.Omit(len(c.Messages)-len(live), otherBranches)
	var messages []chat.Message
	for _, m := range live {
		messages = append(messages, m.message(left))
	}
	return messages, nil
}

// live returns the live branch. If the conversation does not name its end, that is the latest message.
func (c claudeConversation) live() []claudeMessage {
	byID := map[string]claudeMessage{}
	isParent := map[string]bool{}
	for _, m := range c.Messages {
		byID[m.ID] = m
		isParent[m.Parent] = true
	}
	// Some exports give every message the same parent, which is none of them.
	linked := func(m claudeMessage) bool { return m.ID != "" && isParent[m.ID] }
	if !slices.ContainsFunc(c.Messages, linked) {
		return c.Messages
	}
	leaf, named := byID[c.Leaf]
	for _, m := range c.Messages {
		if !named && !isParent[m.ID] && !m.Created.Before(leaf.Created.Time) {
			leaf = m
		}
	}
	var live []claudeMessage
	parent := func(id string) (string, bool) {
		m, known := byID[id]
		return m.Parent, known
	}
	for _, id := range branch(leaf.ID, parent) {
		live = append(live, byID[id])
	}
	return live
}

func (m claudeMessage) message(left *bridge.Omitted) chat.Message {
	out := chat.Message{Time: m.Created.Time}
	left.Omit(max(len(m.Attachments), len(m.Files)), chat.Images)
	switch strings.ToLower(strings.TrimSpace(m.Sender)) {
	case "human":
		out.Role, out.Text = chat.Person, m.text(left)
	case "assistant":
		out.Text = text.WithoutTags(m.text(left), []string{"antThinking"})
	default:
		left.Omit(1, chat.Named("messages of the unknown sender", m.Sender))
	}
	return out
}

func (m claudeMessage) text(left *bridge.Omitted) string {
	if len(m.Content) == 0 {
		return m.Text
	}
	var texts []string
	for _, block := range m.Content {
		switch strings.ToLower(block.Type) {
		case "text", "voice_note":
			texts = append(texts, strings.TrimSpace(block.Text))
		case "thinking":
			left.Omit(1, chat.Reasoning)
		case "tool_use":
			texts = append(texts, artifact(chat.Call{Name: block.Name, Args: block.Input}, left))
		case "tool_result", "token_budget":
		default:
			left.Omit(1, notTyped)
		}
	}
	return strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), "\n\n")
}

// artifact returns the text of a document that a call writes whole, or "".
func artifact(call chat.Call, left *bridge.Omitted) string {
	switch {
	case call.Name == "artifacts" && call.Arg("content") != "":
		return documentText(call.Arg("title"), call.Arg("content"), call.Arg("type") != "text/markdown")
	case call.Name == "create_file" && call.Arg("file_text") != "":
		name := path.Base(call.Arg("path"))
		return documentText(name, call.Arg("file_text"), path.Ext(name) != ".md")
	case call.Name == "artifacts", call.Name == "str_replace":
		left.Omit(1, documentEdits)
	default:
		left.Omit(1, chat.OtherCalls)
	}
	return ""
}
