package trail

import (
	"slices"
	"strings"
)

// NoWords is the source of a turn in which the user only attached something. Its
// text is baton's, and says what that was.
const NoWords = "the user, with no words"

// Picture names an attached picture, whose path may be unknown.
func Picture(path string) string {
	if path == "" {
		return "a picture"
	}
	return "the picture " + path
}

// File names any other attachment, whose name may be unknown.
func File(name string) string {
	if name == "" {
		return "a file"
	}
	return "the file " + name
}

// Attach says what came with a turn, as [Picture] and [File] name it.
// It keeps a turn without words from being dropped as blank.
func (s *Step) Attach(things ...string) {
	if len(things) == 0 {
		return
	}
	s.Attached = slices.Clone(things)
	if s.Source == NoWords || s.Source == "" && strings.TrimSpace(s.Text) == "" {
		s.Source = NoWords
		s.Text = "The user sent " + s.Attachments() + ", and no words."
	}
}

// Attachments returns what came with a turn as a phrase, or "".
func (s Step) Attachments() string { return strings.Join(s.Attached, " and ") }
