package txn

import (
	"time"

	"github.com/baton/baton/internal/core/ledger"
)

// ClockJump says how the clock has jumped since this clone last wrote, or returns "".
func (tx *Tx) ClockJump() (string, error) {
	last, err := tx.Store.LastWritten()
	return ledger.ClockJump(last, tx.Now), err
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
