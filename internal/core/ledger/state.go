package ledger

import (
	"slices"
	"time"
)

// A Status is where an entry stands in its life.
type Status string

// The statuses.
const (
	Current    Status = "current"
	Proposed   Status = "proposed"
	Superseded Status = "superseded"
	Closed     Status = "closed"
	Rejected   Status = "rejected"
	Redacted   Status = "redacted"
)

// Live reports whether an entry with status s is in force or waiting to be.
// Every other entry is withdrawn.
func (s Status) Live() bool { return s == Current || s == Proposed }

// An Authority is who stands behind an entry.
type Authority string

// The authorities.
const (
	ByUser     Authority = "user"     // a person wrote it, or it quotes one
	ByApproval Authority = "approved" // an agent wrote it and a person approved
	ByAgent    Authority = "agent"
)

// A Link is one entry's pointer to another, and the event that made it.
type Link struct {
	Entry Hash `json:"entry"`
	Event Hash `json:"event"`
}

// A Challenge is an event that takes effect only if a person approves
// it: a close, a reopen, a redaction, or a link that supersedes Target.
type Challenge struct {
	Event  Hash `json:"event"`
	Op     Op   `json:"op"`
	Target Hash `json:"target,omitempty"`
	Reason Hash `json:"reason,omitempty"`
	// Claimed says that it is the word of a person who is no reviewer, by its own account. Else it is an agent's.
	Claimed bool `json:"claimed,omitzero"`
}

// State is what the fold knows of one entry. It holds no free text.
type State struct {
	ID        Hash      `json:"id"`
	Kind      Kind      `json:"kind"`
	Scope     Scope     `json:"scope"`
	Status    Status    `json:"status"`
	Authority Authority `json:"authority"`
	Private   bool      `json:"private,omitzero"`
	// Unreviewed says that the policy asks for a verdict on it and none has
	// come, whatever else has happened to it.
	Unreviewed bool `json:"unreviewed,omitzero"`

	// TurnedDown says that it is rejected, even if it was redacted too. It then replaces nothing.
	TurnedDown bool `json:"turned_down,omitzero"`
	// Unconfirmed is the person's word that gave it its status or its outcome, if no reviewer has confirmed that.
	Unconfirmed *Verdict `json:"unconfirmed,omitempty"`
	// OnlyHere says that it is redacted in this clone alone, so others may have it and share it.
	OnlyHere bool `json:"only_here,omitzero"`

	// The fields from Distilled to Added come from the first add.
	Distilled bool      `json:"distilled,omitzero"`
	Source    Source    `json:"source,omitzero"`
	Origin    *Origin   `json:"origin,omitempty"`
	Key       Hash      `json:"key,omitempty"`
	Actor     Actor     `json:"actor"`
	Task      Hash      `json:"task,omitempty"`
	Commit    string    `json:"commit,omitempty"`
	Added     time.Time `json:"added"`
	// Changed is the time of the entry's last event. Times are only shown.
	Changed time.Time `json:"changed"`
	// Clock is that of the last add or reopen. It orders entries by age.
	Clock int64 `json:"clock"`

	Outcome    Outcome     `json:"outcome,omitempty"`     // an effect's, once it is known
	Done       []Hash      `json:"done,omitempty"`        // an effect's reports of done that nobody has corrected
	Closes     []Hash      `json:"closes,omitempty"`      // the close events in force
	Reason     Hash        `json:"reason,omitempty"`      // why it was closed, rejected or settled
	Replaces   []Hash      `json:"replaces,omitempty"`    // entries that it supersedes
	ReplacedBy []Link      `json:"replaced_by,omitempty"` // entries that supersede it
	Because    []Hash      `json:"because,omitempty"`
	Evidence   []Hash      `json:"evidence,omitempty"`
	Challenges []Challenge `json:"challenges,omitempty"` // among its own events
	Rivals     []Hash      `json:"rivals,omitempty"`     // entries waiting for permission to supersede it
	Conflicts  []Hash      `json:"conflicts,omitempty"`  // live entries that contend with it
	Flagged    []Hash      `json:"flagged,omitempty"`    // its premises that are withdrawn or flagged
}

// When returns the time at which the entry was first written. For an imported
// entry, that is the time which its file gave.
func (s State) When() time.Time {
	if s.Origin != nil && !s.Origin.Time.IsZero() {
		return s.Origin.Time
	}
	return s.Added
}

// Pending reports whether s waits for a person's verdict.
func (s State) Pending() bool { return s.Status == Proposed || len(s.Challenges) > 0 }

// AwaitsSuperseding reports whether s is a proposal that waits for permission to supersede an entry.
func (s State) AwaitsSuperseding() bool {
	return s.Status == Proposed && slices.ContainsFunc(s.Challenges, func(c Challenge) bool { return c.Op == OpLink })
}

// challenged reports whether an agent's request for op, on target if op is a link, waits for a verdict.
func (s State) challenged(op Op, target Hash) bool {
	return slices.ContainsFunc(s.Challenges, func(c Challenge) bool { return c.Op == op && c.Target == target })
}

// Disputed reports whether a reader of a live entry must be warned about it.
func (s State) Disputed() bool {
	return s.Status.Live() && len(s.Conflicts)+len(s.Flagged)+len(s.Challenges)+len(s.Rivals) > 0
}

// The weights of entries, by which those of one kind compete for a reader.
const (
	WeightPlain    = iota
	WeightEndorsed // a person stands behind it
	WeightReversal // it replaces another, so a successor is likely to go back
	WeightDisputed
)

// Weight returns how much it matters that a reader sees s.
func (s State) Weight() int {
	switch {
	case s.Disputed():
		return WeightDisputed
	case len(s.Replaces) > 0:
		return WeightReversal
	case s.Authority != ByAgent:
		return WeightEndorsed
	}
	return WeightPlain
}

// A Record is an entry with its state. Entry is zero once it is redacted.
type Record struct {
	State
	Entry Entry
	// Ref is the id as it is printed: its shortest unambiguous prefix.
	Ref string
}

// Text returns the entry's main text, or a word on why it has none.
func (r Record) Text() string {
	switch {
	case r.Status == Redacted:
		return "[redacted]"
	case r.Entry.Text == "" && r.challenged(OpRedact, ""):
		return "[erased by somebody who is no reviewer]"
	case r.Entry.Text == "" && r.Kind == Effect: // as after a server was restored, which fsck does not report
		return "[text lost]"
	case r.Entry.Text == "":
		return "[text missing: run baton fsck]"
	}
	return r.Entry.Text
}
