package opencode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A message is a record of an export. The first has a session for its info.
type message struct {
	Info  info   `json:"info"`
	Parts []part `json:"parts"`
}

// info is the union of what describes a session and a message.
type info struct {
	ID   string `json:"id"`
	Time struct {
		Created   int64 `json:"created"`
		Completed int64 `json:"completed"`
	} `json:"time"`

	ParentID   string `json:"parentID"`
	Directory  string `json:"directory"`
	Title      string `json:"title"`
	Permission []rule `json:"permission"`
	Revert     revert `json:"revert"`

	Role    string `json:"role"`
	Model   string `json:"modelID"`
	Summary any    `json:"summary"` // true for a compaction's; an object on the user's
	Tokens  struct {
		Input int `json:"input"`
		Cache struct {
			Read  int `json:"read"`
			Write int `json:"write"`
		} `json:"cache"`
	} `json:"tokens"`
	Error struct {
		Name string `json:"name"`
		Data struct {
			Message string `json:"message"`
			Status  int    `json:"statusCode"`
		} `json:"data"`
	} `json:"error"`
}

type rule struct {
	Permission string `json:"permission"`
	Action     string `json:"action"`
}

// A revert names the first message that the user has undone. The client deletes
// those only at the next prompt.
type revert struct {
	MessageID string `json:"messageID"`
}

type part struct {
	ID        string   `json:"id"`
	Type      string   `json:"type"`
	Text      string   `json:"text"`
	Synthetic bool     `json:"synthetic"`
	Ignored   bool     `json:"ignored"`
	Time      span     `json:"time"`
	Command   string   `json:"command"`
	Tool      string   `json:"tool"`
	State     state    `json:"state"`
	Files     []string `json:"files"` // of a patch: what changed in the worktree during the message
}

type span struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// The reader's notes.
const (
	noteRevert   = "revert"   // the id of the first message that is undone, and then "reached"
	noteByHand   = "by hand"  // the user ran the command that follows
	noteAttached = "attached" // the synthetic text that follows is a file's
)

// Recognizes reports whether data is the start of an export.
func (format) Recognizes(data []byte) bool {
	var m message
	return jsonl.Decode(data, &m) && strings.HasPrefix(m.Info.ID, "ses") && m.Info.Directory != ""
}

// Read records what one record of an export says.
func (format) Read(rec *trail.Recorder, data []byte) (whole bool) {
	var m message
	if !jsonl.Decode(data, &m) {
		return false
	}
	switch undone := rec.Cursor.Notes[noteRevert]; {
	case m.Info.Role == "":
		m.Info.describe(rec.Session)
		m.Info.recordTitle(rec)
		rec.Note(noteRevert, m.Info.Revert.MessageID)
	case undone == "reached", undone != "" && undone == m.Info.ID:
		rec.Note(noteRevert, "reached")
		rec.TakenBack()
	default:
		m.read(rec)
		m.subagentEdits(rec)
		m.end(rec)
	}
	return true
}

// subagentEdits records the files that changed while a message's subagents worked.
// An export has nothing else of their work.
func (m message) subagentEdits(rec *trail.Recorder) {
	if !slices.ContainsFunc(m.Parts, func(p part) bool { return p.Tool == "task" }) {
		return
	}
	edit := trail.Step{Kind: trail.Edit, Sub: true, Dir: rec.Session.Dir, Outcome: trail.OK}
	for _, p := range m.Parts {
		for _, file := range p.Files {
			edit.Files = append(edit.Files, shell.Change{Path: shell.Join(edit.Dir, file)})
		}
	}
	if len(edit.Files) > 0 {
		rec.Add(edit)
	}
}

// describe fills in a session from its info.
func (i info) describe(s *trail.Session) {
	s.ID = cmp.Or(s.ID, i.ID)
	s.Dir = cmp.Or(i.Directory, s.Dir)
	s.Parent = i.ParentID
	switch {
	case i.ParentID != "":
		s.Role = trail.Delegated
	case slices.Contains(i.Permission, rule{"question", "deny"}): // nobody is there to answer
		s.Role = trail.Headless
	}
}

