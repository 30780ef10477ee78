package ledger

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/pubkey"
)

// A Roster is the list of reviewers: the keys whose signatures make an event count
// as a person's. Its zero value lists nobody, and believes every event that says
// it is a person's.
//
// It judges all events alike, whatever their clocks, because a writer picks its own
// clock and could date a forgery to before a listing. What people did before a listing
// stays valid because the listing names those events.
type Roster struct {
	Keys []pubkey.Key // sorted
	// Listings are the reviewers events that took effect, in order.
	Listings []Hash
	// Rivals counts the other lists that somebody started, and that have no effect.
	Rivals int

	kept map[Hash]bool // events that stay valid, whoever signed them
	void map[Hash]bool // listings that were unknown to whoever removed their signer
}

// RosterAfter returns the roster that holds after events, which are in order.
func RosterAfter(events []Event) Roster {
	listings := filter(events, func(e Event) bool { return e.Op == OpReviewers && e.Actor.Person })
	void := map[Hash]bool{}
	for {
		r, effective := replay(listings, void)
		unseen := unseenByRemoval(effective)
		if unseen == "" {
			return r
		}
		void[unseen] = true
	}
}

// replay applies the listings that are not void, in order. It also returns those that took effect.
func replay(listings []Event, void map[Hash]bool) (r Roster, effective []Event) {
	r = Roster{kept: map[Hash]bool{}, void: void}
	for _, e := range listings {
		next := r.Changed(e.List, e.Unlist)
		mayList := r.Has(e.Signer) || !r.Listed() && slices.Contains(next, e.Signer)
		if void[e.Hash] || len(next) == 0 || !mayList || !r.signed(e) {
			if r.Listed() && (Roster{}).signed(e) {
				r.Rivals++
			}
			continue
		}
		r.Keys = next
		r.Listings = append(r.Listings, e.Hash)
		effective = append(effective, e)
		for _, ref := range e.Refs {
			r.kept[ref] = true
		}
	}
	return r, effective
}

// unseenByRemoval returns a listing whose signer was removed by somebody who had not seen it.
// Otherwise a removed reviewer could list a new key of theirs, with an early clock.
func unseenByRemoval(effective []Event) Hash {
	for i, removal := range slices.Backward(effective) {
		for j := i - 1; j > 0; j-- { // the first listing is exempt, since every signature is bound to it
			e := effective[j]
			if slices.Contains(removal.Unlist, e.Signer) && !slices.Contains(removal.Refs, e.Hash) {
				return e.Hash
			}
		}
	}
	return ""
}

// Changed returns the keys that r would have with some added and some removed.
func (r Roster) Changed(list, unlist []pubkey.Key) []pubkey.Key {
	keys := slices.Concat(r.Keys, list)
	keys = slices.DeleteFunc(keys, func(k pubkey.Key) bool { return slices.Contains(unlist, k) })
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
	return fmt.Appendf(nil, "baton review v1\n%s\n%s\n", first, unsigned(e))
}

// unsigned returns the canonical form of e without its signature.
func unsigned(e Event) []byte {
	data := e.Data // the stored form, since it may have members that Event lacks
	if data == nil {
		data = canonical(e)
	}
	var members map[string]jsontext.Value
	_ = json.Unmarshal(data, &members) // it was parsed or made as an object
	delete(members, "sig")
	return canonical(members)
}

func (r Roster) signed(e Event) bool { return e.Signer.Verifies(r.Statement(e), e.Sig) }

// ByPerson reports whether e counts as a person's. A private event needs no
// signature, since none comes from another clone.
func (r Roster) ByPerson(e Event) bool {
	if !e.Actor.Person {
		return false
	}
	if !r.Listed() || e.Private || r.kept[e.Hash] {
		return true
	}
	return r.Has(e.Signer) && r.signed(e)
}

// FirstListings returns those of events that start a list of reviewers. Only one of them can take effect.
func FirstListings(events []Event) []Event {
	starts := func(e Event) bool { return e.Op == OpReviewers && RosterAfter([]Event{e}).Listed() }
	return ordered(filter(events, starts))
}

// PlanReviewers plans a change of the roster by the holder of key. personal are the
// shared events that say they are a person's.
func PlanReviewers(r Roster, key pubkey.Key, list, unlist []pubkey.Key, personal []Event) ([]Event, error) {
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
	if len(unlist) > 0 {
		e.Refs = slices.Clone(r.Listings)
	}
	for _, c := range personal {
		// Name each event that counts as a person's now, and would stop counting after the change.
		stillCounts := r.kept[c.Hash] || r.Listed() && slices.Contains(next, c.Signer)
		if c.Op != OpReviewers && r.ByPerson(c) && !stillCounts {
			e.Refs = append(e.Refs, c.Hash)
		}
	}
	return []Event{e}, nil
}

// RosterOf returns the roster that holds after some sets of events, in any order.
func RosterOf(sets ...[]Event) Roster {
	var listings []Event
	for _, events := range sets {
		listings = append(listings, filter(events, func(e Event) bool { return e.Op == OpReviewers })...)
	}
	return RosterAfter(ordered(listings))
}

// Overturns reports whether incoming events would undo a listing that holds after
// had, other than by removing its signer. Only a rival first listing, or a removed
// reviewer's backdated one, can.
func Overturns(had, incoming []Event) bool {
	after := RosterOf(had, incoming)
	for _, listing := range RosterOf(had).Listings {
		if !slices.Contains(after.Listings, listing) && !after.void[listing] {
			return true
		}
	}
	return false
}
