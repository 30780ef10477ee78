package copilot

import (
	"cmp"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// An attachment is a picture, a file or a folder that came with a message.
type attachment struct {
	Type     string `json:"type"`
	Path     string `json:"path"`
	Name     string `json:"displayName"`
	MIMEType string `json:"mimeType"`
}

// noteForced is the fingerprint of the reason with which a hook has just forced another turn.
// The client sends that as an unmarked message of the user's.
const noteForced = "forced"

// byAPerson reports whether a person gave a message. Any source but the user is a program's.
func (r reader) byAPerson() bool {
	if r.Cursor.Notes[noteForced] == trail.Fingerprint(strings.TrimSpace(r.Content)) {
		delete(r.Cursor.Notes, noteForced)
		return false
	}
	isCanned := r.Canned != nil && r.Canned(r.Content)
	return !r.Autopilot && !isCanned && (r.Source == "" || r.Source == "user")
}

// user reads a message in the user's role.
func (r reader) user(id string) {
	if !r.byAPerson() {
		r.Prompted(r.Content)
		r.Mark(r.Content)
		return
	}
	said := text.WithoutTags(r.Content, []string{"skill-context", "system_reminder", "system_notification"})
	var things []string
	for _, a := range r.Attachments {
		name := cmp.Or(a.Path, a.Name)
		said = withoutPlaceholder(said, a.Name)
		switch {
		case strings.HasPrefix(a.MIMEType, "image/"):
			things = append(things, trail.Picture(name))
		case a.Name != "" && strings.Contains(said, a.Name): // the user's words name it
		case a.Type == "file", a.Type == "blob", strings.TrimSpace(said) == "":
			things = append(things, trail.File(name))
		}
	}
	turn := trail.Step{Kind: trail.Turn, Key: id, Text: said, MidTurn: r.Delivery == "steering"}
	turn.Attach(things...)
	r.Add(turn)
}

// withoutPlaceholder removes what the client types for the user where a picture is pasted.
func withoutPlaceholder(said, name string) string {
	return strings.ReplaceAll(said, "[📷 "+name+"]", "")
}
