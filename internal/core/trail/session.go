package trail

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/secret"
)

// A Role says who drove a session.
type Role string

// The roles.
const (
	Interactive Role = ""         // a person, at the client's prompt
	Headless    Role = "headless" // a command line, which a person or a script gave
	Delegated   Role = "subagent" // another agent, or the client itself
	Imported    Role = "imported" // somebody elsewhere, by the word of a file
)

// A Session is one conversation with one agent.
type Session struct {
	Client string    `json:"client"`
	ID     string    `json:"id"`
	Path   string    `json:"path,omitempty"` // its transcript
	Dir    string    `json:"dir,omitempty"`  // where it started
	Branch string    `json:"branch,omitempty"`
	Model  string    `json:"model,omitempty"`
	Role   Role      `json:"role,omitempty"`
	Parent string    `json:"parent,omitempty"` // the id of the session that delegated to it
	First  time.Time `json:"first,omitzero"`
	Last   time.Time `json:"last,omitzero"`
	Usage  Usage     `json:"usage,omitzero"`
	// ForkOf is the id of the session that this one was forked from. Its steps begin with copies
	// of that session's steps, up to the point of the fork.
	ForkOf string `json:"fork_of,omitempty"`
	// Follows is the id of the session that the client ended in order to go on in this one with a
	// clear context, as after a plan. None of that session's steps are copied.
	Follows string `json:"follows,omitempty"`
	// Forgotten says that a person had baton forget it. It has no steps, and its transcript is never read again.
	Forgotten bool `json:"forgotten,omitzero"`
	// Roots are the tops of the project's worktrees, past and present, as this session's paths spell
	// them. They are worked out for each reading, and not stored.
	Roots []string `json:"-"`
	// OnlyFile says that a listing has just shown Path to be the session's only file, so that the
	// next reading need not search for a later one. That reading clears it.
	OnlyFile bool `json:"-"`
	// Cursors says how far each file was read: the transcript under "", and a
	// subagent's under its name.
	Cursors map[string]*Cursor `json:"cursors,omitempty"`
}

// Key names the session among all clients' sessions.
func (s Session) Key() string { return s.Client + ":" + s.ID }

// MemoryPrefix starts the id of a session that stands for a file of a client's own memory.
// Its steps are of the kind [Memory], and its role is [Delegated].
const MemoryPrefix = "memory-"

// IsMemory reports whether s stands for a file of its client's own memory.
func (s Session) IsMemory() bool { return s.Role == Delegated && strings.HasPrefix(s.ID, MemoryPrefix) }

// Predecessor returns the session that s is a fork of, or follows. It has only its client
// and its id, which is "" if there is none.
func (s Session) Predecessor() Session {
	return Session{Client: s.Client, ID: cmp.Or(s.ForkOf, s.Follows)}
}

// Clone returns a copy of s whose cursors can be moved without moving those of s.
func (s Session) Clone() Session {
	s.Cursors = maps.Clone(s.Cursors)
	for name, c := range s.Cursors {
		own := *c
		own.Notes = maps.Clone(c.Notes)
		s.Cursors[name] = &own
	}
	return s
}

// Redacted returns s without secrets in its names. Its id and paths must stay, to find it by.
func (s Session) Redacted() Session {
	s.Branch, s.Model = secret.Redact(s.Branch), secret.Redact(s.Model)
	return s
}

// A Cursor is where the reading of a file stopped.
type Cursor struct {
	Offset int64             `json:"offset"`
	Line   int               `json:"line"`
	Print  string            `json:"print,omitempty"` // a digest that shows whether the file was rewritten
	Stamp  string            `json:"stamp,omitempty"` // a cheap sign of the file's state when it was last read whole
	Path   string            `json:"path,omitempty"`  // of a subagent's own file
	Files  []string          `json:"files,omitempty"` // the names of those begun, if a transcript can have several
	At     time.Time         `json:"at,omitzero"`
	Notes  map[string]string `json:"notes,omitempty"` // the reader's own state: ids and flags, no free text
	Title  *Step             `json:"title,omitempty"` // one that waits for the session's first step
	// Reread is set while a rewritten transcript is being matched with the saved steps, and Joined
	// is how many steps the session had when that was last done. See [Recorder.Rejoin].
	Reread *Reread `json:"reread,omitempty"`
	Joined int     `json:"joined,omitzero"`
}
