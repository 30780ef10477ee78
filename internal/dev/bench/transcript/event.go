// Package transcript writes conversations in the clients' formats, and reads
// them back as a person would have seen them. It shares no code with baton's
// readers for the formats that it writes, so a fault in those cannot hide.
package transcript

// A Kind says what an event is.
type Kind int

// The kinds of event, and what Text holds for each.
const (
	User    Kind = iota // what the user typed
	Agent               // what the agent said
	Command             // a command line
	Edit                // a path within the project
	Todos               // the steps that are left, one to a line
	Tool                // any other call, with its arguments; never written
	Limit               // the client's message that a usage limit ended the turn
)

// An Event is one thing in a conversation.
type Event struct {
	Kind   Kind
	Text   string
	Output string // of a call; for an edit that is written, the new text
	Old    string // for an edit that is written, the text that it replaces
	Exit   int
	// Pending says that the record ends before the call's result.
	Pending bool
	// Refused says that the user turned the call down, so it did nothing.
	Refused bool
	// Reason is what the user typed with a refusal. [Read] returns it as the next event, of the kind User.
	Reason string
}

// A Client names a format that [Write] has.
type Client string

// The clients.
const (
	Claude Client = "claude"
	Codex  Client = "codex"
	Gemini Client = "gemini"
)

// Clients returns the formats that [Write] has.
func Clients() []Client { return []Client{Claude, Codex, Gemini} }
