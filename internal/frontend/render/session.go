package render

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/frontend/render/screen"
	"github.com/baton/baton/internal/ops/source"
)

// Sessions returns a table of sessions. On a terminal, their ids are cut to what --session needs.
func Sessions(s screen.Screen, list []source.Session, now time.Time) string {
	var rows [][]screen.Cell
	for _, session := range list {
		id := text.Line(session.ID)
		if s.Columns > 0 {
			id = shortID(id, list)
		}
		rows = append(rows, SessionRow(s, id, session, now))
	}
	return s.Table(rows)
}

// SessionRow returns the cells of a session, after one that names it. On a narrow screen, the title gets the room.
func SessionRow(on screen.Screen, name string, s source.Session, now time.Time) []screen.Cell {
	state := screen.Cell{Text: SessionState(s), Style: screen.Faint}
	if s.Stopped != "" && !s.Continued {
		state.Style = screen.Warning
	}
	row := []screen.Cell{
		{Text: name, Style: screen.Name},
		{Text: s.Agent},
		{Text: text.Ago(s.Last, now), Style: screen.Faint},
		state,
		{Text: screen.Cut(text.Line(s.Branch), 16), Style: screen.Faint, Elastic: true},
		{Text: cmp.Or(s.Title, s.Request), Elastic: true},
	}
	const forBranch, forAll = 72, 60 // columns
	switch {
	case on.Columns == 0 || on.Columns >= forBranch:
	case on.Columns >= forAll:
		row = slices.Delete(row, 4, 5)
	default:
		row = slices.Delete(row, 2, 5)
	}
	return row
}

// shortID returns the start of an id that no other session in a list has. Some clients' ids begin with
// the time, so it is long enough to tell apart those of other projects too.
func shortID(id string, list []source.Session) string {
	const shortest = 13
	for n := shortest; n < len(id); n++ {
		isShared := slices.ContainsFunc(list, func(s source.Session) bool {
			return s.ID != id && strings.HasPrefix(s.ID, id[:n])
		})
		if !isShared && utf8.RuneStart(id[n]) {
			return id[:n]
		}
	}
	return id
}

// SessionState says how a session ended, or is "" if nothing is to be said of that.
func SessionState(s source.Session) string {
	switch {
	case s.Continued:
		return "handed over"
	case s.Stopped == "limit":
		return "stopped at a limit"
	case s.Stopped == "error":
		return "stopped on an error"
	case s.Stopped != "":
		return s.Stopped
	case s.Headless:
		return "headless"
	}
	return ""
}
