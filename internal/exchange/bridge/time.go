package bridge

import (
	"strings"
	"time"
)

var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
}

// Time reads a time that starts with its year, as ISO 8601's do. With no zone it is taken as
// UTC. Any other spelling may be ambiguous, and is counted as left.
func (s *State) Time(given string) time.Time {
	given = strings.ReplaceAll(strings.TrimSpace(given), "/", "-")
	given = strings.ToUpper(strings.Replace(given, " ", "T", 1))
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, given); err == nil {
			return t
		}
	}
	if given != "" {
		s.Omit(1, "times that are not like 2027-01-31T09:00:00Z")
	}
	return time.Time{}
}
