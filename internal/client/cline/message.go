package cline

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A record is the head of a document or one of its messages, as far as baton reads it.
type record struct {
	SessionID string `json:"sessionId"`
	Agent     string `json:"agent"`
	Origin    struct {
		Parent string `json:"parentThreadId"`
	} `json:"origin"`

	ID      string  `json:"id"`
	Role    string  `json:"role"`
	Time    int64   `json:"ts"`
	Content content `json:"content"`
	Model   struct {
		ID string `json:"id"`
	} `json:"modelInfo"`
	Metrics struct {
		Input int `json:"inputTokens"` // with those that were cached
	} `json:"metrics"`
	Metadata struct {
		DisplayRole string `json:"displayRole"`
		// RunSpan is 0 for a message that came while the agent worked.
		RunSpan     *int   `json:"userRunSpan"`
		Kind        string `json:"kind"`
		Summary     string `json:"summary"`
		GeneratedAt int64  `json:"generatedAt"`
	} `json:"metadata"`
}

type block struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	Path    string         `json:"path"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	CallID  string         `json:"tool_use_id"`
	Result  jsontext.Value `json:"content"`
	IsError bool           `json:"is_error"`
}

type content = jsonl.Content[block]

func textOf(c content) string {
	return jsonl.Text(c, func(b block) (kind, text string) { return b.Type, b.Text })
}

// Recognizes reports whether data is the head of a document of messages.
func (format) Recognizes(data []byte) bool {
	var r record
	return jsonl.Decode(data, &r) && r.SessionID != "" && r.Agent != ""
}

// A reader turns one record into steps.
type reader struct {
	*trail.Recorder
	*record
}

// Read records what one record says.
func (format) Read(rec *trail.Recorder, data []byte) (whole bool) {
	r := reader{rec, &record{}}
	if !jsonl.Decode(data, r.record) {
		return false
	}
	if r.Role == "" {
		r.head()
		return true
	}
	r.compaction()
	r.ClockMilli(r.Time)
	switch {
	case r.Metadata.DisplayRole == "error":
		r.Add(trail.Failure("", textOf(r.Content)))
	case r.Metadata.Kind == summaryKind:
		r.Compacted(r.Metadata.Summary)
	case r.Role == "user":
		r.user()
	case r.Role == "assistant":
		r.assistant()
	}
	return true
}

func (r reader) head() {
	if r.Helper {
		return
	}
	s := r.Session
	label, _ := format{}.Label(s.Path)
	s.ID, s.Dir = cmp.Or(s.ID, r.SessionID), cmp.Or(s.Dir, label.Dir)
	s.Branch, s.ForkOf, s.Role = label.Branch, label.ForkOf, label.Role
	if r.Agent != "lead" {
		s.Role, s.Parent = trail.Delegated, r.Origin.Parent
	}
}

func (r reader) assistant() {
	if !r.Helper {
		r.Session.Model = cmp.Or(r.Model.ID, r.Session.Model)
		r.Request(r.Metrics.Input, 0)
	}
	r.Add(trail.Step{Kind: trail.Reply, Text: textOf(r.Content)})
	for _, b := range r.Content {
		if b.Type == "tool_use" {
			r.Working()
			r.call(b)
		}
	}
}

var (
	userInput   = pattern.Lazy(`(?s)^\s*(?:<mode_notice>.*?</mode_notice>\s*)?<user_input[^>]*>(.*)</user_input>`)
	userCommand = pattern.Lazy(`(?s)<user_command slash="([^"]*)">.*?</user_command>`)
)

// canned is how the prompts start that the client gives as if the user had.
var canned = []string{"The user approved switching to act mode.", "System-delivered teammate async run updates:"}

// user reads a message in the user's role. The client puts a tag around those that it takes for prompts.
func (r reader) user() {
	var attached []string
	for _, b := range r.Content {
		switch b.Type {
		case "tool_result":
			r.result(b)
		case "image":
			attached = append(attached, trail.Picture(""))
		case "file":
			attached = append(attached, trail.File(b.Path))
		}
	}
	said := textOf(r.Content)
	if said == "" {
		return
	}
	prompt := userInput().FindStringSubmatch(said)
	if prompt == nil || r.Metadata.DisplayRole != "" {
		r.Injected(said)
		return
	}
	typed := text.WithoutTags(prompt[1], []string{"mode_notice"})
	for _, start := range canned {
		if strings.HasPrefix(typed, start) {
			r.Prompted(typed)
			return
		}
	}
	turn := trail.Step{Key: r.ID, Text: userCommand().ReplaceAllString(typed, "/$1")}
	turn.MidTurn = r.Metadata.RunSpan != nil && *r.Metadata.RunSpan == 0
	turn.Attach(attached...)
	r.Told(turn)
}
