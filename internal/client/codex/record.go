package codex

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
)

// A record is one line, as far as baton reads it.
type record struct {
	Timestamp string  `json:"timestamp"`
	Ordinal   int     `json:"ordinal"`
	Type      string  `json:"type"`
	Payload   payload `json:"payload"`
}

// A payload is the union of what the records, and the items in them, hold.
type payload struct {
	Type string `json:"type"`
	ID   string `json:"id"`
	Cwd  string `json:"cwd"`

	Source       jsontext.Value `json:"source"`
	ThreadSource string         `json:"thread_source"`
	ParentThread string         `json:"parent_thread_id"`
	ForkedFrom   string         `json:"forked_from_id"`
	OwnFrom      int            `json:"subagent_history_start_ordinal"`
	Base         *position      `json:"history_base"`
	Instructions jsontext.Value `json:"instructions"`
	Git          struct {
		Branch string `json:"branch"`
	} `json:"git"`
	Model  string `json:"model"`
	TurnID string `json:"turn_id"`

	Role    string   `json:"role"`
	Phase   string   `json:"phase"`
	Author  string   `json:"author"`
	Message string   `json:"message"`
	Text    string   `json:"text"`
	Content []part   `json:"content"`
	Item    *payload `json:"item"`

	Labels      labels `json:"internal_chat_message_metadata_passthrough"`
	Attribution struct {
		Trigger string `json:"turn_trigger"`
		Agent   string `json:"initiating_agent_path"`
	} `json:"turn_attribution"`
	Images      []string   `json:"images"`
	LocalImages []string   `json:"local_images"`
	Delivery    string     `json:"delivery"`
	Questions   []question `json:"questions"`

	Name      string         `json:"name"`
	Namespace string         `json:"namespace"`
	Server    string         `json:"server"`
	Tool      string         `json:"tool"`
	Result    *payload       `json:"result"`
	CallID    string         `json:"call_id"`
	Arguments jsontext.Value `json:"arguments"`
	Input     string         `json:"input"`
	Output    jsontext.Value `json:"output"`
	Action    arguments      `json:"action"`

	Command  []string `json:"command"`
	ExitCode *int     `json:"exit_code"`
	Printed  string   `json:"aggregated_output"`
	Status   string   `json:"status"`
	IsError  bool     `json:"isError"` // of an MCP result
	Success  bool     `json:"success"`
	Changes  map[string]struct {
		Type     string `json:"type"`
		MovePath string `json:"move_path"`
		Diff     string `json:"unified_diff"`
		Content  string `json:"content"`
	} `json:"changes"`

	ThreadName string `json:"thread_name"`
	Goal       goal   `json:"goal"`

	Info   tokenInfo `json:"info"`
	Limits limits    `json:"rate_limits"`

	Reason    string         `json:"reason"`
	Turns     int            `json:"num_turns"`
	ErrorInfo jsontext.Value `json:"codex_error_info"`
	Error     *payload       `json:"error"`
}

// A position is where in another file the history ends that a rollout goes on from.
type position struct {
	Rollout string `json:"thread_id"` // which is the thread's id only for its first file
	Ordinal int    `json:"end_ordinal_exclusive"`
	Offset  int64  `json:"end_byte_offset"`
}

type part struct {
	Type string `json:"type"`
	Text string `json:"text"`
	Name string `json:"name"`
	Path string `json:"path"`
}

func texts(parts []part) []string {
	var list []string
	for _, p := range parts {
		if p.Text != "" {
			list = append(list, p.Text)
		}
	}
	return list
}

func (p *payload) content() string { return strings.Join(texts(p.Content), "\n") }

// delegated reports whether a session_meta is of a thread that an agent, or the client itself, drives.
func (p *payload) delegated() bool {
	source := string(p.Source)
	byClient := strings.Contains(source, `"internal"`)
	return byClient || p.ThreadSource == "subagent" || strings.Contains(source, `"subagent"`)
}

// spawnedBy returns the thread whose agent started this one to help it.
func (p *payload) spawnedBy() string {
	var source struct {
		Subagent struct {
			Spawn struct {
				Parent string `json:"parent_thread_id"`
			} `json:"thread_spawn"`
		} `json:"subagent"`
	}
	jsonl.Decode(p.Source, &source)
	return source.Subagent.Spawn.Parent
}

// decode reads a line of any version. The first versions wrote the items bare,
// after a line with the id and the instructions.
func decode(line []byte) (r record, whole bool) {
	if !jsonl.Decode(line, &r) {
		return r, false
	}
	switch r.Type {
	case "":
		jsonl.Decode(line, &r.Payload)
		if r.Payload.ID != "" && r.Payload.Instructions != nil {
			r.Type = "session_meta"
		}
	case "message", "function_call", "function_call_output", "local_shell_call":
		jsonl.Decode(line, &r.Payload)
		if r.Payload.Role != "" || r.Payload.CallID != "" {
			r.Type = "response_item"
		}
	}
	return r, true
}

// Recognizes reports whether line is of a Codex rollout.
func (format) Recognizes(line []byte) bool {
	r, _ := decode(line)
	switch r.Type {
	case "session_meta":
		return r.Payload.ID != ""
	case "response_item", "event_msg":
		return r.Payload.Type != ""
	}
	return false
}
