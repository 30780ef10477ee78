package ops

import (
	"fmt"
	"time"
)

// The clock is taken to have jumped if it is this far before the clone's last event, or after it.
const (
	jumpBack    = time.Hour
	jumpForward = 366 * 24 * time.Hour
)

// clockJump says how the clock has jumped since this clone last wrote, or returns "".
func (o *op) clockJump() (string, error) {
	last, err := o.tx.LastWritten()
	var where string
	switch {
	case last.IsZero():
		return "", err
	case last.Sub(o.now) > jumpBack:
		where = "before"
	case o.now.Sub(last) > jumpForward:
		where = "over a year after"
	default:
		return "", err
	}
	return fmt.Sprintf("this machine's clock is %s the last entry's time, %s", where, last.Format(time.RFC3339)), err
}

// checkClock says so, once, if the clock has jumped.
func (o *op) checkClock() error {
	if o.clockChecked || o.request != "" { // a spooled request has its own time
		return nil
	}
	jump, err := o.clockJump()
	if o.clockChecked = true; jump != "" {
		o.note("%s. If the clock is wrong nothing is lost, since entries are not ordered by time, but ages and due dates are wrong too", jump)
	}
	return err
}
