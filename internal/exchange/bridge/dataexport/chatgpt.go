package dataexport

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// A gptConversation is a tree, in which editing or regenerating a message adds a branch.
type gptConversation struct {
	Current string `json:"current_node"`
	Mapping map[string]struct {
		Parent  string      `json:"parent"`
		Message *gptMessage `json:"message"`
	} `json:"mapping"`
}

type gptMessage struct {
	Author struct {
		Role string `json:"role"`
	} `json:"author"`
	Created   stamp  `json:"create_time"`
	Recipient string `json:"recipient"` // a tool's name, or "all"
	Content   struct {
		Type  string           `json:"content_type"`
		Parts []jsontext.Value `json:"parts"`
		Text  string           `json:"text"`
	} `json:"content"`
	Metadata struct {
		Hidden       bool             `json:"is_visually_hidden_from_conversation"`
		Instructions bool             `json:"is_user_system_message"`
		Attachments  []jsontext.Value `json:"attachments"`
	} `json:"metadata"`
}

func readChatGPT(s *bridge.Source, conversation string, left *bridge.Omitted) ([]chat.Message, error) {
	var c gptConversation
	if err := s.Decode(conversation, 1, &c); err != nil {
		return nil, err
	}
	live := branch(c.leaf(), func(id string) (string, bool) {
		node, isNode := c.Mapping[id]
		return node.Parent, isNode
	})
	var messages []chat.Message
	for _, id := range live {
		if m := c.Mapping[id].Message; m != nil {
			messages = append(messages, m.message(left))
		}
		delete(c.Mapping, id)
	}
	for _, node := range c.Mapping {
		left.OmitIf(node.Message != nil, otherBranches)
	}
	return messages, nil
}

// leaf returns the end of the live branch. If the conversation does not say, that is its latest leaf.
func (c gptConversation) leaf() (leaf string) {
	if _, named := c.Mapping[c.Current]; named {
		return c.Current
	}
	isParent := map[string]bool{}
	for _, node := range c.Mapping {
		isParent[node.Parent] = true
	}
	var latest stamp
	for _, id := range slices.Sorted(maps.Keys(c.Mapping)) {
		m := c.Mapping[id].Message
		if m != nil && !isParent[id] && !m.Created.Before(latest.Time) {
			leaf, latest = id, m.Created
		}
	}
	return leaf
}

// message returns what the person typed or ChatGPT answered. For all else it returns one with no text.
func (m gptMessage) message(left *bridge.Omitted) chat.Message {
	out := chat.Message{Time: m.Created.Time}
	role, kind := strings.ToLower(m.Author.Role), strings.ToLower(m.Content.Type)
	isText := kind == "text" || kind == "multimodal_text"
	switch {
	case role == "tool":
	case kind == "thoughts", kind == "reasoning_recap":
		left.Omit(1, chat.Reasoning)
	case role == "assistant" && m.Recipient != "" && m.Recipient != "all":
		out.Text = m.document(left)
	case m.Metadata.Hidden, m.Metadata.Instructions, !isText, role != "user" && role != "assistant":
		left.OmitIf(!isText || m.text(new(bridge.Omitted)) != "", notTyped)
	case role == "user":
		out.Role, out.Text = chat.Person, m.text(left)
	default:
		out.Text = citation().ReplaceAllString(entity().ReplaceAllString(m.text(left), "$1"), "")
	}
	return out
}

var (
	// The page shows these marks as a name, or as a link to a source that the text does not hold.
	entity   = pattern.Lazy(`\x{e200}entity\x{e202}\["[^"]*", ?"([^"]*)"[^\x{e201}]*\x{e201}`)
	citation = pattern.Lazy(` ?\x{e200}[^\x{e201}]*\x{e201}|[\x{e200}-\x{e206}]|【[^】]*†[^】]*】`)
)

// text returns what was written or spoken.
func (m gptMessage) text(left *bridge.Omitted) string {
	var texts []string
	others := 0
	for _, part := range m.Content.Parts {
		var spoken struct {
			Type string `json:"content_type"`
			Text string `json:"text"`
		}
		var written string
		reads := func(into any) bool { return json.Unmarshal(part, into, jsontext.AllowInvalidUTF8(true)) == nil }
		switch {
		case reads(&written):
			texts = append(texts, written)
		case reads(&spoken) && spoken.Type == "audio_transcription":
			texts = append(texts, spoken.Text)
		default:
			others++
		}
	}
	left.Omit(max(others, len(m.Metadata.Attachments)), chat.Images) // a picture is in both
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// document returns the text of a canvas that a call of a tool creates, or "".
func (m gptMessage) document(left *bridge.Omitted) string {
	switch m.Recipient {
	case "canmore.update_textdoc":
		left.Omit(1, documentEdits)
		return ""
	case "canmore.create_textdoc":
		args := cmp.Or(m.Content.Text, m.text(left))
		call := chat.Call{Args: jsontext.Value(args)}
		if content := call.Arg("content"); content != "" {
			return documentText(call.Arg("name"), content, strings.HasPrefix(call.Arg("type"), "code"))
		}
	}
	left.Omit(1, chat.OtherCalls)
	return ""
}

// documentText returns a document that the model wrote beside its answer, as part of that answer.
func documentText(name, content string, isCode bool) string {
	if isCode {
		content = "````\n" + content + "\n````"
	}
	return strings.TrimSpace(name + "\n\n" + content)
}
