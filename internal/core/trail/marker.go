package trail

import (
	"strings"

	"github.com/baton/baton/internal/core/pattern"
)

// Relayed is the source of a turn that is known only from the text of a brief.
const Relayed = "a brief from elsewhere, quoting its user"

// Heading returns the first line of a brief, which carries the marker that ties
// the session that receives it to the record it was made from.
// With no id there is no marker.
func Heading(title, id string) string {
	if id == "" {
		return "# Handoff: " + title
	}
	return "# Handoff: " + title + " (baton:" + id + ")"
}

// Footer returns the last line of a brief. What follows it is not the brief's.
func Footer(id string) string { return "(end of baton:" + id + ")" }

// The heading may have lost its '#' in a chat window, or follow typed words.
var heading = pattern.Lazy(`(?m)(?:# |^)Handoff: [^\n]* \(baton:([0-9a-f]{8,64})\)[ \t\r]*$`)

// cutBriefs takes the briefs out of a turn. Left in, each handoff would swallow
// the one before, and baton's words would pass for the user's.
func cutBriefs(turn string) (rest string, markers []Step) {
	for strings.Contains(turn, "(baton:") {
		m := heading().FindStringSubmatchIndex(turn)
		if m == nil {
			break
		}
		id := turn[m[2]:m[3]]
		brief, after, whole := strings.Cut(turn[m[0]:], "\n"+Footer(id))
		if !whole {
			brief, after = guessEnd(brief)
		}
		markers = append(markers, Step{Kind: Marker, ID: id, Text: brief})
		rest += turn[:m[0]]
		turn = after
	}
	return rest + turn, markers
}

// Briefs returns the ids of the briefs in a text, in order.
func Briefs(text string) []string {
	var ids []string
	_, markers := cutBriefs(text)
	for _, m := range markers {
		ids = append(ids, m.ID)
	}
	return ids
}

// guessEnd separates a brief that has lost its last line from what was typed after
// it. Its last section has no blank line, and usually ends in a command.
func guessEnd(s string) (brief, after string) {
	last := strings.LastIndex(s, "\n## ")
	for _, end := range []string{"`baton search WORDS`.\n", "\n\n"} {
		if section, rest, ok := strings.Cut(s[last+1:], end); ok && last >= 0 {
			return s[:last+1] + section, "\n" + rest
		}
	}
	return s, ""
}
