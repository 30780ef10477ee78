package ledger

import "slices"

// PlanArrival plans the links of a, and the outcome, that an imported file gives
// to r, whose events so far are history. It leaves out, and does not refuse,
// whatever an agent could not have written here or somebody has undone since.
func PlanArrival(r Record, history []Event, a Addition, outcome Outcome) []Event {
	keep := func(rel Rel, targets []Record, allowed bool) []Record {
		return slices.DeleteFunc(slices.Clone(targets), func(t Record) bool {
			return !allowed || t.ID == r.ID || t.Private && !r.Private && t.Kind != Receipt || rel == Supersedes && !t.Kind.IsAuthored() ||
				slices.ContainsFunc(history, func(e Event) bool { return e.Rel == rel && e.Target == t.ID })
		})
	}
	a = Addition{
		Supersedes: keep(Supersedes, a.Supersedes, r.Kind.IsAuthored()),
		Because:    keep(Because, a.Because, r.Kind.IsAuthored() && r.Authority == ByAgent),
		Evidence:   keep(Evidence, a.Evidence, r.Kind.IsAuthored() || r.Kind == Effect && r.Origin != nil),
	}
	events := append(a.cited(r.Private), a.links(Event{Entry: r.ID, Kind: r.Kind, Private: r.Private}, r.State, nil)...)
	// That an attempt failed allows another, so only its own clone can say so.
	if r.Kind == Effect && (outcome == Done || outcome == Failed && r.Origin != nil && r.Outcome == "") {
		events = append(events, PlanSettle(r, outcome, false)...)
	}
	return events
}
