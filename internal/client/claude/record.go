package claude

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// A record is one line, as far as baton reads it.
type record struct {
	Type        string `json:"type"`
	Subtype     string `json:"subtype"`
	UUID        string `json:"uuid"`
	ParentUUID  link   `json:"parentUuid"`
	Timestamp   string `json:"timestamp"`
	SessionID   string `json:"sessionId"`
	AgentID     string `json:"agentId"`
	Cwd         string `json:"cwd"`
	GitBranch   string `json:"gitBranch"`
	Entrypoint  string `json:"entrypoint"`
	IsSidechain bool   `json:"isSidechain"`

	marks
	IsCompactSummary  bool           `json:"isCompactSummary"`
	IsAPIErrorMessage bool           `json:"isApiErrorMessage"`
	Error             jsontext.Value `json:"error"`
	PlanContent       string         `json:"planContent"`
	PlanFeedback      string         `json:"planFeedback"`
	ForkedFrom        struct {
		SessionID string `json:"sessionId"`
	} `json:"forkedFrom"`
	Message struct {
		Role       string  `json:"role"`
		Model      string  `json:"model"`
		StopReason string  `json:"stop_reason"`
		Content    content `json:"content"`
		Usage      struct {
			Input   int `json:"input_tokens"`
			Read    int `json:"cache_read_input_tokens"`
			Created int `json:"cache_creation_input_tokens"`
		} `json:"usage"`
	} `json:"message"`
	ToolUseResult jsontext.Value `json:"toolUseResult"`

	LeafUUID link   `json:"leafUuid"`
	CutUUID  string `json:"cutUuid"`
	Rewound  bool   `json:"rewound"`

	AITitle     string `json:"aiTitle"`
	CustomTitle string `json:"customTitle"`
	CommandRun  struct {
		Command string `json:"command"`
		Args    string `json:"args"`
	} `json:"commandRun"`

	Content    content `json:"content"`
	Prompt     content `json:"prompt"`
	Operation  string  `json:"operation"`
	Attachment struct {
		marks
		Type     string         `json:"type"`
		Sentinel bool           `json:"sentinel"`
		Prompt   content        `json:"prompt"`
		Content  jsontext.Value `json:"content"`
	} `json:"attachment"`
	Data struct {
		Type    string         `json:"type"`
		Message jsontext.Value `json:"message"`
	} `json:"data"`
}

