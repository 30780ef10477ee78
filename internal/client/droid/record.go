package droid

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A record is one line, as far as baton reads it.
type record struct {
	Type      string `json:"type"`
	ID        string `json:"id"`
	Timestamp string `json:"timestamp"`

	Cwd         string `json:"cwd"`
	Title       string `json:"title"`
	TitleByHand bool   `json:"isSessionTitleManuallySet"`
	Parent      string `json:"parent"` // the session that this one was forked or compacted from
	ForkedAt    string `json:"forkedAtMessageId"`
	Caller      string `json:"callingSessionId"`

	Message message `json:"message"`
	Summary string  `json:"summaryText"`
	Reason  string  `json:"reason"`
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
	Model   string  `json:"modelId"`
	// Visibility is set on what the client wrote for only the model or only the user.
	Visibility  string `json:"visibility"`
	HookResults []struct {
		Stdout string `json:"stdout"`
	} `json:"hookResults"`
}

type block struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	CallID  string         `json:"tool_use_id"`
	Result  content        `json:"content"`
	IsError bool           `json:"is_error"`
}

type content = jsonl.Content[block]

func textOf(c content) string {
	return jsonl.Text(c, func(b block) (kind, text string) { return b.Type, b.Text })
}

// Recognizes reports whether line is the header of a session.
func (format) Recognizes(line []byte) bool {
	var r record
	return jsonl.Decode(line, &r) && r.Type == "session_start" && r.ID != ""
}

// IsBookkeeping reports whether line is one that the client writes without a conversation.
func (format) IsBookkeeping(line []byte) bool {
	var r record
	return jsonl.Decode(line, &r) && r.Message.Visibility != ""
}

// A reader turns one record into steps.
type reader struct {
	*trail.Recorder
	*record
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	r := reader{rec, &record{}}
	if !jsonl.Decode(line, r.record) {
		return false
	}
	r.Clock(r.Timestamp)
	switch r.Type {
	case "session_start":
		r.header()
	case "message":
		r.message()
	case "compaction_state":
		r.Compacted(r.Summary)
	case "agent_turn_outcome":
		r.turnEnded()
	}
	return true
}

func (r reader) header() {
	if r.Helper {
		return
	}
	s := r.Session
	s.ID, s.Dir, s.Parent = cmp.Or(s.ID, r.ID), cmp.Or(s.Dir, r.Cwd), r.Caller
	for _, tag := range settingsOf(s.Path).Tags {
		if tag.Name == "exec" {
			s.Role = trail.Headless
		}
	}
	if r.Caller != "" {
		s.Role = trail.Delegated
	}
	if r.ForkedAt != "" {
		s.ForkOf = r.Parent
	} else if r.Caller == "" {
		s.Follows = r.Parent
	}
	if r.TitleByHand { // any other may be only the first prompt
		r.Titled(r.Title, trail.ByHand)
	}
}

func (r reader) message() {
	m := r.Message
	r.hookResults()
	switch {
	case m.Visibility == "user_only":
		r.notice(textOf(m.Content))
	case m.Visibility == "llm_only", m.Role == "system":
		r.Injected(textOf(m.Content))
	case m.Role == "user":
		r.user()
	case m.Role == "assistant":
		r.assistant()
	}
}

// hookResults marks a brief that a hook gave, which the client keeps only in the hook's output.
func (r reader) hookResults() {
	for _, result := range r.Message.HookResults {
		var reply struct {
			Reason   string `json:"reason"`
			Specific struct {
				Context string `json:"additionalContext"`
			} `json:"hookSpecificOutput"`
		}
		jsonl.Decode([]byte(result.Stdout), &reply)
		r.Injected(reply.Reason + reply.Specific.Context)
	}
}

// notice reads what the client showed to the user. Of that it wants only why a request failed.
func (r reader) notice(said string) {
	if stop := trail.Failure("", said); stop.Outcome == trail.Limit {
		r.AddOnce(stop)
	}
}

func (r reader) assistant() {
	if !r.Helper {
		r.Session.Model = cmp.Or(r.Message.Model, r.Session.Model)
	}
	r.Add(trail.Step{Kind: trail.Reply, Text: textOf(r.Message.Content)})
	for _, b := range r.Message.Content {
		if b.Type == "tool_use" {
			r.Working()
			r.call(b)
		}
	}
}

// interruptions are what the client says in the user's role when the user stops a turn.
var interruptions = []string{"Request interrupted by user", "Request cancelled by user"}

func (r reader) user() {
	turn := trail.Step{Key: r.ID}
	var typed, attached []string
	for _, b := range r.Message.Content {
		switch b.Type {
		case "tool_result":
			r.result(b)
			turn.MidTurn = true
		case "image":
			attached = append(attached, trail.Picture(""))
		case "document":
			attached = append(attached, trail.File(""))
		case "text":
			typed = append(typed, text.WithoutTags(b.Text, []string{"system-reminder", "system-notification"}))
		}
	}
	said := strings.TrimSpace(strings.Join(typed, "\n"))
	switch {
	case slices.Contains(interruptions, said):
		r.AddOnce(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case r.ranByHand(said):
	case said != "" || !turn.MidTurn:
		turn.Text = said
		turn.Attach(attached...)
		r.Told(turn)
	}
}

// ranByHand records a command that the user ran, if that is what a message holds.
func (r reader) ranByHand(said string) bool {
	var ran struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Stdout  string `json:"stdout"`
		Stderr  string `json:"stderr"`
		Exit    int    `json:"exitCode"`
	}
	if !strings.HasPrefix(said, "{") || !jsonl.Decode([]byte(said), &ran) || ran.Type != "bash_result" {
		return false
	}
	s := trail.Step{Kind: trail.Command, Text: ran.Command, Dir: r.Session.Dir, Source: trail.ByHand}
	s.Finish(max(ran.Exit, trail.ExitUnknown), ran.Stdout+"\n"+ran.Stderr)
	r.Add(s)
	return true
}

func (r reader) turnEnded() {
	if r.Helper {
		return
	}
	last := settingsOf(r.Session.Path).LastRequest
	r.Request(last.Input+last.CacheRead, 0)
	stop := trail.Failure("", strings.ReplaceAll(r.Reason, "_", " "))
	switch {
	case r.Last().Kind == trail.Stop:
	case r.Reason == "cancelled":
		r.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case r.Reason == "model_usage_exhausted":
		stop.Outcome = trail.Limit
		r.Add(stop)
	case r.Reason == "error", strings.HasPrefix(r.Reason, "model_"):
		r.Add(stop)
	}
}
