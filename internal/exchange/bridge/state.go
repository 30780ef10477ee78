package bridge

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
)

// A State is what a reader found. All of it is only the file's word.
type State struct {
	Items         []Item // oldest first, since the last next step wins
	Conversations []*Conversation
	Left
}

// An Item is explicit state, which becomes an entry.
//
// When a file is imported again, the entries that it gave before and gives no longer are
// closed. So an entry's texts should leave out whatever changes while it still holds.
type Item struct {
	Entry ledger.Entry // of an authored kind, with no scope
	// Project makes a goal, a todo, a next step or a check the project's, as the other kinds are.
	Project, Private bool
	InTask           bool    // makes one of the other kinds the task's
	From             *Source // the file that it is in
	// Key is its id in the source, if it has one, which is shown and which links name.
	Key                 string
	Supersedes, Because []string
	// Closed, if set, is why it no longer holds. A check cannot arrive closed.
	Closed string
	Time   time.Time // zero if the source does not say
}

// Add adds an item, or counts it as left if no ledger would take it.
func (s *State) Add(it Item) {
	it.Entry.Scope = ledger.TaskScope(ledger.Sum(nil)) // the longest, so that the size is known now
	var err error
	if it.Entry, err = it.Entry.Normalize(); err == nil {
		it.Closed, err = ledger.NormalizeText("reason", it.Closed)
	}
	if err != nil {
		s.Leave(1, "items that are empty, over 64 KiB or not text")
		return
	}
	s.Items = append(s.Items, it)
}

// A Conversation becomes a session of the trail. A turn with no Source is a person's.
type Conversation struct {
	ID string // its own in the source, or ""
	*trail.Recorder
}

// Conversation starts one.
func (s *State) Conversation(id string) *Conversation {
	c := &Conversation{id, trail.NewRecorder(&trail.Session{}, nil)}
	s.Conversations = append(s.Conversations, c)
	return c
}

// Trail returns the steps as they travel, or nil if there are none.
func (c *Conversation) Trail() *envelope.Trail { return envelope.WholeTrail(c.Steps()) }
