package ledger

import "time"

// dueLayouts are the ways to write a date that can mean only one day.
var dueLayouts = []string{
	"2006-1-2", "2006-01-02 15:04", "2006-01-02T15:04", time.DateTime, time.RFC3339, "2006/1/2", "2.1.2006",
	"2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
}

// DueAt returns e's due date, if it has one that can mean only one day. Other due
// texts ("before the release", "01/02/2027") are only shown.
func (e Entry) DueAt(zone *time.Location) (due time.Time, ok bool) {
	if e.Due == "" {
		return time.Time{}, false
	}
	for _, layout := range dueLayouts {
		if due, err := time.ParseInLocation(layout, e.Due, zone); err == nil {
			return due, true
		}
	}
	return time.Time{}, false
}

// DueBy reports whether [Entry.DueAt] is not after now.
func (e Entry) DueBy(now time.Time) bool {
	due, ok := e.DueAt(now.Location())
	return ok && !due.After(now)
}
