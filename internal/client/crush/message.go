package crush

import (
	"encoding/base64"
	"path"
	"slices"
	"strings"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A message is a record. That of an answer has only one of its parts.
type message struct {
	Role      string `json:"role"`
	Model     string `json:"model"`
	Created   int64  `json:"created"` // in seconds
	IsSummary bool   `json:"summary"`
	Parts     []part `json:"parts"`
}

type part struct {
	Type string `json:"type"`
	Data data   `json:"data"`
}

// data is the union of what parts hold.
type data struct {
	Text string `json:"text"`

	// A call, and its result.
	ID       string `json:"id"`
	Name     string `json:"name"`
	Input    string `json:"input"`
	Finished bool   `json:"finished"`
	CallID   string `json:"tool_call_id"`
	Content  string `json:"content"`
	Metadata string `json:"metadata"`
	IsError  bool   `json:"is_error"`

	// The end of a message.
	Reason  string `json:"reason"`
	Time    int64  `json:"time"`
	Message string `json:"message"`
	Details string `json:"details"`

	// An attachment.
	Path   string `json:"Path"`
	Mime   string `json:"MIMEType"`
	Base64 string `json:"Data"`

	// A command that the user ran.
	Command string `json:"command"`
	Output  string `json:"output"`
	Exit    int    `json:"exit_code"`
}

// records returns what is ready of a message with the given parts, and whether that is all.
func (m message) records(stored []byte, superseded bool) (records [][]byte, over bool) {
	var parts []part
	if !jsonl.Decode(stored, &parts) {
		return [][]byte{stored}, true
	}
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.Type == "reasoning" })
	for i := range parts {
		parts[i].Data.unpack()
	}
	finished := slices.ContainsFunc(parts, func(p part) bool { return p.Type == "finish" })
	over = finished || superseded || m.Role != "assistant"
	if m.Role != "assistant" || m.IsSummary {
		m.Parts = parts
		if over {
			records = append(records, spec.Record(m))
		}
		return records, over
	}
	for i, p := range parts {
		if p.Type == "tool_call" { // even before its arguments, it shows that the text was no final answer
			m.Parts = []part{{Type: p.Type}}
			records = append(records, spec.Record(m))
		}
		streaming := p.Type == "text" && i == len(parts)-1 || p.Type == "tool_call" && !p.Data.Finished
		if streaming && !over {
			break
		}
		m.Parts = []part{p}
		records = append(records, spec.Record(m))
	}
	return records, over
}

// unpack gives an attachment that is text its Text, in which secrets can be found, and drops the bytes of any.
func (d *data) unpack() {
	if strings.HasPrefix(d.Mime, "text/") {
		content, _ := base64.StdEncoding.DecodeString(d.Base64)
		d.Text = string(content)
	}
	d.Base64 = ""
}

// read records a message.
func (s session) read(rec *trail.Recorder, record []byte) {
	var m message
	jsonl.Decode(record, &m)
	rec.ClockMilli(m.Created * 1000)
	switch {
	case m.Role == "user":
		user(rec, m.Parts)
		return
	case m.IsSummary:
		summary(rec, m.Parts)
		return
	case m.Model != "" && !rec.Helper:
		rec.Session.Model = m.Model
		rec.Request(s.tokens, 0)
	}
	for _, p := range m.Parts {
		switch p.Type {
		case "text":
			rec.Add(trail.Step{Kind: trail.Reply, Text: p.Data.Text})
		case "tool_call":
			s.begin(rec, p.Data)
		case "tool_result":
			s.finish(rec, p.Data)
		case "finish":
			stopped(rec, p.Data)
		}
	}
}

// stopped records the end of a message, and reports whether that came early.
func stopped(rec *trail.Recorder, end data) bool {
	var stop trail.Step
	switch end.Reason {
	case "canceled":
		stop = trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted}
	case "error":
		stop = trail.Failure("", strings.TrimSuffix(end.Message+": "+end.Details, ": "))
	default:
		return false
	}
	rec.Working()
	rec.ClockMilli(end.Time * 1000)
	rec.Add(stop)
	return true
}

func summary(rec *trail.Recorder, parts []part) {
	var text string
	for _, p := range parts {
		text += p.Data.Text
		if p.Type == "finish" && !stopped(rec, p.Data) {
			rec.Compacted(text)
		}
	}
}

// ownPrompts are how the prompts start that Crush gives in the user's name.
var ownPrompts = []string{
	"The previous session was interrupted because it got too long",
	"Analyze this codebase and create/update",
	"<loaded_skill>",
}

func user(rec *trail.Recorder, parts []part) {
	var texts, attached []string
	for _, p := range parts {
		d := p.Data
		isOwn := func(start string) bool { return strings.HasPrefix(d.Text, start) }
		switch {
		case p.Type == "shell_command":
			command := trail.Step{Kind: trail.Command, Text: d.Command, Dir: rec.Session.Dir, Source: trail.ByHand}
			command.Finish(d.Exit, d.Output)
			rec.Add(command)
		case p.Type == "text" && slices.ContainsFunc(ownPrompts, isOwn):
			rec.Prompted(d.Text)
			return
		// Crush makes a file of a long paste.
		case p.Type == "text", d.Text != "" && strings.HasPrefix(path.Base(shell.Slash(d.Path)), "paste_"):
			texts = append(texts, d.Text)
		case p.Type == "image_url", strings.HasPrefix(d.Mime, "image/"):
			attached = append(attached, trail.Picture(d.Path))
		case p.Type == "binary":
			rec.Mark(d.Text)
			attached = append(attached, trail.File(d.Path))
		}
	}
	turn := trail.Step{Text: strings.TrimSpace(strings.Join(texts, "\n"))}
	turn.Attach(attached...)
	rec.Told(turn)
}
