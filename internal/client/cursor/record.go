package cursor

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// A record is one line, as far as baton reads it.
type record struct {
	Role    string `json:"role"`
	Message struct {
		Content jsonl.Content[block] `json:"content"`
	} `json:"message"`

	Type   string `json:"type"`
	Status string `json:"status"`
	Error  string `json:"error"`
}

type block struct {
	Type  string         `json:"type"`
	Text  string         `json:"text"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`
}

// Recognizes reports whether line is a message of a Cursor transcript.
func (format) Recognizes(line []byte) bool {
	var r record
	if !jsonl.Decode(line, &r) {
		return false
	}
	return r.Type == "" && (r.Role == "user" || r.Role == "assistant") && r.Message.Content != nil
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	var r record
	if !jsonl.Decode(line, &r) {
		return false
	}
	if rec.Session.ID == "" && !rec.Helper {
		identify(rec.Session)
	}
	if r.Type == "turn_ended" {
		ended(rec, r)
	}
	if r.Role == "user" {
		user(rec, r.Message.Content)
	}
	for _, b := range r.Message.Content {
		switch {
		case r.Role != "assistant":
		case b.Type == "text": // the mark stands for the model's reasoning
			rec.Add(trail.Step{Kind: trail.Reply, Text: strings.TrimSuffix(strings.TrimSpace(b.Text), "[REDACTED]")})
		case b.Type == "tool_use":
			rec.Working()
			call(rec, b)
		}
	}
	return true
}

func ended(rec *trail.Recorder, r record) {
	switch {
	case r.Status == "aborted", strings.Contains(strings.ToLower(r.Error), "aborted"):
		rec.AddOnce(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case r.Status == "error":
		rec.AddOnce(trail.Failure("", r.Error))
	}
}

// call records a call as ended in an unknown way, since no result will follow.
func call(rec *trail.Recorder, b block) {
	in := inputOf(b.Input)
	s := in.step(b.Name, rec.Session.Dir)
	switch {
	case s.Kind == "":
		return
	case s.Kind == trail.Todos && rec.Helper:
		return // a subagent's list is its own
	case s.Kind == trail.Question, s.Kind == trail.Plan: // no answer is written, so it waits for what follows
	default:
		s.Outcome = trail.Unknown
	}
	if s.Kind == trail.Todos && !in.Merge {
		rec.Add(trail.Step{Kind: trail.Todos})
	}
	if s.Kind != trail.Todos || len(s.Todos) > 0 {
		rec.Add(s)
	}
}
