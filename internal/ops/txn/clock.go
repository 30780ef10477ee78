package txn

import (
	"fmt"
	"time"
)

// The clock is taken to have jumped if it is this far before the clone's last event, or after it.
const (
	jumpBack    = time.Hour
	jumpForward = 366 * 24 * time.Hour
)

// ClockJump says how the clock has jumped since this clone last wrote, or returns "".
func (tx *Tx) ClockJump() (string, error) {
	last, err := tx.Store.LastWritten()
	var where string
	switch {
	case last.IsZero():
		return "", err
	case last.Sub(tx.Now) > jumpBack:
		where = "before"
	case tx.Now.Sub(last) > jumpForward:
		where = "over a year after"
	default:
		return "", err
	}
	return fmt.Sprintf("this machine's clock is %s the last entry's time, %s", where, last.Format(time.RFC3339)), err
}

// checkClock says so, once, if the clock has jumped.
func (tx *Tx) checkClock() error {
	if tx.clockChecked || tx.RequestID != "" { // a spooled request has its own time
		return nil
	}
	jump, err := tx.ClockJump()
	if tx.clockChecked = true; jump != "" {
		tx.Note("%s. If the clock is wrong nothing is lost, since entries are not ordered by time, but ages and due dates are wrong too", jump)
	}
	return err
}

// A crash or a rate limit fires no hook, so the next session to wake reads what the
// last ones left, and says what nobody saw.

// LookBack is how old a session may be for that.
const LookBack = 7 * 24 * time.Hour

func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
