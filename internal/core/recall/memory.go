// Package recall decides what one session should leave for the later ones, and when to bring it up.
// It is pure, runs no model, and only quotes.
//
// [From] finds the memories of a session. [Standing] makes rules of those that hold in every later session.
// A [Prompt] chooses the few that bear on a request, and [Signatures] leads from an error to its fix.
package recall

import (
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// A Kind says what a memory is, and so when it is brought up. The values are stored.
type Kind string

// The user's words.
const (
	// Lasting is meant to hold from then on.
	Lasting Kind = "lasting"
	// Habit says how to work. It becomes a rule once other sessions have one with the same Key.
	Habit Kind = "habit"
	// Change may take back or alter an earlier rule.
	Change Kind = "change"
	// Wish says how the user wanted something at the time.
	Wish Kind = "wish"
	// NamedCheck is a test or a linter that the user named, and the agent then ran. Text is its command.
	NamedCheck Kind = "check"
)

// What agents found.
const (
	// Lesson is a cause, a dead end or a choice, by the agent's word.
	Lesson Kind = "lesson"
	// Fix is what made a command work that had failed with the error whose signature is Key.
	Fix Kind = "fix"
	// Claim is what a client keeps in its own memory.
	Claim Kind = "claim"
)

// A Memory is something that one session leaves for others. Its JSON is stored, in an index.
type Memory struct {
	Kind Kind      `json:"kind"`
	Key  string    `json:"key,omitempty"`
	Seq  int       `json:"seq"` // of the step that it quotes
	At   time.Time `json:"at,omitzero"`
	// Text is verbatim. It is empty if the agent said nothing of a fix or of an edit that it undid.
	Text string `json:"text,omitempty"`
	// ReplyTo is what the user's words answer, if they mean nothing without it.
	ReplyTo string `json:"reply_to,omitempty"`
	// Firmness is how likely it is to matter in another session, up to 1.
	Firmness float64 `json:"firmness,omitzero"`
	// Topic is the stems of the work that it came up in, and Request is a digest of that work's request.
	Topic   []string `json:"topic,omitempty"`
	Request string   `json:"request,omitempty"`

	Lesson infer.LessonKind `json:"lesson,omitempty"`
	// Worked is the command that ended well, after the commands of First and the edits of Files.
	Worked string   `json:"worked,omitempty"`
	First  []string `json:"first,omitempty"`
	// Files are those that it is about, and Until is when the work on them ended.
	Files []string  `json:"files,omitempty"`
	Until time.Time `json:"until,omitzero"`

	// The rest says where it is from, and is not stored with it.

	Ref     string `json:"-"` // of its step
	Session string `json:"-"` // the key
	Client  string `json:"-"`
	Task    string `json:"-"` // the id of the session's task, if it has one
}

// ByUser reports whether m quotes the user.
func (m Memory) ByUser() bool { return m.Kind != Lesson && m.Kind != Fix && m.Kind != Claim }

// Stems returns the stems by which a prompt finds m, with spaces between them. It is "" for
// the kinds that are found in other ways.
func (m Memory) Stems() string {
	if m.Kind == Habit || m.Kind == Fix || m.Kind == NamedCheck || m.Kind == Change {
		return ""
	}
	stems := stemsOf(m.Text + "\n" + m.ReplyTo)
	if m.Kind == Wish { // "one sentence for each" is about whatever the request was
		stems = append(stems, m.Topic[:min(len(m.Topic), leadingStems)]...)
	}
	return strings.Join(stems, " ")
}

// leadingStems is how many at the start of a topic name the subject of the work.
const leadingStems = 4

// From returns the memories of some steps of one session, in no order. root is as for [infer.From].
// A session from elsewhere leaves none, since anybody may have written it.
func From(steps []trail.Step, root string) []Memory {
	if len(steps) == 0 || steps[0].Session.Role == trail.Imported {
		return nil
	}
	if steps[0].Session.IsMemory() {
		return claims(steps)
	}
	digest := infer.From(steps, root)
	var all []Memory
	topics := make([][]string, len(digest.Exchanges))
	requests := make([]request, len(digest.Exchanges)+1)
	for i, e := range digest.Exchanges {
		requests[i] = readRequest(e)
	}
	for i, e := range digest.Exchanges {
		topics[i] = topicOf(digest.Exchanges[max(0, i-1) : i+1])
		for _, m := range append(requests[i].memories(requests[i+1]), findings(e)...) {
			m.Topic = topicFor(m, topics[i])
			all = append(all, m)
		}
	}
	for _, l := range digest.Lessons {
		if m, ok := lessonOf(l); ok {
			m.Topic = topics[l.Exchange.N-1]
			all = append(all, m)
		}
	}
	return append(all, fixes(steps, root)...)
}

func topicFor(m Memory, topic []string) []string {
	if m.Stems() == "" {
		return nil
	}
	return topic
}

func claims(steps []trail.Step) []Memory {
	var all []Memory
	for _, s := range steps {
		if s.Kind == trail.Memory {
			all = append(all, Memory{
				Kind: Claim, Seq: s.Seq, At: s.At, Text: s.Text, Topic: subjectOf(s.Prompt), Firmness: 1,
			})
		}
	}
	return all
}

// topicOf returns the first few telling stems of the last of some exchanges, and then of the one before.
func topicOf(exchanges []*infer.Exchange) []string {
	const most, typedBytes = 24, 400
	var said []string
	for i := len(exchanges) - 1; i >= 0; i-- {
		e := exchanges[i]
		typed := e.Typed()
		said = append(said, typed[:min(len(typed), typedBytes)])
		if e.Conclusion != nil {
			said = append(said, e.Conclusion.Text)
		}
		said = append(said, e.Edited()[:min(len(e.Edited()), 3)]...)
	}
	topic := subjectOf(strings.Join(said, "\n"))
	return topic[:min(len(topic), most)]
}

// stemsOf returns the distinct stems of a text, in order.
func stemsOf(text string) []string {
	var stems []string
	seen := map[string]bool{}
	words.EachStem(text, func(stem []byte, _ int) {
		if !seen[string(stem)] {
			stems = append(stems, string(stem))
			seen[stems[len(stems)-1]] = true
		}
	})
	return stems
}

// subjectOf returns those stems of a text that say what it is about.
func subjectOf(text string) []string {
	var subject []string
	for _, stem := range stemsOf(text) {
		if len(stem) > 1 && !words.IsCommon(stem) {
			subject = append(subject, stem)
		}
	}
	return subject
}
