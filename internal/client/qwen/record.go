package qwen

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/client/gemini"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A record is one line, as far as baton reads it.
type record struct {
	UUID       string `json:"uuid"`
	ParentUUID string `json:"parentUuid"`
	SessionID  string `json:"sessionId"`
	Timestamp  string `json:"timestamp"`
	Type       string `json:"type"`
	Subtype    string `json:"subtype"`
	Provenance string `json:"provenance"` // older versions have none
	Cwd        string `json:"cwd"`
	Branch     string `json:"gitBranch"`
	AgentID    string `json:"agentId"`
	ForkedFrom struct {
		SessionID string `json:"sessionId"`
	} `json:"forkedFrom"`

	Message message `json:"message"`
	Model   string  `json:"model"`
	Window  int     `json:"contextWindowSize"`
	Usage   struct {
		Prompt int `json:"promptTokenCount"`
	} `json:"usageMetadata"`
	Result  result   `json:"toolCallResult"`
	Payload *payload `json:"systemPayload"`
}

type message struct {
	Parts gemini.Content `json:"parts"`
}

// A payload is the union of what the client notes with a record.
type payload struct {
	DisplayText string `json:"displayText"` // a prompt as it was typed

	RawCommand  string `json:"rawCommand"`
	Phase       string `json:"phase"`
	SentToModel bool   `json:"sentToModel"`

	Title       string `json:"customTitle"`
	TitleSource string `json:"titleSource"`

	History []message `json:"compressedHistory"`

	Cause    string `json:"cause"`
	Snapshot struct {
		Goal struct {
			Objective string `json:"objective"`
		} `json:"goal"`
	} `json:"snapshot"`

	Event struct {
		Name     string `json:"event.name"`
		PromptID string `json:"prompt_id"`
		Subagent string `json:"subagent_name"`
		Status   int    `json:"status_code"`
		Message  string `json:"error_message"`
	} `json:"uiEvent"`
}

// Recognizes reports whether line is a record of Qwen Code's. Claude Code's have neither parts nor a payload.
func (format) Recognizes(line []byte) bool {
	var r record
	return jsonl.Decode(line, &r) && r.SessionID != "" && r.UUID != "" && (r.Message.Parts != nil || r.Payload != nil)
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
	r.Payload = cmp.Or(r.Payload, &payload{})
	r.Clock(r.Timestamp)
	r.describe()
	switch r.Type {
	case "user":
		r.user()
	case "assistant":
		r.assistant()
	case "tool_result":
		r.results()
	case "system":
		r.system()
	}
	return true
}

func (r reader) describe() {
	if r.Helper {
		return
	}
	s := r.Session
	if s.ID == "" && r.AgentID != "" { // a subagent's own file
		s.ID, s.Role, s.Parent = r.AgentID, trail.Delegated, r.SessionID
	}
	s.ID = cmp.Or(s.ID, r.SessionID)
	s.Dir = cmp.Or(s.Dir, r.Cwd)
	s.Branch = cmp.Or(r.Branch, s.Branch)
	s.ForkOf = cmp.Or(s.ForkOf, r.ForkedFrom.SessionID)
}

func (r reader) assistant() {
	if !r.Helper {
		r.Session.Model = cmp.Or(r.Model, r.Session.Model)
		r.Request(r.Usage.Prompt, r.Window)
	}
	r.Add(trail.Step{Kind: trail.Reply, Text: gemini.TextOf(r.Message.Parts)})
	for _, p := range r.Message.Parts {
		if p.Call != nil {
			r.Working()
			r.call(p.Call.ID, p.Call.Name, p.Call.Args)
		}
	}
}

func (r reader) system() {
	switch p := r.Payload; r.Subtype {
	case "rewind":
		r.TakeBack(r.turnKey(), "")
	case "slash_command":
		r.slashCommand()
	case "goal_state":
		if p.Cause == "create" || p.Cause == "replace" || p.Cause == "edit" {
			r.Told(trail.Step{Key: r.turnKey(), Text: p.Snapshot.Goal.Objective, Goal: true})
		}
	case "custom_title":
		r.Titled(p.Title, map[string]string{"manual": trail.ByHand}[p.TitleSource])
	case "chat_compression":
		r.compression()
	case "ui_telemetry":
		r.failedRequest()
	}
}

// compression reads a compaction. The client writes the same record when it only trims old results.
func (r reader) compression() {
	if len(r.Payload.History) == 0 {
		return
	}
	summary := gemini.TextOf(r.Payload.History[0].Parts)
	tagged, found := text.Tagged(summary, "state_snapshot")
	if found {
		r.Compacted(tagged)
		return
	}
	summary, _, found = strings.Cut(summary, "\n\nResume the prior task using the summary above.")
	if found {
		r.Compacted(summary)
	}
}

// failedRequest reads an error of the model's API, unless the request was a subagent's or a side one.
func (r reader) failedRequest() {
	e := r.Payload.Event
	if e.Name == "qwen-code.api_error" && e.Subagent == "" && strings.HasPrefix(e.PromptID, r.SessionID+"########") {
		r.AddOnce(trail.Failure(strconv.Itoa(e.Status), e.Message))
	}
}
