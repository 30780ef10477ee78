package ledger

import (
	"cmp"
	"slices"
)

// Fold returns the state of every entry that events add. It is a function of
// the set: order and repeats in the slice make no difference, and no valid
// event is refused.
//
// The store keeps its indexes up to date by folding subsets. A subset gives an
// entry its true state if it holds:
//
//   - every policy and reviewers event;
//   - all events of the entry, of the entries tied to it by supersession, and of
//     its premises, and the same again for each of those;
//   - for a next step, all events of the latest ones in its scope;
//   - for a value, all events of its key's latest version.
func Fold(events []Event) map[Hash]State {
	g := gather(events)
	for _, h := range g {
		h.foldOwn()
	}
	g.supersede()
	g.displaceNext()
	g.displaceVersions()
	g.findDisputes()
	g.flag()

	states := make(map[Hash]State, len(g))
	for id, h := range g {
		states[id] = h.State
	}
	return states
}

// A graph is the entries of a fold in progress.
type graph map[Hash]*history

// gather groups events by entry, in order. Events of an entry whose add has
// not arrived have no effect yet.
func gather(events []Event) graph {
	events = ordered(events)
	roster := RosterAfter(events)

	g := graph{}
	policy := Rulings
	for i, e := range events {
		policy = policy.after(e, roster)
		events[i].trust = roster.trustOf(e)
		if e.Op == OpAdd && g[e.Entry] == nil {
			g[e.Entry] = newHistory(e, policy)
		}
	}
	for i := range events {
		if h := g[events[i].Entry]; h != nil {
			h.events = append(h.events, &events[i])
		}
	}
	return g
}

// ordered returns a copy of events in the order of the fold, without repeats.
func ordered(events []Event) []Event {
	events = slices.Clone(events)
	slices.SortFunc(events, Compare)
	return slices.CompactFunc(events, func(a, b Event) bool { return a.Hash == b.Hash })
}

// sorted returns the entries by id, so that the lists built from them do not
// depend on the order of a map.
func (g graph) sorted() []*history {
	list := make([]*history, 0, len(g))
	for _, h := range g {
		list = append(list, h)
	}
	slices.SortFunc(list, func(a, b *history) int { return cmp.Compare(a.ID, b.ID) })
	return list
}

// compareAge orders entries from the oldest to the newest.
func compareAge(a, b *history) int {
	return cmp.Or(cmp.Compare(a.Clock, b.Clock), cmp.Compare(a.ID, b.ID))
}

// displaceNext lets the latest next step of each scope supersede the others,
// except that an unreviewed one supersedes only unreviewed ones. A closed one
// still wins: finishing a step does not bring back the one before.
func (g graph) displaceNext() {
	var steps []*history
	for _, h := range g {
		if h.Kind == Next && !h.TurnedDown {
			steps = append(steps, h)
		}
	}
	slices.SortFunc(steps, compareAge)
	// Going from the newest back, these hold the scopes that have a later step, and a later reviewed one.
	later := map[Scope]bool{}
	laterReviewed := map[Scope]bool{}
	for _, h := range slices.Backward(steps) {
		if h.Status.Live() && (laterReviewed[h.Scope] || later[h.Scope] && h.Unreviewed) {
			h.Status = Superseded
		}
		later[h.Scope] = true
		if !h.Unreviewed {
			laterReviewed[h.Scope] = true
		}
	}
}

// flag marks the entries that rest, directly or through others, on a withdrawn one.
func (g graph) flag() {
	dependents := map[Hash][]*history{}
	var queue []Hash
	for id, h := range g {
		for _, premise := range h.Because {
			dependents[premise] = append(dependents[premise], h)
		}
		if !h.Status.Live() {
			queue = append(queue, id)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, h := range dependents[queue[0]] {
			if !h.Status.Live() {
				continue
			}
			if len(h.Flagged) == 0 {
				queue = append(queue, h.ID)
			}
			h.Flagged = insert(h.Flagged, queue[0])
		}
	}
}
