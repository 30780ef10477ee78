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
	if err != nil || last.IsZero() {
		return "", err
	}
	var where string
	switch {
	case last.Sub(tx.Now) > jumpBack:
		where = "before"
	case tx.Now.Sub(last) > jumpForward:
		where = "over a year after"
	default:
		return "", nil
	}
	return fmt.Sprintf("this machine's clock is %s the last entry's time, %s", where, last.Format(time.RFC3339)), nil
}

// checkClock adds a note, once in a transaction, if the clock has jumped.
func (tx *Tx) checkClock() error {
	if tx.clockChecked || tx.RequestID != "" { // a spooled request has its own time
		return nil
	}
	tx.clockChecked = true
	jump, err := tx.ClockJump()
	if err != nil {
		return err
	}
	if jump != "" {
		tx.Note("%s. If the clock is wrong nothing is lost, since entries are not ordered by time, "+
			"but ages and due dates are wrong too", jump)
	}
	return nil
}

// Later returns the later of two times.
func Later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
