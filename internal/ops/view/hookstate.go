package view

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/relay"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// Hooks keep two things in the store's watches table: a [HookState] under the key of each session
// and subagent, and under the id of a handoff, the key of the session that took it. The keys and
// the JSON are stored, so they must not change.

// A HookState is what hooks remember of a session, or of one of its subagents, between calls.
type HookState struct {
	// HasBrief says that it has had a brief, from a hook or in its prompt.
	HasBrief bool `json:"woke,omitzero"`
	// Placed says that its first request has been read, and has had its say on which task it belongs to.
	Placed bool `json:"placed,omitzero"`
	// WentOn says that it joined its task only because the user asked to go on.
	WentOn bool `json:"went_on,omitzero"`
	// Planner is the id of the session whose brief it got in order to carry out its plan.
	Planner string `json:"planner,omitempty"`
	// Started is the kind of the event that last began or resumed the session, until its next
	// prompt, stop or compaction. The same event soon afterwards comes from a second hook file.
	Started string `json:"started,omitempty"`
	// StartedAt is the time of that event.
	StartedAt time.Time `json:"started_at,omitzero"`
	// Stopped says that its last turn has ended.
	Stopped bool `json:"stopped,omitzero"`
	// Lost says that a compaction has begun, and no brief has followed.
	Lost bool `json:"lost,omitzero"`
	// Summary is the length of its trail at its last brief, so a later summary means a compaction.
	// It is [CompactionsAnnounced] if there is no need to look for one.
	Summary int `json:"summary,omitzero"`
	// Arrivals is the store's count of arrivals when it was last told of new events.
	Arrivals int64 `json:"arrivals,omitzero"`
	// Resumed and Briefed are the start and the end of the time that a resumed session's brief covered.
	Resumed time.Time `json:"resumed,omitzero"`
	Briefed time.Time `json:"briefed,omitzero"`
	// NewsDue says that it has had a prompt, and has not yet been told what others recorded.
	NewsDue bool `json:"news_due,omitzero"`

	// Shown are the entries that it was shown because of a tool call.
	Shown []ledger.Hash `json:"shown,omitempty"`
	// RecallDue says that it has had a prompt, and has not yet been reminded of what bears on that.
	RecallDue bool `json:"recall_due,omitzero"`
	// Recalled are the short ids of the entries and steps that it was reminded of, or that a brief named.
	Recalled []string `json:"recalled,omitempty"`
	// Warned are the limits that it was told it is near.
	Warned []string `json:"warned,omitempty"`
	// Limit is the usage limit that it has met since its last prompt or tool.
	Limit relay.Limit `json:"limit,omitzero"`
	// Asked is the number of the turn after which it was last asked to record.
	Asked int `json:"asked,omitzero"`
	// Usage is what its hooks' input, and not its transcript, has said of its limits.
	Usage Usage `json:"usage,omitzero"`
}

// CompactionsAnnounced is the [HookState.Summary] of a session whose client runs a hook at each compaction.
const CompactionsAnnounced = -1

// A HookKey names a session, or a subagent of one, and gives access to its [HookState].
type HookKey string

// HookKeyOf returns the key of a session or, if subagent is not empty, of that subagent within it.
func HookKeyOf(s trail.Session, subagent string) HookKey {
	if subagent == "" {
		return HookKey(s.Key())
	}
	return HookKey(s.Key() + "/" + txn.Identifier(subagent))
}

// Load returns the state that was last saved, or a zero one.
func (k HookKey) Load(tx *txn.Tx) (HookState, error) {
	var state HookState
	err := tx.Store.LocalState(string(k), &state)
	return state, err
}

// Save replaces the state.
func (k HookKey) Save(tx *txn.Tx, state HookState) error {
	return tx.Store.SetLocalState(string(k), state)
}

// MayTake reports whether no other session has taken a handoff.
func (k HookKey) MayTake(tx *txn.Tx, handoff ledger.Hash) (bool, error) {
	var taker HookKey
	if err := tx.Store.LocalState(string(handoff), &taker); err != nil {
		return false, err
	}
	return taker == "" || taker == k, nil
}

// Take records that this session has taken a handoff.
func (k HookKey) Take(tx *txn.Tx, handoff ledger.Hash) error {
	return tx.Store.SetLocalState(string(handoff), k)
}
