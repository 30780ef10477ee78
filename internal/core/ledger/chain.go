package ledger

import (
	"cmp"
	"fmt"
	"slices"
)

// CheckChains returns what is wrong with the logs that events belong to, given
// heads that they are known to have reached. damaged holds the hashes of events
// that are present but unreadable, so that their absence is not reported twice.
// A fork is no fault: a copied clone makes one.
func CheckChains(events []Event, heads []Head, damaged map[Hash]bool) []string {
	return checkChains(nil, events, heads, damaged)
}

// CheckChainsAfter is [CheckChains] for events that continue others, which are known to be sound.
func CheckChainsAfter(sound, events []Event, heads []Head) []string {
	return checkChains(sound, events, heads, nil)
}

func checkChains(sound, events []Event, heads []Head, damaged map[Hash]bool) []string {
	byHash := make(map[Hash]*Event, len(events))
	for i := range sound {
		byHash[sound[i].Hash] = &sound[i]
	}
	for i := range events {
		byHash[events[i].Hash] = &events[i]
	}
	var faults []string
	report := func(log, format string, args ...any) {
		faults = append(faults, fmt.Sprintf("log %.8s: ", log)+fmt.Sprintf(format, args...))
	}
	for _, e := range events {
		if e.Seq == 1 || damaged[e.Prev] {
			continue
		}
		switch prev := byHash[e.Prev]; {
		case prev == nil:
			report(e.Log, "event %d was removed or replaced: event %d follows %s, which is missing",
				e.Seq-1, e.Seq, e.Prev.Short())
		case prev.Log != e.Log || prev.Seq != e.Seq-1 || prev.Clock >= e.Clock:
			report(e.Log, "event %d is out of order: it follows event %d of log %.8s", e.Seq, prev.Seq, prev.Log)
		}
	}
	slices.SortFunc(heads, func(a, b Head) int {
		return cmp.Or(cmp.Compare(a.Log, b.Log), cmp.Compare(a.Hash, b.Hash))
	})
	for _, h := range slices.Compact(heads) {
		if h.Seq > 0 && byHash[h.Hash] == nil && !damaged[h.Hash] {
			report(h.Log, "its tail was cut off: it had reached event %d (%s), which is missing", h.Seq, h.Hash.Short())
		}
	}
	return faults
}
