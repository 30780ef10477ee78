package ledger

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/pubkey"
)

// A Roster says whose word counts as a person's. Its zero value lists nobody, and
// takes every event at its word.
//
// It judges all events alike, whatever their clocks, because a writer picks its own
// clock and could date a forgery to before a listing. What people did earlier stands
// because the listing names it.
type Roster struct {
	Keys []pubkey.Key // sorted
	// Listings are the reviewers events that took effect, in order.
	Listings []Hash
	kept     map[Hash]bool
}

// RosterAfter returns the roster that holds after events, which are in order.
func RosterAfter(events []Event) Roster {
	r := Roster{kept: map[Hash]bool{}}
	for _, e := range events {
		if e.Op != OpReviewers || !e.Actor.Person {
			continue
		}
		next := r.Changed(e.List, e.Unlist)
		mayList := r.Has(e.Signer) || !r.Listed() && slices.Contains(next, e.Signer)
		if len(next) == 0 || !mayList || !r.signed(e) {
			continue
		}
		r.Keys, r.Listings = next, append(r.Listings, e.Hash)
		for _, ref := range e.Refs {
			r.kept[ref] = true
		}
	}
	return r
}

// Changed returns the keys that r would have with some added and some removed.
func (r Roster) Changed(list, unlist []pubkey.Key) []pubkey.Key {
	keys := slices.DeleteFunc(slices.Concat(r.Keys, list), func(k pubkey.Key) bool { return slices.Contains(unlist, k) })
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Listed reports whether there are reviewers.
func (r Roster) Listed() bool { return len(r.Keys) > 0 }

// Has reports whether key is a reviewer's.
func (r Roster) Has(key pubkey.Key) bool { return slices.Contains(r.Keys, key) }

// Statement returns the bytes that a reviewer signs: the event without its signature,
// after the hash of the first listing, which keeps it from counting in another project.
func (r Roster) Statement(e Event) []byte {
	var first Hash
	if r.Listed() {
		first = r.Listings[0]
	}
	data := e.Data // which may have members that Event has not
	if data == nil {
		data = canonical(e)
	}
	var members map[string]jsontext.Value
	_ = json.Unmarshal(data, &members) // it was parsed or made as an object
	delete(members, "sig")
	return fmt.Appendf(nil, "baton review v1\n%s\n%s\n", first, canonical(members))
}

func (r Roster) signed(e Event) bool { return e.Signer.Verifies(r.Statement(e), e.Sig) }

// ByPerson reports whether e counts as a person's. A private event needs no
// signature, since none comes from another clone.
func (r Roster) ByPerson(e Event) bool {
	return e.Actor.Person && (!r.Listed() || e.Private || r.kept[e.Hash] || r.Has(e.Signer) && r.signed(e))
}

// Weighed returns a copy of events in which only those that count as a person's
// say that they are.
func (r Roster) Weighed(events []Event) []Event {
	events = slices.Clone(events)
	for i, e := range events {
		events[i].Actor.Person = r.ByPerson(e)
	}
	return events
}

// PlanReviewers plans a change of the roster by the holder of key. claimed are the
// shared events that say they are a person's.
func PlanReviewers(r Roster, key pubkey.Key, list, unlist []pubkey.Key, claimed []Event) ([]Event, error) {
	if !r.Listed() {
		list = append(slices.Clone(list), key) // whoever starts a list is on it
	}
	next := r.Changed(list, unlist)
	switch {
	case slices.Equal(next, r.Keys):
		return nil, nil
	case len(next) == 0:
		return nil, Refusedf("the last reviewer cannot be removed; add another first")
	}
	e := Event{Op: OpReviewers, List: slices.DeleteFunc(slices.Clone(next), r.Has), Unlist: unlist}
	for _, c := range claimed {
		if c.Op != OpReviewers && r.ByPerson(c) && !r.kept[c.Hash] && (!r.Listed() || !slices.Contains(next, c.Signer)) {
			e.Refs = append(e.Refs, c.Hash)
		}
	}
	return []Event{e}, nil
}

// Overturns reports whether incoming events would undo a listing that holds after
// had. Only a rival first listing, or a removed reviewer's backdated one, can.
func Overturns(had, incoming []Event) bool {
	after := RosterAfter(ordered(slices.Concat(had, incoming)))
	return slices.ContainsFunc(RosterAfter(ordered(had)).Listings, func(h Hash) bool { return !slices.Contains(after.Listings, h) })
}
