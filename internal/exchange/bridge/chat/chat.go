// Package chat is what the formats that keep conversations share: a message that is the
// same for all of them, what it becomes in the trail, and the way back.
package chat

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/bridge"
)

// A Role says whose words a message holds.
type Role int

// The roles. The zero one is for a message that has only results.
const (
	Agent   Role = iota
	Person       // only where the format says that a person gave it
	Other        // another agent's or a program's words to the agent
	System       // a system prompt, which is not carried
	Summary      // what stands in for earlier messages
)

// A Message is one message of a conversation. Its text comes first, then its calls, then its results.
type Message struct {
	Role    Role
	Time    time.Time
	Text    string
	Calls   []Call
	Results []Result
	Working bool // the agent went on to work that is not among Calls, so it has not answered
}

// A Call is the agent's call of a tool.
type Call struct {
	ID, Name string
	Args     jsontext.Value // an object, or a string that holds one
}

// A Result answers the latest call with its ID.
type Result struct {
	ID, Output string
	// Outcome is set if the format says that it failed, was rejected or still runs.
	Outcome trail.Outcome
	Exit    *int // a command's, if the format has a place for it
}

// FailedIf returns the [Result.Outcome] for a format's error flag.
func FailedIf(flag bool) trail.Outcome {
	if flag {
		return trail.Failed
	}
	return ""
}

// Phrases for [bridge.Left] that several formats use.
const (
	Reasoning  = "passages of reasoning"
	Images     = "images and attachments"
	OtherCalls = "calls of other tools"
)

// Named returns a phrase for [bridge.Left] that ends in a name from the file.
func Named(phrase, name string) string {
	return phrase + " " + strconv.Quote(text.Head(secret.Redact(text.Line(name)), 60))
}

// IsUser reports whether a speaker's name is one that frameworks give to the person.
func IsUser(name string) bool {
	switch plain(name) {
	case "user", "human", "userproxy", "userproxyagent":
		return true
	}
	return false
}

// plain returns a name without its letter case and its separators.
func plain(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}

// A Log turns the messages of one conversation into its trail.
type Log struct {
	// Root is the agent's working folder, if it is known. Paths in it become the project's.
	Root string

	state  *bridge.State
	rec    *trail.Recorder
	called map[string]bool // by id: whether the call became a step
}

// New starts a conversation.
func New(state *bridge.State, id string) *Log {
	return &Log{state: state, rec: state.Conversation(id).Recorder, called: map[string]bool{}}
}

func (l *Log) addStep(s trail.Step) {
	if l.state.HasRoom() {
		l.rec.Add(s)
	}
}

// Saved gives the time of a conversation whose messages have none.
func (l *Log) Saved(at time.Time) { l.rec.Session.Last = at }

// Last returns the latest time that it has been given.
func (l *Log) Last() time.Time { return l.rec.Session.Last }

// Fail notes that an error ended the agent's turn.
func (l *Log) Fail(code, message string) { l.addStep(trail.Failure(code, message)) }

// Ask notes that the agent waits for an answer.
func (l *Log) Ask(question string) { l.addStep(trail.Step{Kind: trail.Question, Text: question}) }

// Awaits reports whether a call with an id has become a step that has no result yet.
func (l *Log) Awaits(id string) bool {
	s, _ := l.rec.Find(callKey(id))
	return l.called[id] && s.Outcome == ""
}

// Add records a message, and counts what the trail has no place for.
func (l *Log) Add(m Message) {
	if !m.Time.IsZero() {
		l.rec.Clock(m.Time.Format(time.RFC3339Nano))
	}
	l.words(m)
	if m.Working || len(m.Calls) > 0 {
		l.rec.Working()
	}
	for _, c := range m.Calls {
		l.call(c)
	}
	for _, r := range m.Results {
		switch kept, known := l.called[r.ID]; {
		case kept:
			l.rec.Update(callKey(r.ID), r.finish)
		case !known:
			l.state.Omit(1, "results whose call is not in it")
		}
	}
}

func (l *Log) words(m Message) {
	if m.Role != Agent {
		m.Role, m.Text = untag(m.Role, m.Text)
		if len(trail.Briefs(m.Text)) > 0 && m.Role != System {
			l.state.Omit(1, "briefs that the agent was given")
		}
	}
	switch m.Role {
	case Agent:
		l.addStep(trail.Step{Kind: trail.Reply, Text: m.Text})
	case Person:
		l.addStep(trail.Step{Kind: trail.Turn, Text: m.Text})
	case Other:
		l.addStep(trail.Step{Kind: trail.Turn, Text: m.Text, Source: trail.Parent})
	case Summary:
		l.addStep(trail.Step{Kind: trail.Summary, Text: m.Text})
	case System:
		l.state.Omit(1, "system messages")
	}
}

func callKey(id string) string { return "call " + id }

func (l *Log) call(c Call) {
	s, kept := c.step(l.Root)
	l.called[c.ID] = kept
	if !kept {
		l.state.Omit(1, OtherCalls)
		return
	}
	s.Key = callKey(c.ID)
	l.addStep(s)
	l.rec.Update(s.Key, func(s *trail.Step) { // a command's files are known only now
		s.Dir = within(l.Root, s.Dir)
		for i, f := range s.Files {
			s.Files[i].Path = within(l.Root, f.Path)
		}
	})
}

// within returns a path relative to root, if it is in there.
func within(root, path string) string {
	if rel, ok := shell.Within(root, path); ok && path != "" {
		return rel
	}
	return path
}
