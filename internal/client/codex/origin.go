package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// The sources of a prompt that is not known to be a person's.
const (
	fromAutomation = "an automation"
	fromThread     = "another thread"
	fromCodex      = "the client"
	fromUnknown    = "an unknown sender"
)

// The reader's notes on where the next prompt comes from.
const (
	noteTrigger = "trigger" // the source of the prompt that begins the turn, until that is read
	noteOrigin  = "origin"  // the fingerprint of the last message that was marked as no person's, and its source
)

// labels say what each part of a message in the model's history is, and who gave it.
type labels struct {
	Kinds []string `json:"content_item_kinds"`
	Parts []struct {
		Provenance struct {
			Type string `json:"type"`
		} `json:"provenance"`
	} `json:"content_item_metadata"`
}

// personalKinds allow for a person. The client writes "unknown" where it has not looked.
var personalKinds = []string{"unknown", "user.text", "user.image", "user.audio", "user.file"}

// source returns who gave a message with these labels, or "" if a person may have.
func (l labels) source() string {
	personal := func(kind string) bool { return slices.Contains(personalKinds, kind) }
	switch {
	case slices.Contains(l.Kinds, "user.heartbeat"):
		return fromAutomation
	case len(l.Kinds) > 0 && !slices.ContainsFunc(l.Kinds, personal):
		return fromCodex
	}
	for _, p := range l.Parts {
		if p.Provenance.Type == "user" || p.Provenance.Type == "" {
			return ""
		}
	}
	if len(l.Parts) > 0 {
		return fromCodex
	}
	return ""
}

// personalTriggers are those of a turn in which a prompt is a person's. A goal's turn has no prompt of its own.
var personalTriggers = []string{
	"", "user", "exec", "queue", "goal", "realtime", "edit_user_message", "send_user_message_async_question",
	"plan_implementation",
}

// sourceOf returns who is behind a turn's trigger or a thread's source, or "" for a person.
func sourceOf(trigger string) string {
	switch {
	case slices.Contains(personalTriggers, trigger), strings.Contains(trigger, "composer"):
		return ""
	case strings.HasPrefix(trigger, "automation"):
		return fromAutomation
	case strings.HasPrefix(trigger, "agent"):
		return fromThread
	}
	return fromUnknown
}

// turnStarted notes what set a turn off. If it does not say, then for a thread's first the thread's source stands.
func (r reader) turnStarted() {
	source := sourceOf(r.Attribution.Trigger)
	if r.Attribution.Agent != "" {
		source = cmp.Or(source, fromThread)
	}
	if r.Attribution.Trigger != "" || source != "" || r.Cursor.Notes[notePrompts] != "" {
		r.expect(source)
	}
}

func (r reader) expect(source string) {
	if source == "" {
		delete(r.Cursor.Notes, noteTrigger)
		return
	}
	r.Note(noteTrigger, source)
}

// noteLabels keeps what a message's labels say for its event, which has none.
func (r reader) noteLabels() {
	delete(r.Cursor.Notes, noteOrigin)
	if source := r.Labels.source(); source != "" {
		r.Note(noteOrigin, trail.Fingerprint(r.content())+source)
	}
}

// frames are the openings of the prompts that programs send in the user's role.
var frames = []struct{ opening, source string }{
	{"<heartbeat>", fromAutomation},
	{"<codex_delegation>", fromThread},
	{"<codex_internal_context", fromCodex},
	{"<goal_context>", fromCodex},
	{"<environment_context>", fromCodex},
	{"<user_shell_command>", fromCodex},
	{"<skill>", fromCodex},
	{"# AGENTS.md instructions", fromCodex},
}

// origin returns who gave a prompt, or "" for a person.
func (r reader) origin(said string) string {
	if source, ok := strings.CutPrefix(r.Cursor.Notes[noteOrigin], trail.Fingerprint(said)); ok {
		return source
	}
	said = strings.TrimSpace(said)
	for _, f := range frames {
		if strings.HasPrefix(said, f.opening) {
			return f.source
		}
	}
	if strings.HasPrefix(said, "Automation: ") && strings.Contains(said, "\nAutomation ID: ") {
		return fromAutomation
	}
	return r.Cursor.Notes[noteTrigger]
}

// foreign reads a prompt that is not known to be a person's. A program's is kept only if it is what the
// thread is for, since later it would pass for a request that overrides the user's. One of unknown origin
// may be a person's, so it is kept too, and neither is quoted as the user's.
func (r reader) foreign(turn trail.Step, source string) {
	first := len(r.prompts()) <= 1
	if source == fromCodex || source != fromUnknown && !first {
		r.Injected(turn.Text)
		r.Prompted(turn.Text)
		return
	}
	for _, tag := range []string{"input", "instructions"} {
		if inside, ok := text.Tagged(turn.Text, tag); ok && strings.HasPrefix(turn.Text, "<") {
			turn.Text = inside
		}
	}
	turn.Source = source
	r.Add(turn)
}
