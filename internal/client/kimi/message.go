package kimi

import (
	"cmp"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
	Origin  struct {
		Kind    string `json:"kind"`
		InTurn  bool   `json:"inTurn"`
		Trigger string `json:"trigger"`
		Phase   string `json:"phase"`
		// Skills are those whose text comes first in the content, a part each.
		Skills []struct{} `json:"skillActivations"`

		SkillName   string `json:"skillName"`
		SkillArgs   string `json:"skillArgs"`
		CommandName string `json:"commandName"`
		CommandArgs string `json:"commandArgs"`
	} `json:"origin"`
}

type part struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type content = jsonl.Content[part]

func textOf(c content) string {
	return jsonl.Text(c, func(p part) (kind, text string) { return p.Type, p.Text })
}

func attachments(c content) (things []string) {
	for _, p := range c {
		switch p.Type {
		case "image_url":
			things = append(things, trail.Picture(""))
		case "video_url", "audio_url":
			things = append(things, trail.File(""))
		}
	}
	return things
}

// The reader's notes.
const (
	noteGoal    = "goal"    // a fingerprint of the objective that was just set
	noteCount   = "count"   // how many prompts there have been
	notePrompts = "prompts" // the numbers of the last ones that are not undone
)

// message reads one in the user's role, whose origin says who wrote it.
func (r reader) message() {
	m := r.Message
	if m.Role != "user" || r.Helper {
		return
	}
	switch o := m.Origin; {
	case o.Kind == "user":
		r.typed(m.Content[min(len(o.Skills), len(m.Content)):], o.InTurn)
	case o.Trigger == "user-slash":
		command := "/" + cmp.Or(o.SkillName, o.CommandName) + " " + cmp.Or(o.SkillArgs, o.CommandArgs)
		r.typed(content{{Type: "text", Text: command}}, o.InTurn)
	case o.Kind == "shell_command":
		r.byHand(textOf(m.Content))
	case o.Kind == "hook_result", o.Kind == "system_trigger":
		r.Injected(textOf(m.Content))
	}
}

func (r reader) typed(parts content, midTurn bool) {
	said := textOf(parts)
	turn := trail.Step{Text: text.WithoutTags(said, []string{"system", "system-reminder"}), MidTurn: midTurn}
	turn.Goal = r.Cursor.Notes[noteGoal] == trail.Fingerprint(said)
	delete(r.Cursor.Notes, noteGoal)
	turn.Attach(attachments(parts)...)
	if !midTurn {
		turn.Key = r.newPrompt()
	}
	r.Told(turn)
}

// newPrompt returns the key of a prompt, and remembers it for an undo, which says only how many go.
func (r reader) newPrompt() (key string) {
	const remembered = 200
	count, _ := strconv.Atoi(r.Cursor.Notes[noteCount])
	key = strconv.Itoa(count + 1)
	prompts := append(strings.Fields(r.Cursor.Notes[notePrompts]), key)
	r.Note(noteCount, key)
	r.Note(notePrompts, strings.Join(prompts[max(0, len(prompts)-remembered):], " "))
	return key
}

func (r reader) undo() {
	prompts := strings.Fields(r.Cursor.Notes[notePrompts])
	if r.Count < 1 || len(prompts) == 0 {
		return
	}
	first := max(0, len(prompts)-r.Count)
	r.Note(notePrompts, strings.Join(prompts[:first], " "))
	for _, key := range slices.Backward(prompts[first:]) { // one that was only a brief has no step
		r.TakeBack(key, "")
	}
}

// byHand reads one of the two messages of a command that the user ran.
func (r reader) byHand(said string) {
	const key = "by hand"
	field := func(tag string) string {
		value, _ := text.Tagged(said, tag)
		return html.UnescapeString(value)
	}
	if r.Message.Origin.Phase == "input" {
		r.Add(trail.Step{
			Kind: trail.Command, Key: key, Text: field("bash-input"), Dir: r.Session.Dir, Source: trail.ByHand,
		})
		return
	}
	r.Update(key, func(s *trail.Step) {
		s.Key = ""
		s.Finish(trail.ExitUnknown, field("bash-stdout")+"\n"+field("bash-stderr"))
	})
}
