package claude

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// marks say where a message came from. A message has them in its record, and a
// queued one in its attachment. Each came with another version of the client.
type marks struct {
	Origin *struct {
		Kind   string `json:"kind"`
		Sender string `json:"senderTaskId"`
	} `json:"origin"`
	IsMeta        bool   `json:"isMeta"`
	PromptSource  string `json:"promptSource"`
	TurnOrigin    string `json:"turnOrigin"`
	CommandMode   string `json:"commandMode"`
	ScheduledTask string `json:"scheduledTaskId"`
}

// The values that allow for a person. Any other, known or not, is a program's.
var (
	personalSources = []string{"", "typed", "queued", "suggestion_accepted", "sdk"}
	personalTurns   = []string{"", "human", "sdk"}
	personalModes   = []string{"", "prompt"}
)

// byAPerson reports whether a person gave a message with these marks.
func (r reader) byAPerson(m marks, said string) bool {
	switch {
	case m.IsMeta, m.PromptSource == "system", m.ScheduledTask != "", !slices.Contains(personalModes, m.CommandMode):
		return false
	case m.Origin != nil:
		return m.Origin.Kind == "human"
	case !slices.Contains(personalSources, m.PromptSource), !slices.Contains(personalTurns, m.TurnOrigin):
		return false
	case m.PromptSource == "typed":
		return true
	}
	// With no mark either way, only its text and its place can tell.
	fired := r.ParentUUID.id != "" && r.ParentUUID.id == r.Cursor.Notes[noteFired]
	return !fired && !isFramed(said) && !r.isScheduled(asTyped(said))
}

// The tags and the openings with which the client frames what others say, or says something itself.
var (
	foreignTags = []string{
		"task-notification", "teammate-message", "agent-message", "cross-session-message", "coordinator-task",
		"channel", "webhook-payload", "scheduled-task", "non-user-message", "tick",
	}
	foreignOpenings = []string{
		"Another Claude session sent a message", "A peer session sent a message", "The coordinator sent a message",
		"Activity was observed in the bound conversation", "[SYSTEM NOTIFICATION", "[SCHEDULED TASK",
		"Caveat: The messages below were generated", "Unknown skill: ", "Unknown slash command: ",
	}
)

func isFramed(said string) bool {
	said = text.WithoutTags(said, []string{"system-reminder"})
	hasTag := func(tag string) bool {
		return strings.HasPrefix(said, "<"+tag+">") || strings.HasPrefix(said, "<"+tag+" ")
	}
	opens := func(opening string) bool { return strings.HasPrefix(said, opening) }
	return opens("<") && slices.ContainsFunc(foreignTags, hasTag) || slices.ContainsFunc(foreignOpenings, opens)
}

// The reader's notes on the prompts that the agent gives itself.
const (
	noteScheduled = "scheduled" // the fingerprints of the latest ones
	noteFired     = "fired"     // the id of the last record that announced one
)

// scheduled notes a prompt that the agent will get later, through the queue that the user types into.
func (r reader) scheduled(prompt string) {
	const most = 100
	prints := strings.Fields(r.Cursor.Notes[noteScheduled])
	latest := trail.Fingerprint(strings.TrimSpace(prompt))
	prints = append(slices.DeleteFunc(prints, func(p string) bool { return p == latest }), latest)
	r.Note(noteScheduled, strings.Join(prints[max(0, len(prints)-most):], " "))
}

func (r reader) isScheduled(said string) bool {
	prints := r.Cursor.Notes[noteScheduled]
	return prints != "" && strings.Contains(prints, trail.Fingerprint(strings.TrimSpace(said)))
}

// fired reads that a scheduled prompt is due. It may have been scheduled in another session.
func (r reader) fired() {
	r.Note(noteFired, r.UUID)
	if prompt := r.Prompt.text(); prompt != "" {
		r.scheduled(prompt)
		r.delivered(prompt)
	}
}
