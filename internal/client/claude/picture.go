package claude

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// pasteTag is what the client puts around a long paste. What is inside is the user's.
const pasteTag = "pasted_content"

var (
	pasteTags = pattern.Lazy(`</?` + pasteTag + `( [^<>\n]*)?>`)
	// placeholder matches what the client types for the user where a picture is pasted.
	placeholder = pattern.Lazy(`\[Image #\d+\]|\(See attached image\)`)
	// pictureSource matches the note that follows a turn for each picture that came from a file.
	pictureSource = pattern.Lazy(`(?m)^\[Image:? source: ([^,\]\n]+)[,\]]`)
)

func withoutPasteTags(said string) string {
	if !strings.Contains(said, "<"+pasteTag) {
		return said
	}
	return strings.TrimSpace(pasteTags().ReplaceAllString(said, ""))
}

// attach gives a turn the pictures and files of its message. Their placeholders stay
// in the text only where the user's words may refer to them.
func attach(turn *trail.Step, message content) {
	var things []string
	for _, b := range message {
		switch b.Type {
		case "image":
			things = append(things, trail.Picture(""))
		case "document":
			things = append(things, trail.File(b.Title))
		}
	}
	var marks []string
	if strings.Contains(turn.Text, "[Image #") || strings.Contains(turn.Text, "(See attached") {
		marks = placeholder().FindAllString(turn.Text, -1)
	}
	if len(marks) > 0 {
		words := strings.TrimSpace(placeholder().ReplaceAllString(turn.Text, ""))
		atAnEnd := strings.HasPrefix(turn.Text, marks[0]) || strings.HasSuffix(turn.Text, marks[0])
		if words == "" && len(things) == 0 { // the queue has only the text
			things = slices.Repeat([]string{trail.Picture("")}, len(marks))
		}
		if words == "" || len(things) > 0 && len(marks) == 1 && atAnEnd {
			turn.Text = words
		}
	}
	turn.Attach(things...)
}

// pictureSources gives the pictures of the last turn their paths, if a note has one for each.
func (r reader) pictureSources(note string) {
	turn := r.Last()
	if len(turn.Attached) == 0 || turn.ID != r.ParentUUID.id {
		return
	}
	var things []string
	for _, m := range pictureSource().FindAllStringSubmatch(note, -1) {
		things = append(things, trail.Picture(m[1]))
	}
	if len(things) == len(turn.Attached) {
		r.Update(turn.Key, func(s *trail.Step) { s.Attach(things...) })
	}
}