// recordTitle records a session's title, unless it is the one that stands in until a model has made one.
func (i info) recordTitle(rec *trail.Recorder) {
	if !strings.HasPrefix(i.Title, "New session - ") && !strings.HasPrefix(i.Title, "Child session - ") {
		rec.Titled(i.Title, "")
	}
}

func (i info) isSummary() bool { return i.Summary == true }

// read records a message's parts. A tool's may come again as its call goes on.
func (m message) read(rec *trail.Recorder) {
	rec.ClockMilli(m.Info.Time.Created)
	if m.Info.Role == "user" {
		m.user(rec)
		return
	}
	delete(rec.Cursor.Notes, noteAttached) // an image has no text
	if m.Info.isSummary() {
		return
	}
	if t := m.Info.Tokens; !rec.Helper {
		rec.Request(t.Input+t.Cache.Read+t.Cache.Write, 0)
		rec.Session.Model = cmp.Or(m.Info.Model, rec.Session.Model)
	}
	for _, p := range m.Parts {
		switch {
		case p.Type == "text" && !p.Synthetic && !p.Ignored:
			rec.ClockMilli(p.Time.Start)
			rec.Add(trail.Step{Kind: trail.Reply, Text: p.Text})
		case p.Type == "tool":
			call(rec, p)
		}
	}
}

// end records how a message ended. It is called once.
func (m message) end(rec *trail.Recorder) {
	switch e := m.Info.Error; {
	case e.Name == "MessageAbortedError":
		rec.Working()
		rec.Add(trail.Step{Kind: trail.Stop, Outcome: trail.Interrupted})
	case e.Name != "":
		rec.Working()
		rec.ClockMilli(m.Info.Time.Completed)
		rec.Add(trail.Failure(strconv.Itoa(e.Data.Status), cmp.Or(e.Data.Message, e.Name)))
	case m.Info.isSummary() && m.Info.Time.Completed != 0:
		summary := m.text()
		if inside, ok := text.Tagged(summary, "summary"); ok {
			summary = inside
		}
		rec.Compacted(summary)
	}
}

// text returns the words of a message's author.
func (m message) text() string {
	var texts []string
	for _, p := range m.Parts {
		if p.Type == "text" && !p.Synthetic && !p.Ignored {
			texts = append(texts, p.Text)
		} else if p.Type == "subtask" && p.Command != "" {
			texts = append(texts, "/"+p.Command)
		}
	}
	return strings.Join(texts, "\n")
}

func (m message) user(rec *trail.Recorder) {
	said := m.text()
	inside, quoted := strings.CutPrefix(said, `"`)
	if quoted && strings.HasSuffix(inside, `"`) && rec.Session.Role == trail.Headless {
		// `opencode run` quotes an argument that has a space.
		said = strings.ReplaceAll(strings.TrimSuffix(inside, `"`), `\"`, `"`)
	}
	if len(m.Parts) > 0 {
		delete(rec.Cursor.Notes, noteByHand)
	}
	for _, p := range m.Parts {
		switch {
		case p.Type != "text" || !p.Synthetic:
		case p.Text == "The following tool was executed by the user":
			rec.Note(noteByHand, "yes")
		case strings.HasPrefix(p.Text, "Called the Read tool"):
			rec.Note(noteAttached, "yes")
		case rec.Cursor.Notes[noteAttached] != "":
			delete(rec.Cursor.Notes, noteAttached)
		case taskKey(p.Text) != "": // a subagent in the background has ended
			rec.Update(taskKey(p.Text), func(s *trail.Step) { finishSubagent(s, p.Text) })
		default:
			rec.Injected(p.Text)
		}
	}
	rec.Told(trail.Step{Text: said})
}
