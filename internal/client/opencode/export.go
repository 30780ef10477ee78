package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// noteRevert holds the id of the first message of an export that is undone, and then "reached".
const noteRevert = "revert"

// exported is what tells the records of an export apart. The first has a session for its info. A message
// has a role there in version 1, and a type of its own in version 2.
type exported struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Info struct {
		info
		Role string `json:"role"`
	} `json:"info"`
}

// Recognizes reports whether data is the start of an export.
func (Format) Recognizes(data []byte) bool {
	var e exported
	return jsonl.Decode(data, &e) && strings.HasPrefix(e.Info.ID, "ses") && e.Info.folder() != ""
}

// Read records what one record of an export says.
func (Format) Read(rec *trail.Recorder, data []byte) (whole bool) {
	var head exported
	if !jsonl.Decode(data, &head) {
		return false
	}
	switch undone := rec.Cursor.Notes[noteRevert]; {
	case head.Type == "" && head.Info.Role == "":
		head.Info.describe(rec.Session)
		head.Info.recordTitle(rec)
		rec.Note(noteRevert, head.Info.Revert.MessageID)
	case undone == "reached", undone != "" && undone == cmp.Or(head.ID, head.Info.ID):
		rec.Note(noteRevert, "reached")
		rec.TakenBack()
	case head.Type != "":
		var e entry
		jsonl.Decode(data, &e)
		e.advance(rec, true, nil)
		if slices.ContainsFunc(e.Content, func(c content) bool { return isSubagent(c.Name) }) {
			subagentEdits(rec, e.Snapshot.Files)
		}
	default:
		var m message
		jsonl.Decode(data, &m)
		m.read(rec)
		if slices.ContainsFunc(m.Parts, func(p part) bool { return isSubagent(p.Tool) }) {
			subagentEdits(rec, m.changedFiles())
		}
		m.end(rec)
	}
	return true
}

func (m message) changedFiles() (files []string) {
	for _, p := range m.Parts {
		files = append(files, p.Files...)
	}
	return files
}

// subagentEdits records the files that changed while a message's subagents worked.
// An export has nothing else of their work.
func subagentEdits(rec *trail.Recorder, files []string) {
	edit := trail.Step{Kind: trail.Edit, Sub: true, Dir: workingFolder(rec), Outcome: trail.OK}
	for _, file := range files {
		edit.Files = append(edit.Files, shell.Change{Path: shell.Join(edit.Dir, file)})
	}
	if len(edit.Files) > 0 {
		rec.Add(edit)
	}
}
