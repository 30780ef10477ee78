package goose

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A message is a row of the table of messages.
type message struct {
	ID       string         `json:"id"`
	Role     string         `json:"role"`
	Created  int64          `json:"created"` // in seconds
	Content  jsontext.Value `json:"content"`
	Metadata jsontext.Value `json:"metadata"`
	// Summary is the text of the message before, if this one says that it is a summary.
	Summary string `json:"summary"`
}

type metadata struct {
	UserVisible  bool `json:"userVisible"`
	AgentVisible bool `json:"agentVisible"` // false for a slash command, and for all before a compaction
	Usage        struct {
		Input int `json:"inputTokens"`
	} `json:"usage"`
}

type block struct {
	Type        string `json:"type"`
	Text        string `json:"text"`
	Annotations struct {
		Audience []string `json:"audience"`
	} `json:"annotations"`

	ID     string `json:"id"`
	Call   call   `json:"toolCall"`
	Result result `json:"toolResult"`

	Kind         string `json:"kind"` // of an error
	Message      string `json:"message"`
	Notification string `json:"notificationType"`
	Notice       string `json:"msg"`
}

// isFor reports whether a block is meant for "user" or "assistant".
func (b block) isFor(reader string) bool {
	return b.Annotations.Audience == nil || slices.Contains(b.Annotations.Audience, reader)
}

func (m message) blocks() (list []block) {
	jsonl.Decode(m.Content, &list)
	return list
}

// isPlain reports whether m has only text.
func (m message) isPlain() bool {
	return !slices.ContainsFunc(m.blocks(), func(b block) bool { return b.Type != "text" })
}

func textOf(blocks []block) string {
	return jsonl.Text(blocks, func(b block) (kind, text string) { return b.Type, b.Text })
}

func (m message) metadata() metadata {
	meta := metadata{UserVisible: true, AgentVisible: true}
	jsonl.Decode(m.Metadata, &meta)
	return meta
}

// followsSummary reports whether m is what Goose tells the model after the summary of a compaction.
func (m message) followsSummary() bool {
	const says = "The previous message contains a summary"
	return m.Role == "assistant" && !m.metadata().UserVisible && bytes.Contains(m.Content, []byte(says))
}

// noteCommand says that the last message was a slash command, so the next is Goose's own answer.
const noteCommand = "command"

// read records a message.
func (s session) read(rec *trail.Recorder, record []byte) {
	var m message
	jsonl.Decode(record, &m)
	rec.ClockMilli(m.Created * 1000)
	meta := m.metadata()
	afterCommand := rec.Cursor.Notes[noteCommand] != ""
	delete(rec.Cursor.Notes, noteCommand)
	switch {
	case m.Summary != "":
		rec.Compacted(m.Summary)
	case !meta.UserVisible: // context, summaries and orders to go on
	case m.Role == "user" && s.kind == "terminal" && !meta.AgentVisible && m.isPlain(): // a line of the shell's history
	case m.Role == "user":
		s.user(rec, m, meta)
	case !afterCommand || meta.AgentVisible:
		rec.Request(meta.Usage.Input, 0)
		for _, b := range m.blocks() {
			s.answer(rec, b)
		}
	}
}

// housekeeping lists the slash commands that ask nothing of the agent.
var housekeeping = []string{"/compact", "/summarize", "/clear", "/prompts", "/skills", "/doctor", "/status"}

func (s session) user(rec *trail.Recorder, m message, meta metadata) {
	blocks := slices.DeleteFunc(m.blocks(), func(b block) bool { return !b.isFor("user") })
	turn := trail.Step{ID: m.ID, Text: text.WithoutTags(textOf(blocks), []string{"shell_history"})}
	if command, _, _ := strings.Cut(turn.Text, " "); !meta.AgentVisible && slices.Contains(housekeeping, command) {
		rec.Note(noteCommand, "yes")
		return
	}
	var attached []string
	for _, b := range blocks {
		switch b.Type {
		case "image":
			attached = append(attached, trail.Picture(""))
		case "toolResponse":
			s.finish(rec, b)
		}
	}
	if s.recipe.Prompt != "" && strings.TrimSpace(turn.Text) == strings.TrimSpace(s.recipe.Prompt) {
		turn.Source = "a Goose recipe"
	}
	turn.Attach(attached...)
	rec.Told(turn)
}

// answer records a block in the agent's role, which Goose also takes to report errors.
func (s session) answer(rec *trail.Recorder, b block) {
	failure, failed := strings.CutPrefix(b.Text, "Ran into this error: ")
	switch {
	case failed:
		failure, _, _ = strings.Cut(failure, "\n\nPlease retry")
		stopped(rec, "", failure)
	case b.Type == "text":
		rec.Add(trail.Step{Kind: trail.Reply, Text: b.Text})
	case b.Type == "toolRequest":
		s.begin(rec, b)
	case b.Type == "error", b.Notification == "creditsExhausted":
		stopped(rec, cmp.Or(b.Kind, b.Notification), cmp.Or(b.Message, b.Notice))
	}
}

func stopped(rec *trail.Recorder, code, message string) {
	rec.Working()
	rec.Add(trail.Failure(code, message))
}
