package bridge

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
)

// A State is what a reader found. None of it is verified: it is only what the file says.
type State struct {
	Items         []Item // oldest first, since the last next step wins
	Conversations []*Conversation
	// Personal says that the conversations are those of an account, so a person who imports them typed their turns.
	Personal bool
	// Choices are the conversations among which the user must choose, the latest last. Nothing is imported then.
	Choices []Choice
	Omitted

	offered int // items and steps
}

// A Choice is a conversation that could be imported.
type Choice struct {
	ID      string    `json:"id"`
	Title   string    `json:"title"`
	Updated time.Time `json:"updated,omitzero"`
}

// maxOffered bounds memory: an item or a step takes some 3 KB until the import is stored.
const maxOffered = 50_000

// HasRoom counts one more item or step, and reports whether it may be added. If not, [State.Check] fails.
func (s *State) HasRoom() bool {
	s.offered++
	return s.offered <= maxOffered
}

// Check refuses a state that could not take all that the source holds.
func (s *State) Check() error {
	if s.offered > maxOffered {
		return ledger.Invalidf("it has more than 50,000 entries and steps, the limit for one import; split it")
	}
	return nil
}

// An Item is explicit state, which becomes an entry.
//
// When a file is imported again, the entries that it gave before and gives no longer are
// closed. So an entry's texts should leave out whatever changes while it still holds.
type Item struct {
	Entry ledger.Entry // of an authored kind, with no scope
	// Project gives a goal, a todo, a next step or a check to the project, and not to the task.
	Project bool
	// InTask gives an entry of any other kind to the task, and not to the project.
	InTask  bool
	Private bool
	From    *Source // the file that it is in
	// Key is its id in the source, if it has one, which is shown and which links name.
	Key                 string
	Supersedes, Because []string
	// Closed, if set, is why it no longer holds. A check cannot arrive closed.
	Closed string
	Time   time.Time // zero if the source does not say
}

// Add adds an item, or counts it as left if no ledger would take it.
func (s *State) Add(it Item) {
	if !s.HasRoom() {
		return
	}
	if err := it.normalize(); err != nil {
		s.Omit(1, "items that are empty, over 64 KiB or not text")
		return
	}
	s.Items = append(s.Items, it)
}

func (it *Item) normalize() (err error) {
	it.Entry.Scope = ledger.TaskScope(ledger.Sum(nil)) // the longest scope, so that the size is known now
	it.Entry, err = it.Entry.Normalize()
	if err != nil {
		return err
	}
	it.Closed, err = ledger.NormalizeText("reason", it.Closed)
	return err
}

// A Conversation becomes a session of the trail. A turn with no Source is a person's.
type Conversation struct {
	ID string // its id in the source, or ""
	*trail.Recorder
}

// Conversation adds an empty conversation to the state, and returns it.
func (s *State) Conversation(id string) *Conversation {
	c := &Conversation{ID: id, Recorder: trail.NewRecorder(&trail.Session{}, nil)}
	s.Conversations = append(s.Conversations, c)
	return c
}

// Trail returns the steps as they travel, or nil if there are none.
func (c *Conversation) Trail() *envelope.Trail { return envelope.WholeTrail(c.Steps()) }
