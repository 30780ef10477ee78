package trail

import (
	"crypto/sha256"
	"fmt"

	"github.com/baton/baton/internal/core/text"
)

// The notes in which a cursor keeps the [Fingerprint] of the latest title.
const (
	noteTitle       = "title"
	noteTitleByHand = "title by hand"
)

// Titled records the session's name, if that has changed. Its source is [ByHand]
// if the user is known to have chosen it, and from then on the client's own names
// are ignored.
//
// A title is no activity. It does not move the session's last time, and it waits
// for a first step, so that a session with only a name stays empty.
func (r *Recorder) Titled(name, source string) {
	title := Stored(Step{Kind: Title, Text: name, Source: source})
	title.Text = text.Line(title.Text)
	if r.Helper || title.Text == "" {
		return
	}
	note := noteTitle
	if source == ByHand {
		note = noteTitleByHand
	} else if r.Cursor.Notes[noteTitleByHand] != "" {
		return
	}
	fingerprint := Fingerprint(title.Text)
	if r.Cursor.Notes[note] == fingerprint {
		return
	}
	r.Note(note, fingerprint)
	r.Cursor.Title = &title
	r.addTitle()
}

// addTitle appends the title that waits in the cursor, once there is a step for it to follow.
func (r *Recorder) addTitle() {
	if r.Cursor.Title == nil || len(r.steps) == 0 {
		return
	}
	title := *r.Cursor.Title
	r.Cursor.Title = nil
	title.Seq, title.At = r.LastSeq()+1, r.Cursor.At
	if title.At.After(r.Session.Last) {
		title.At = r.Session.Last
	}
	r.push(title)
}

// Fingerprint stands for a text in a cursor's notes, to tell when it changes. It
// is short, so that it says next to nothing of a secret in the text.
func Fingerprint(s string) string {
	sum := sha256.Sum256([]byte(s))
	return fmt.Sprintf("%x", sum[:3])
}
