package view

import (
	"cmp"
	"time"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
)

// Usage is how near a session is to its limits. What its client does not say is zero.
type Usage struct {
	Tokens int `json:"tokens,omitzero"` // in its context
	Window int `json:"window,omitzero"` // the size of that context, in tokens
	// Plan is the percentage used of the tightest limit of the user's plan.
	Plan   float64   `json:"plan_percent,omitzero"`
	Resets time.Time `json:"plan_resets,omitzero"` // when that limit resets
}

// Update takes the window and the plan's limit from what a hook's input says. It ignores the
// tokens, since only the transcript knows of every compaction.
func (u *Usage) Update(said Usage) {
	u.Window = cmp.Or(said.Window, u.Window)
	if said.Plan > 0 {
		u.Plan, u.Resets = said.Plan, said.Resets.UTC()
	}
}

// UsageOf joins what a session's transcript and its hooks have said. It drops a plan's limit
// that has reset since.
func UsageOf(tx *txn.Tx, s trail.Session, said Usage) Usage {
	u := Usage{Tokens: s.Usage.Tokens, Window: s.Usage.Window, Plan: s.Usage.Plan, Resets: s.Usage.Resets}
	u.Update(said)
	if !u.Resets.IsZero() && u.Resets.Before(tx.Now) {
		u.Plan, u.Resets = 0, time.Time{}
	}
	return u
}

// Percent returns how much of the window is used, or 0 if that is not known.
func (u Usage) Percent() float64 {
	if u.Window <= 0 {
		return 0
	}
	return 100 * float64(u.Tokens) / float64(u.Window)
}
