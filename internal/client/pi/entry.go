package pi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// An entry is one line, as far as baton reads it. Entries form a tree, except in
// the first version, which gave them no ids.
type entry struct {
	Type      string  `json:"type"`
	ID        string  `json:"id"`
	ParentID  string  `json:"parentId"`
	Timestamp string  `json:"timestamp"`
	Cwd       string  `json:"cwd"`
	Summary   string  `json:"summary"`
	Name      string  `json:"name"`
	Content   content `json:"content"`
	Message   message `json:"message"`

	// The path of the session that this one was forked from, under its name and its former name.
	ParentSession string `json:"parentSession"`
	BranchedFrom  string `json:"branchedFrom"`
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
	Model   string  `json:"model"`
	Usage   struct {
		Input      int `json:"input"`
		CacheRead  int `json:"cacheRead"`
		CacheWrite int `json:"cacheWrite"`
	} `json:"usage"`
	StopReason   string `json:"stopReason"`
	ErrorMessage string `json:"errorMessage"`

	ToolCallID string `json:"toolCallId"`
	IsError    bool   `json:"isError"`
	Command    string `json:"command"`
	Output     string `json:"output"`
	ExitCode   *int   `json:"exitCode"`
}

type block struct {
	Type      string         `json:"type"`
	Text      string         `json:"text"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

type content = jsonl.Content[block]

func textOf(c content) string {
	return jsonl.Text(c, func(b block) (kind, text string) { return b.Type, b.Text })
}

// The reader's notes.
const (
	noteLeaf    = "leaf"    // the id of the last entry
	noteMessage = "message" // that of the last message
	noteRole    = "role"    // its role
)

// Recognizes reports whether line is the header of a pi session.
func (format) Recognizes(line []byte) bool {
	var e entry
	return jsonl.Decode(line, &e) && e.Type == "session" && e.ID != "" && e.Cwd != ""
}

// A reader turns one entry into steps.
type reader struct {
	*trail.Recorder
	*entry
}

// Read records what one line says.
func (format) Read(rec *trail.Recorder, line []byte) (whole bool) {
	r := reader{rec, &entry{}}
	if !jsonl.Decode(line, r.entry) {
		return false
	}
	if r.Type == "session" { // its time is when it was written, which is after the first messages
		r.Session.ID = cmp.Or(r.Session.ID, r.ID)
		r.Session.Dir = cmp.Or(r.Session.Dir, r.Cwd)
		r.Session.ForkOf = where.SessionIn(cmp.Or(r.ParentSession, r.BranchedFrom))
		return true
	}
	r.Clock(r.Timestamp)
	r.branch()
	switch r.Type {
	case "compaction":
		r.Compacted(r.Summary)
	case "session_info": // by the user or by an extension
		r.Titled(r.Name, "")
	case "custom_message":
		r.Injected(textOf(r.Content))
	case "message":
		r.message()
		r.Note(noteMessage, r.ID)
		r.Note(noteRole, r.Message.Role)
	}
	return true
}

// branch notices that the user went back to an earlier entry, and so took back the
// turn that followed it.
func (r reader) branch() {
	if r.ID == "" {
		return
	}
	if r.ParentID != r.Cursor.Notes[noteLeaf] {
		r.rewind()
		r.Note(noteMessage, r.ParentID)
		r.Note(noteRole, "")
	}
	r.Note(noteLeaf, r.ID)
}

func (r reader) rewind() {
	for _, s := range slices.Backward(r.Steps()) {
		if s.Kind == trail.Turn && (s.Key == after(r.ParentID) || s.ID == after(r.ParentID)) {
			r.Add(trail.Step{Kind: trail.Rewind, Back: s.Seq})
			return
		}
	}
	r.TakeBack(after(r.ParentID), "")
}

func after(id string) string { return "after " + id }

func (r reader) message() {
	switch m := &r.Message; m.Role {
	case "user":
		r.user(m.Content)
	case "assistant":
		r.assistant(m)
	case "toolResult":
		r.Update(m.ToolCallID, func(s *trail.Step) { finish(s, textOf(m.Content), m.IsError) })
	case "bashExecution":
		s := trail.Step{Kind: trail.Command, Text: m.Command, Dir: r.Session.Dir, Source: trail.ByHand}
		exit := trail.ExitUnknown
		if m.ExitCode != nil {
			exit = max(*m.ExitCode, exit)
		}
		s.Finish(exit, m.Output)
		r.Add(s)
	case "custom", "hookMessage":
		r.Injected(textOf(m.Content))
	}
}

// user reads a prompt, into which the client has expanded skills and files.
func (r reader) user(message content) {
	said := textOf(message)
	command := ""
	if rest, ok := strings.CutPrefix(said, `<skill name="`); ok {
		name, _, _ := strings.Cut(rest, `"`)
		command = "/skill:" + name + " "
	}
	turn := trail.Step{
		Kind:    trail.Turn,
		Text:    command + text.WithoutTags(said, []string{"skill", "file"}),
		Key:     after(r.ParentID),
		ID:      after(r.Cursor.Notes[noteMessage]),
		MidTurn: r.Cursor.Notes[noteRole] == "toolResult",
	}
	turn.Attach(attachments(message)...)
	r.Add(turn)
}

var fileTag = pattern.Lazy(`(?m)^<file name="([^"\n]*)">`)

// attachments returns the files that were given with a prompt, or else the pictures pasted into it.
func attachments(message content) []string {
	var things []string
	for _, m := range fileTag().FindAllStringSubmatch(textOf(message), -1) {
		things = append(things, trail.File(m[1]))
	}
	if len(things) > 0 {
		return things
	}
	for _, b := range message {
		if b.Type == "image" {
			things = append(things, trail.Picture(""))
		}
	}
	return things
}

func (r reader) assistant(m *message) {
	r.Session.Model = cmp.Or(m.Model, r.Session.Model)
	r.Request(m.Usage.Input+m.Usage.CacheRead+m.Usage.CacheWrite, 0)
	cut := m.StopReason == "aborted" || m.StopReason == "error"
	r.Add(trail.Step{Kind: trail.Reply, Text: textOf(m.Content), Interim: cut})
	for _, b := range m.Content {
		if b.Type == "toolCall" && !cut { // the calls of a message that was cut short never run
			r.Working()
			r.call(b)
		}
	}
	switch m.StopReason {
	case "aborted":
		r.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case "error":
		r.AddOnce(trail.Failure("", m.ErrorMessage))
	}
}
