package ledger

import (
	"fmt"
	"time"
)

// The clock is taken to have jumped if it is this far before a clone's last event, or after it.
const (
	jumpBack    = time.Hour
	jumpForward = 366 * 24 * time.Hour
)

// ClockJump says how a clock that shows now has jumped since its clone last wrote, or returns "".
func ClockJump(last, now time.Time) string {
	const message = "this machine's clock is %s the last entry's time, %s"
	switch {
	case last.IsZero():
	case last.Sub(now) > jumpBack:
		return fmt.Sprintf(message, "before", last.Format(time.RFC3339))
	case now.Sub(last) > jumpForward:
		return fmt.Sprintf(message, "over a year after", last.Format(time.RFC3339))
	}
	return ""
}
