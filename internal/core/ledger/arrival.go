package ledger

import "slices"

// PlanArrival plans the links of a, and the outcome, that an imported file gives
// to r, whose events so far are history. It leaves out, and does not refuse,
// whatever an agent could not have written here or somebody has undone since.
func PlanArrival(r Record, history []Event, a Addition, outcome Outcome) []Event {
	linkable := func(rel Rel, targets []Record) []Record {
		return filter(targets, func(t Record) bool {
			linkedBefore := slices.ContainsFunc(history, func(e Event) bool { return e.Rel == rel && e.Target == t.ID })
			return !linkedBefore && t.ID != r.ID && mayLink(r.Private, t)
		})
	}
	authored := r.Kind.IsAuthored()
	imported := r.Origin != nil

	var allowed Addition
	if authored {
		targets := filter(a.Supersedes, func(t Record) bool { return t.Kind.IsAuthored() })
		allowed.Supersedes = linkable(Supersedes, targets)
	}
	if authored && r.Authority == ByAgent {
		allowed.Because = linkable(Because, a.Because)
	}
	if authored || r.Kind == Effect && imported {
		allowed.Evidence = linkable(Evidence, a.Evidence)
	}
	events := allowed.planLinks(r.baseEvent(), r.State, nil)

	// A failure allows another attempt, so a file cannot report one for an attempt of this clone.
	mayFail := imported && r.Outcome == ""
	if r.Kind == Effect && (outcome == Done || outcome == Failed && mayFail) {
		events = append(events, PlanSettle(r, outcome, false)...)
	}
	return events
}
