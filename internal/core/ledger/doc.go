// Package ledger is the pure core: entries, the events that say what happened
// to them, the fold from events to state, and the rules that decide which
// events a write may add. It does no I/O and reads no clock.
//
// docs/format.md specifies everything here that is stored.
package ledger
