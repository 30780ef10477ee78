package relay

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/core/trail"
)

// A Limit is a usage limit that an agent has met. The zero value is none.
type Limit struct {
	Met    time.Time `json:"met"`
	Resets time.Time `json:"resets,omitzero"` // zero if the agent did not say
}

// LimitOf returns the limit that a session met at a time, given its client's words for it.
func LimitOf(message string, usage trail.Usage, at time.Time) Limit {
	limit := Limit{Met: at, Resets: Resets(message, at)}
	if limit.Resets.IsZero() && usage.Plan >= 99 {
		limit.Resets = usage.Resets
	}
	return limit
}

// HasReset reports whether the limit is known to be over.
func (l Limit) HasReset(now time.Time) bool { return !l.Resets.IsZero() && !now.Before(l.Resets) }

// Holds reports whether there is a limit, and it is likely to hold still.
func (l Limit) Holds(now time.Time) bool { return now.Before(l.likelyEnd()) }

func (l Limit) likelyEnd() time.Time {
	const usualWindow = 5 * time.Hour
	if l.Resets.IsZero() {
		return l.Met.Add(usualWindow)
	}
	return l.Resets
}

// Freest returns the first of agents whose limit does not hold, or else the one whose limit is likely to end
// first. There must be one.
func Freest(agents []string, limits map[string]Limit, now time.Time) string {
	for _, name := range agents {
		if !limits[name].Holds(now) {
			return name
		}
	}
	return slices.MinFunc(agents, func(a, b string) int { return limits[a].likelyEnd().Compare(limits[b].likelyEnd()) })
}
