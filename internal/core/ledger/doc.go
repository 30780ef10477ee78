// Package ledger is the pure core: entries, the events that say what happened
// to them, the fold from events to state, and the rules that decide which
// events a write may add. It does no I/O and reads no clock.
//
// An [Entry] is immutable content, of one [Kind], and is named by its [Hash]. An
// [Event] says what somebody did to an entry. Each clone appends events to
// hash-chained logs of its own; see [Head] and [CheckChains]. [Fold] turns any set
// of events into the [State] of each entry, and is the only rule of state. A writer
// passes the current state to a function such as [PlanAdd] or [PlanVerdict], and
// appends the events that it returns.
//
// To add a kind of entry, start in kind.go.
//
// docs/format.md specifies everything here that is stored.
package ledger
