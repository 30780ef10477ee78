package ledger

import "slices"

// An Outcome is how an attempt at an effect ended.
type Outcome string

// The outcomes. An attempt with none is running or in doubt.
const (
	Done    Outcome = "done"
	Failed  Outcome = "failed" // and so it may have half happened
	NotDone Outcome = "not-done"
)

// Valid reports whether o is one of the outcomes.
func (o Outcome) Valid() bool { return o == Done || o == Failed || o == NotDone }

// KeyHash returns the name by which events know the key of an effect or a value.
func KeyHash(key string) Hash { return Sum([]byte(key)) }

// foldSettle lets the latest outcome win, except for those that would allow a second attempt
// on an agent's word alone, or on that of a person who had not seen that it was done.
func (h *history) foldSettle(e *Event) {
	if h.Kind != Effect || e.Outcome == NotDone && !e.Probed && e.trust == agents {
		return
	}
	wasDone := len(h.Done) > 0
	if e.Outcome == Done {
		h.Done = append(h.Done, e.Hash)
	} else if e.trust.counts() {
		h.Done = slices.DeleteFunc(h.Done, func(done Hash) bool { return h.corrects(e, done) })
	}
	if wasDone && !e.trust.counts() || e.Outcome != Done && len(h.Done) > 0 {
		return
	}
	h.Outcome = e.Outcome
	h.Reason = e.Reason
	h.settlement = e
}

// corrects reports whether the writer of the outcome e had seen a report of done. In format 1 an outcome
// names none, and only those earlier in its own log are sure to have been there.
func (h *history) corrects(e *Event, done Hash) bool {
	inOwnLog := func(other *Event) bool { return other.Hash == done && other.Log == e.Log }
	return slices.Contains(e.Refs, done) || e.Version == 1 && slices.ContainsFunc(h.events, inOwnLog)
}

// DecidingAttempt returns the attempt that decides the state of an effect's key, given all its
// attempts, newest first. That is one that is done, or else one with no outcome, or else
// the latest. A key can have several at once, from different clones.
func DecidingAttempt(attempts []Record) (Record, bool) {
	for _, outcome := range []Outcome{Done, ""} {
		if i := slices.IndexFunc(attempts, func(r Record) bool { return r.Outcome == outcome }); i >= 0 {
			return attempts[i], true
		}
	}
	if len(attempts) == 0 {
		return Record{}, false
	}
	return attempts[0], true
}

// PlanSettle plans an outcome for an attempt, with no regard to who gives it.
func PlanSettle(r Record, outcome Outcome, probed bool) []Event {
	if r.Outcome == outcome {
		return nil
	}
	e := r.event(OpSettle)
	e.Outcome = outcome
	e.Probed = probed
	e.Refs = r.Done
	return []Event{e}
}
