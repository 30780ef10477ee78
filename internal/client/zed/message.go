package zed

import (
	"cmp"
	"path"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// A message has one of these members. Zed's order to resume is a bare string.
type message struct {
	User *struct {
		ID      string `json:"id"`
		Content []part `json:"content"`
	} `json:"User"`
	Agent *struct {
		Content []part            `json:"content"`
		Results map[string]result `json:"tool_results"`
	} `json:"Agent"`
	Compaction *struct {
		Summary string `json:"Summary"`
	} `json:"Compaction"`
}

// A part has one of these members too.
type part struct {
	Text    string    `json:"Text"`
	Image   *struct{} `json:"Image"`
	Mention *mention  `json:"Mention"`
	Call    *call     `json:"ToolUse"`
}

// A mention stands in a message for something that the user attached. Its content is not their words.
type mention struct {
	URI     jsontext.Value `json:"uri"`
	Content string         `json:"content"`
}

// name returns what the user saw of a mention.
func (m mention) name() string {
	var kinds map[string]struct {
		Name string `json:"name"`
		Path string `json:"abs_path"`
		URL  string `json:"url"`
	}
	jsonl.Decode(m.URI, &kinds)
	for kind, target := range kinds {
		if target.Path != "" {
			target.Path = path.Base(shell.Slash(target.Path))
		}
		return "@" + cmp.Or(target.Name, target.Path, target.URL, kind)
	}
	return "@" + jsonl.String(m.URI)
}

// noteTurn holds the id of the user's last message.
const noteTurn = "turn"

// read records a message.
func (t *thread) read(rec *trail.Recorder, record []byte) {
	var m message
	jsonl.Decode(record, &m)
	switch {
	case m.User != nil:
		rec.Note(noteTurn, m.User.ID)
		user(rec, m.User.Content)
	case m.Compaction != nil:
		rec.Compacted(m.Compaction.Summary)
	case m.Agent != nil:
		t.request(rec)
		for _, p := range m.Agent.Content {
			rec.Add(trail.Step{Kind: trail.Reply, Text: p.Text})
			if p.Call != nil {
				t.record(rec, *p.Call, m.Agent.Results)
			}
		}
	}
}

func (t *thread) request(rec *trail.Recorder) {
	if rec.Helper {
		return
	}
	used := t.Usage[rec.Cursor.Notes[noteTurn]]
	rec.Request(used.Input+used.Written+used.Cached, 0)
	rec.Session.Model = t.Model.Name
}

func user(rec *trail.Recorder, parts []part) {
	var (
		turn     trail.Step
		attached []string
	)
	for _, p := range parts {
		turn.Text += p.Text
		if p.Mention != nil {
			turn.Text += p.Mention.name()
			rec.Mark(p.Mention.Content)
		}
		if p.Image != nil {
			attached = append(attached, trail.Picture(""))
		}
	}
	turn.Attach(attached...)
	rec.Told(turn)
}
