package view

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// A HookState is what a session has been told.
type HookState struct {
	HasBrief bool `json:"woke,omitzero"`
	// Started is the last event, if that woke it. The same again is a second hook file's.
	Started   string    `json:"started,omitempty"`
	StartedAt time.Time `json:"started_at,omitzero"`
	Stopped   bool      `json:"stopped,omitzero"` // its last turn has ended
	Lost      bool      `json:"lost,omitzero"`    // a compaction began, and no brief has followed
	Summary   int       `json:"summary,omitzero"` // the last step of the trail that a brief came after
	Arrivals  int64     `json:"arrivals,omitzero"`
	// Resumed and Briefed bound the time of which a resumed session's brief has told.
	Resumed time.Time `json:"resumed,omitzero"`
	Briefed time.Time `json:"briefed,omitzero"`
	NewsDue bool      `json:"news_due,omitzero"`

	Shown  []ledger.Hash `json:"shown,omitempty"`
	Warned []string      `json:"warned,omitempty"`
	Asked  int           `json:"asked,omitzero"` // the turn after which it was asked to record
	Usage  Usage         `json:"usage,omitzero"` // what hooks, and not the transcript, have said
}
