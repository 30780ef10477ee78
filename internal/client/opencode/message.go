package opencode

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A message is one of version 1.
type message struct {
	Info struct {
		ID   string `json:"id"`
		Time struct {
			Created   int64 `json:"created"`
			Completed int64 `json:"completed"`
		} `json:"time"`
		Role string `json:"role"`
		Path struct {
			Cwd string `json:"cwd"`
		} `json:"path"`
		Model   string `json:"modelID"`
		Summary any    `json:"summary"` // true for a compaction's; an object on the user's
		Tokens  tokens `json:"tokens"`
		Error   struct {
			Name string `json:"name"`
			Data struct {
				Message string `json:"message"`
				Status  int    `json:"statusCode"`
			} `json:"data"`
		} `json:"error"`
	} `json:"info"`
	Parts []part `json:"parts"`
}

type tokens struct {
	Input int `json:"input"`
	Cache struct {
		Read  int `json:"read"`
		Write int `json:"write"`
	} `json:"cache"`
}

// request notes the model and the size of a request.
func request(rec *trail.Recorder, model string, t tokens) {
	if !rec.Helper {
		rec.Request(t.Input+t.Cache.Read+t.Cache.Write, 0)
		rec.Session.Model = cmp.Or(model, rec.Session.Model)
	}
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
	Files     []string `json:"files"` // of a patch: what changed in the worktree during the message
	Filename  string   `json:"filename"`
	Mime      string   `json:"mime"`
	Metadata  struct {
		// Typed is the command whose template the text is. baton's plugin notes it.
		Typed string `json:"batonTyped"`
	} `json:"metadata"`
	State struct {
		progress
		Output string `json:"output"`
		Error  string `json:"error"`
		Time   span   `json:"time"`
	} `json:"state"`
}

// asCall returns the call of a tool's part. The part's id is its key, since some providers
// repeat the ids of calls.
func (p part) asCall() call {
	c := call{key: p.ID, tool: p.Tool, start: p.State.Time.Start, progress: p.State.progress, output: p.State.Output}
	if c.Status == "error" {
		c.output = p.State.Error
		c.cause, c.objection = causeIn(c.output)
	}
	return c
}

// causeIn returns what a call's error says of its cause, and what the user said on refusing the call.
func causeIn(message string) (_ cause, objection string) {
	switch {
	case strings.Contains(message, "The user rejected permission"),
		strings.Contains(message, "The user has specified a rule"):
		_, objection, _ = strings.Cut(message, "with the following feedback: ")
		return refused, objection
	case strings.Contains(message, "aborted"):
		return cutShort, ""
	}
	return ownFault, ""
}

type span struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// The reader's notes.
const (
	noteByHand   = "by hand"  // the user ran the command that follows
	noteAttached = "attached" // the synthetic text that follows is a file's
)

func (m message) isSummary() bool { return m.Info.Summary == true }

func (m message) ended() bool {
	return m.Info.Role == "user" || m.Info.Time.Completed != 0 || m.Info.Error.Name != ""
}

func (m message) advance(rec *trail.Recorder, over bool, done []string) []string {
	if !over && m.isSummary() {
		return done
	}
	// Text is streamed, and what follows it must not overtake it.
	streaming := func(p part) bool { return p.Type == "text" && p.Time.End == 0 }
	if i := slices.IndexFunc(m.Parts, streaming); i >= 0 && !over {
		m.Parts = m.Parts[:i]
	}
	m.read(rec)
	id := m.Info.ID
	for _, p := range m.Parts {
		if p.Type != "tool" || p.State.ended() {
			done = append(done, id+"/"+p.ID)
		}
	}
	if m.ended() && !slices.Contains(done, id) {
		m.end(rec)
		done = append(done, id)
	}
	return done
}

// read records a message's parts. A tool's may come again as its call goes on.
func (m message) read(rec *trail.Recorder) {
	rec.ClockMilli(m.Info.Time.Created)
	if m.Info.Role == "user" {
		m.user(rec)
		return
	}
	delete(rec.Cursor.Notes, noteAttached) // an image has no text
	if m.isSummary() {
		return
	}
	request(rec, m.Info.Model, m.Info.Tokens)
	moveTo(rec, m.Info.Path.Cwd)
	for _, p := range m.Parts {
		switch {
		case p.Time.Start == 0 && strings.HasPrefix(p.Text, goalAccepted):
		case p.Type == "text" && !p.Synthetic && !p.Ignored:
			rec.ClockMilli(p.Time.Start)
			rec.Add(trail.Step{Kind: trail.Reply, Text: p.Text})
		case p.Type == "tool":
			c := p.asCall()
			c.byHand = rec.Cursor.Notes[noteByHand] != ""
			c.record(rec)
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
	case m.isSummary() && m.Info.Time.Completed != 0:
		rec.Compacted(summaryIn(m.text()))
	}
}

// summaryIn returns what a model wrote for a compaction, without the tags that some put around it.
func summaryIn(answer string) string {
	if summary, ok := text.Tagged(answer, "summary"); ok {
		return summary
	}
	return answer
}

// text returns the words of a message's author.
func (m message) text() string {
	var texts []string
	for _, p := range m.Parts {
		if p.Type == "text" && !p.Synthetic && !p.Ignored {
			texts = append(texts, cmp.Or(p.Metadata.Typed, p.Text))
		} else if p.Type == "subtask" && p.Command != "" {
			texts = append(texts, "/"+p.Command)
		}
	}
	return strings.Join(texts, "\n")
}

func (m message) user(rec *trail.Recorder) {
	said := m.text()
	if rec.Session.Role == trail.Headless || rec.Session.ForkOf != "" { // a fork does not keep the role
		said, _ = unquoted(said)
	}
	if len(m.Parts) > 0 {
		delete(rec.Cursor.Notes, noteByHand)
	}
	var attached []string
	for _, p := range m.Parts {
		switch {
		case p.Type == "file":
			attached = append(attached, attachment(p.Filename, p.Mime))
		case p.Ignored:
			rec.Told(trail.Step{Text: objectiveIn(p.Text), Goal: true})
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
	turn := trail.Step{Text: typed(said), Source: sourceOf(said)}
	turn.Attach(attached...)
	rec.Told(turn)
}
