package cline

import (
	"os"
	"strconv"

	"github.com/baton/baton/internal/client/where"
)

// summaryKind marks the message that stands for those which were compacted.
const summaryKind = "compaction_summary"

// The reader's notes on the file of the latest compaction.
const (
	noteWritten  = "written"  // when it had been written, at the last look
	noteMade     = "made"     // when its summary was made
	noteRecorded = "recorded" // when the last summary that is recorded was made
)

// compaction records the latest one, before the first message that came after it. The client leaves
// the messages as they are, and keeps the summary in a file beside them.
func (r reader) compaction() {
	if r.Helper {
		return
	}
	info, err := os.Stat(beside(r.Session.Path, ".compaction.json"))
	if err != nil {
		return
	}
	if written := strconv.FormatInt(info.ModTime().UnixNano(), 10); written != r.Cursor.Notes[noteWritten] {
		r.Note(noteWritten, written)
		r.Note(noteMade, strconv.FormatInt(r.latestSummary().Metadata.GeneratedAt, 10))
	}
	made, _ := strconv.ParseInt(r.Cursor.Notes[noteMade], 10, 64)
	if made == 0 || made > r.Time || r.Cursor.Notes[noteMade] == r.Cursor.Notes[noteRecorded] {
		return
	}
	r.Note(noteRecorded, r.Cursor.Notes[noteMade])
	r.ClockMilli(made)
	r.Compacted(r.latestSummary().Metadata.Summary)
}

func (r reader) latestSummary() record {
	var kept struct {
		Messages []record `json:"messages"`
	}
	where.ReadJSON(beside(r.Session.Path, ".compaction.json"), &kept)
	for _, m := range kept.Messages {
		if m.Metadata.Kind == summaryKind {
			return m
		}
	}
	return record{}
}