// A block is one part of a message.
type block struct {
	Type      string         `json:"type"`
	Text      string         `json:"text"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Title     string         `json:"title"`
	Input     jsontext.Value `json:"input"`
	ToolUseID string         `json:"tool_use_id"`
	IsError   bool           `json:"is_error"`
	Content   jsontext.Value `json:"content"`
}

// content is a list of blocks, which the client writes as a string if it can.
type content []block

func (c *content) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	switch dec.PeekKind() {
	case '"':
		token, err := dec.ReadToken()
		*c = content{{Type: "text", Text: token.String()}}
		return err
	case '[':
		return json.UnmarshalDecode(dec, (*[]block)(c))
	}
	return dec.SkipValue()
}

func (c content) text() string {
	return jsonl.Text(c, func(b block) (kind, text string) { return b.Type, b.Text })
}

// textOf returns the text of content that is not decoded yet.
func textOf(raw jsontext.Value) string {
	if raw.Kind() == '"' {
		return jsonl.String(raw)
	}
	var c content
	jsonl.Decode(raw, &c)
	return c.text()
}

// Recognizes reports whether line is a message of a Claude Code transcript.
func (format) Recognizes(line []byte) bool {
	var r record
	return jsonl.Decode(line, &r) && (r.Type == "user" || r.Type == "assistant") && r.Message.Content != nil
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	var r record
	if !jsonl.Decode(line, &r) {
		return false
	}
	if r.Type == "user" || r.Type == "assistant" {
		identify(rec, &r)
	}
	// A subagent's own file, read by itself, is all sidechain.
	r.IsSidechain = r.IsSidechain && (rec.Helper || rec.Session.Role != trail.Delegated)
	rec.Clock(r.Timestamp)
	reader{rec, &r}.read()
	reader{rec, &r}.place()
	return true
}

// Identified waits for a turn. A session that carries out a plan can begin with the
// last records of the one that made it.
func (format) Identified(rec *trail.Recorder) bool {
	return slices.ContainsFunc(rec.Steps(), func(s trail.Step) bool { return s.Kind == trail.Turn })
}

// identify fills in the session from its messages.
func identify(rec *trail.Recorder, r *record) {
	s := rec.Session
	if rec.Helper {
		return
	}
	if s.Dir == "" && s.ID == "" {
		// A resumed session opens with copies of its predecessor's records, so
		// the file's name is the more reliable.
		name := strings.TrimSuffix(filepath.Base(s.Path), ".jsonl")
		s.ID = r.SessionID
		if where.IsUUID(name) {
			s.ID = name
		}
		switch {
		case r.IsSidechain && r.AgentID != "":
			s.Role, s.Parent, s.ID = trail.Delegated, r.SessionID, r.AgentID
		case r.IsSidechain:
			s.Role = trail.Delegated
		case strings.HasPrefix(r.Entrypoint, "sdk-"):
			s.Role = trail.Headless
		}
	}
	if r.PromptSource == "typed" && s.Role == trail.Headless {
		s.Role = trail.Interactive
	}
	if parent := r.ForkedFrom.SessionID; parent != s.ID && isName(parent) {
		s.ForkOf = parent
	}
	s.Dir = cmp.Or(s.Dir, r.Cwd)
	s.Branch = cmp.Or(r.GitBranch, s.Branch)
	if !r.IsSidechain && r.Message.Model != synthetic {
		s.Model = cmp.Or(r.Message.Model, s.Model)
	}
}

// A reader turns one record into steps.
type reader struct {
	*trail.Recorder
	*record
}

func (r reader) add(s trail.Step) {
	s.Sub = r.IsSidechain
	r.Add(s)
}

func (r reader) read() {
	switch {
	case r.Type == "user":
		r.user()
	case r.Type == "assistant":
		r.assistant()
	case r.Type == "system" && r.Subtype == "away_summary":
		recap := strings.TrimSuffix(r.Content.text(), " (disable recaps in /config)")
		r.add(trail.Step{Kind: trail.Summary, Text: recap})
	case r.Type == "system" && r.Subtype == "local_command":
		r.localCommand()
	case r.Type == "system" && r.Subtype == "scheduled_task_fire":
		r.fired()
	case r.Type == "last-prompt":
		r.leaf()
	case r.Type == "ai-title": // a "summary" record is no title, since it may be another session's
		r.Titled(r.AITitle, "")
	case r.Type == "custom-title":
		r.Titled(r.CustomTitle, trail.ByHand)
	case r.Type == "attachment":
		r.attachment()
	case r.Type == "queue-operation":
		r.queue()
	case r.Type == "progress" && r.Data.Type == "agent_progress":
		// In some versions this is the only place where a subagent's work shows.
		var inner record
		if jsonl.Decode(r.Data.Message, &inner) && inner.Type != "progress" {
			inner.IsSidechain, inner.Cwd = true, r.Cwd
			reader{r.Recorder, &inner}.read()
		}
	}
}

// synthetic is the model of the messages that the client writes itself.
const synthetic = "<synthetic>"

func (r reader) assistant() {
	if r.Message.Model == synthetic || r.IsAPIErrorMessage {
		said := r.Message.Content.text()
		switch {
		case string(r.Error) == `"rate_limit"`, isLimit(said):
			r.add(trail.Step{Kind: trail.Stop, Outcome: trail.Limit, Text: said})
		case r.IsAPIErrorMessage, strings.HasPrefix(said, "API Error"):
			r.add(trail.Failure(string(r.Error), said))
		}
		return
	}
	if u := r.Message.Usage; !r.IsSidechain {
		r.Request(u.Input+u.Read+u.Created, 0)
	}
	for _, b := range r.Message.Content {
		switch {
		case b.Type == "text" && b.Text != "(no content)":
			r.reply(b.Text)
		case b.Type == "tool_use":
			r.call(b)
		}
	}
}

func (r reader) reply(said string) {
	s := trail.Step{Kind: trail.Reply, Text: said, Interim: r.Message.StopReason == "tool_use"}
	if !s.Interim && r.UUID != "" {
		s.Key = answerKey(r.UUID)
	}
	r.add(s)
}

func (r reader) attachment() {
	switch a := r.Attachment; a.Type {
	case "queued_command":
		r.queuedCommand()
	case "goal_status":
		if a.Sentinel { // it comes before the command that sets a goal
			r.branch()
		}
	case "hook_additional_context":
		var texts []string
		jsonl.Decode(a.Content, &texts)
		r.Mark(strings.Join(texts, "\n"))
	}
}
