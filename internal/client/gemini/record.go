package gemini

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// A record is the session's header, a message or an update, as far as baton reads it.
type record struct {
	SessionID   string   `json:"sessionId"`
	ProjectHash string   `json:"projectHash"`
	StartTime   string   `json:"startTime"`
	Kind        string   `json:"kind"`
	Directories []string `json:"directories"`
	Summary     string   `json:"summary"` // one line, by which the client lists the session

	ID        string         `json:"id"`
	Timestamp string         `json:"timestamp"`
	Type      string         `json:"type"`
	Content   jsontext.Value `json:"content"`
	Display   jsontext.Value `json:"displayContent"`
	Model     string         `json:"model"`
	ToolCalls []call         `json:"toolCalls"`
	Tokens    struct {
		Input int `json:"input"` // with those that were cached
	} `json:"tokens"`

	Set      *record  `json:"$set"`
	Messages []record `json:"messages"`
	Patch    struct {
		RemoveIDs []string `json:"removeIds"`
	} `json:"$patch"`
	RewindTo string `json:"$rewindTo"`
}

// The reader's notes.
const (
	noteProject  = "project"  // its hash, while its folder is unknown
	noteOriginal = "original" // the Seq of the last step that is known to be no copy
	noteSnapshot = "snapshot" // a digest of the latest summary
	noteBinary   = "binary"   // the next message holds the bytes that a tool read
)

// Recognizes reports whether data is the header of a Gemini CLI session.
func (format) Recognizes(data []byte) bool {
	var r record
	return jsonl.Decode(data, &r) && r.SessionID != "" && r.ProjectHash != ""
}

// A reader turns one record into steps.
type reader struct {
	*trail.Recorder
	*record
}

// Read records what one record says.
//
// When the client rebuilds its history, as after a compaction, it appends what
// it keeps under new ids, and only then removes the old ones. The copies of the
// user's messages look like new ones until that removal follows them.
func (format) Read(rec *trail.Recorder, data []byte) (whole bool) {
	r := reader{rec, &record{}}
	if !jsonl.Decode(data, r.record) {
		return false
	}
	switch {
	case r.Set != nil:
		r.set()
	case len(r.Patch.RemoveIDs) > 0:
		if seq, err := strconv.Atoi(r.Cursor.Notes[noteOriginal]); err == nil {
			r.RetractAfter(seq)
		}
	case r.RewindTo != "":
		r.rewind()
	case r.SessionID != "":
		r.header()
	default:
		r.message()
	}
	return true
}

// original notes that no step so far is a copy.
func (r reader) original() { r.Note(noteOriginal, strconv.Itoa(r.LastSeq())) }

func (r reader) header() {
	r.Clock(r.StartTime)
	if s := r.Session; !r.Helper && s.ID == "" {
		chats := filepath.Dir(s.Path)
		s.ID = r.SessionID
		if r.Kind == "subagent" {
			s.Role = trail.Delegated
		}
		if filepath.Base(filepath.Dir(chats)) == "chats" {
			s.Parent = filepath.Base(chats)
			chats = filepath.Dir(chats)
		}
		if filepath.Base(chats) == "chats" {
			s.Dir = rootOf(filepath.Dir(chats))
		}
		r.Note(noteProject, r.ProjectHash)
		r.place(strings.Join(r.Directories, "\n"))
	}
	r.Titled(r.Summary, "")
	for i := range r.Messages {
		reader{r.Recorder, &r.Messages[i]}.message()
	}
}

// place looks for the session's folder in a text, if it is still unknown.
func (r reader) place(text string) {
	if r.Session.Dir == "" && !r.Helper {
		r.Session.Dir = rootIn(text, r.Cursor.Notes[noteProject])
	}
}

// set reads an update of the header, which follows every new message. Some
// versions put the whole rebuilt history in it.
func (r reader) set() {
	if r.Set.SessionID != "" {
		// The chat starts afresh, so a summary that follows is new whatever it says.
		delete(r.Cursor.Notes, noteSnapshot)
	}
	r.Titled(r.Set.Summary, "")
	first := r.LastSeq() == 0
	for i := range r.Set.Messages {
		m := reader{r.Recorder, &r.Set.Messages[i]}
		if first || m.Type == "user" && isSnapshot(TextOf(parts(m.Content))) {
			m.message()
		}
	}
	r.original()
}

// rewind reads that the messages from one on are gone. The client also does that
// to a request that failed, which the user has not taken back.
func (r reader) rewind() {
	turn, ok := r.Find(r.RewindTo)
	answers := func(s trail.Step) bool { return s.Seq > turn.Seq && s.Kind == trail.Reply && !s.Interim }
	if !ok || turn.Kind == trail.Turn && slices.ContainsFunc(r.Steps(), answers) {
		r.TakeBack(r.RewindTo, "")
	}
	r.original()
}

func (r reader) message() {
	at, err := time.Parse(time.RFC3339, r.Timestamp)
	late := err == nil && at.Before(r.Cursor.At)
	r.Clock(r.Timestamp)
	switch r.Type {
	case "user":
		r.user()
	case "gemini":
		r.agent(late)
	case "info":
		if TextOf(parts(r.Content)) == "Request cancelled." {
			r.interrupted()
		}
	case "error":
		said := TextOf(parts(r.Content))
		if stop := trail.Failure("", said); stop.Outcome == trail.Limit || strings.Contains(said, "API Error") {
			r.AddOnce(stop)
		}
	}
}

func (r reader) interrupted() { r.AddOnce(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted}) }

// agent reads a message of the model's, which is written again under its id each
// time that it changes. It is late if another has come between.
func (r reader) agent(late bool) {
	if r.Model == "" && r.Content.Kind() == '[' && len(r.ToolCalls) == 0 {
		if slices.ContainsFunc(parts(r.Content), isBinaryNotice) {
			r.Note(noteBinary, "yes")
		}
		return // a copy, or words that the client put in its mouth
	}
	if _, known := r.Find(r.ID); !known {
		r.Add(trail.Step{Kind: trail.Reply, Key: r.ID, Text: TextOf(parts(r.Content))})
	}
	if !late {
		r.Request(r.Tokens.Input, window(r.Model))
		if !r.Helper {
			r.Session.Model = cmp.Or(r.Model, r.Session.Model)
		}
		if len(r.ToolCalls) > 0 {
			r.Working()
		}
	}
	cancelled := false
	for _, c := range r.ToolCalls {
		ended := r.call(c)
		if ended && c.Status == "cancelled" {
			cancelled = true
		}
	}
	if cancelled {
		r.interrupted()
	}
	r.original()
}

// window is not in the transcript. The client takes this one for all Gemini models.
func window(model string) int {
	if strings.HasPrefix(model, "gemini-") {
		return 1 << 20
	}
	return 0
}
