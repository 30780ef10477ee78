package ledger

import (
	"time"
)

// This file says how far an event counts as a person's. Until reviewers are listed, every event that says
// so does. A listing must not take back what people decided before it, nor help a forger, and nothing in
// an event can tell the two apart. So a person's word that no reviewer signed counts in full only in
// the clones that already went by it. Elsewhere it can do what an agent could have done anyway.

// A trust is how far an event counts as a person's. Each can do all that those before it can.
type trust int

const (
	agents    trust = iota // it does not say that it is a person's
	claimed                // it says so, and anybody could have written it
	kept                   // it says so, and a keep event makes it count in this clone
	confirmed              // a reviewer stands behind it, or the project has none
)

// counts reports whether the event counts as a person's here.
func (t trust) counts() bool { return t >= kept }

// trustOf returns how far e counts, apart from keep events.
func (r Roster) trustOf(e Event) trust {
	switch {
	case r.ByPerson(e):
		return confirmed
	case e.Actor.Person:
		return claimed
	}
	return agents
}

// A Verdict is a person's word on an entry that no reviewer has confirmed.
type Verdict struct {
	Op   Op        `json:"op"`
	Log  string    `json:"log"` // the one that it is in, which tells the clone
	Time time.Time `json:"time"`
	// Kept says that it counts in this clone as if a reviewer had confirmed it.
	Kept bool `json:"kept,omitzero"`
}

// PlanKeep plans the events by which what people did goes on counting in this clone, when the reviewers
// change from before to after. events are those of its shared events that say they are a person's.
func PlanKeep(before, after Roster, events []Event) []Event {
	lost := filter(events, func(e Event) bool { return e.Entry != "" && before.ByPerson(e) && !after.ByPerson(e) })
	return Keeps(lost)
}

// Keeps returns a keep event for each entry that some stored events are about, which names them.
func Keeps(events []Event) []Event {
	var keeps []Event
	place := map[Hash]int{}
	for _, e := range events {
		i, planned := place[e.Entry]
		if !planned {
			i = len(keeps)
			place[e.Entry] = i
			keeps = append(keeps, Event{Op: OpKeep, Entry: e.Entry, Kind: e.Kind, Private: true})
		}
		keeps[i].Refs = append(keeps[i].Refs, e.Hash)
	}
	return keeps
}

// SplitKeeps returns the events of a history other than keep events, and the hashes that those name.
func SplitKeeps(history []Event) (events []Event, named []Hash) {
	for _, e := range history {
		if e.Op == OpKeep {
			named = append(named, e.Refs...)
		} else {
			events = append(events, e)
		}
	}
	return events, named
}

// PlanPolicyKeeps plans the events by which agents' entries go on needing review in this clone, or not needing it,
// when the policy that they were added under stops counting.
func PlanPolicyKeeps(records []Record) []Event {
	var keeps []Event
	for _, r := range records {
		if r.Authority != ByAgent || r.Unreviewed == Rulings.reviews(r.Kind) {
			continue
		}
		keep := Event{Op: OpKeep, Entry: r.ID, Kind: r.Kind, Private: true, Policy: None}
		if r.Unreviewed {
			keep.Policy = All
		}
		keeps = append(keeps, keep)
	}
	return keeps
}
