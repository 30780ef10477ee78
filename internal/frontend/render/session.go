package render

import (
	"fmt"
	"time"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/source"
)

// Sessions is a table of sessions. If numbered, it has a number in place of each id.
func Sessions(list []source.Session, numbered bool) string {
	var rows [][]string
	for i, s := range list {
		first := s.ID
		if numbered {
			first = fmt.Sprintf("%3d.", i+1)
		}
		ago := text.Ago(s.Last, time.Now())
		rows = append(rows, []string{first, s.Agent, ago, SessionState(s), text.Head(s.Request, 60)})
	}
	return Table(rows)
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
