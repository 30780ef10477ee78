package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// info describes a session, in either version.
type info struct {
	ID        string   `json:"id"`
	ParentID  string   `json:"parentID"`
	Directory string   `json:"directory"` // in version 1
	Location  location `json:"location"`  // in version 2
	Title     string   `json:"title"`
	Fork      struct {
		SessionID string `json:"sessionID"`
	} `json:"fork"`
	Permission []rule `json:"permission"`
	// Revert names the first message that the user has undone. The client deletes
	// those only at the next prompt.
	Revert struct {
		MessageID string `json:"messageID"`
	} `json:"revert"`
}

type location struct {
	Directory string `json:"directory"`
}

type rule struct {
	Permission string `json:"permission"`
	Action     string `json:"action"`
}

// columns returns where to scan a session's row.
func (i *info) columns() []any {
	return []any{
		&i.ID, &i.ParentID, &i.Fork.SessionID, &i.Directory, &i.Title, jsonColumn(&i.Permission), jsonColumn(&i.Revert),
	}
}

// A scanner takes the value of a column.
type scanner func(value any)

// Scan calls s.
func (s scanner) Scan(value any) error {
	s(value)
	return nil
}

// jsonColumn decodes a column into dest, which is zero if the column is NULL.
func jsonColumn[T any](dest *T) scanner {
	return func(value any) {
		var decoded T
		data, _ := value.(string)
		jsonl.Decode([]byte(data), &decoded)
		*dest = decoded
	}
}

// folder returns the one that the session is in now, which is where its work goes on.
func (i info) folder() string { return cmp.Or(i.Directory, i.Location.Directory) }

// describe fills in a session from its info.
func (i info) describe(s *trail.Session) {
	s.ID = cmp.Or(s.ID, i.ID)
	s.Dir = cmp.Or(i.folder(), s.Dir)
	s.Parent = i.ParentID
	s.ForkOf = cmp.Or(i.Fork.SessionID, s.ForkOf)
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

// noteFolder holds the folder of the messages that are being read, if it is not the session's.
const noteFolder = "folder"

// moveTo says in which folder the messages that follow were written. An empty one changes nothing.
func moveTo(rec *trail.Recorder, dir string) {
	switch dir {
	case "":
	case rec.Session.Dir:
		delete(rec.Cursor.Notes, noteFolder)
	default:
		rec.Note(noteFolder, dir)
	}
}

func workingFolder(rec *trail.Recorder) string {
	return cmp.Or(rec.Cursor.Notes[noteFolder], rec.Session.Dir)
}
