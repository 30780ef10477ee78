package ledger

import "slices"

// PlanEvidence plans the citing of evidence by an entry of any status.
func PlanEvidence(r Record, evidence ...Record) []Event {
	a := Addition{Evidence: filter(evidence, func(e Record) bool { return mayLink(r.Private, e) })}
	return a.planLinks(r.baseEvent(), r.State, nil)
}

// PlanMove plans a person's moving of one of r's premises to the entry that rewords it, given r's history.
func PlanMove(r Record, history []Event, from Hash, to Record) []Event {
	if !r.Status.Live() || r.ID == to.ID || !mayLink(r.Private, to) {
		return nil
	}
	e := r.event(OpLink)
	e.Rel = Because
	e.Target = to.ID
	for _, old := range history {
		if old.Rel == Because && old.Target == from {
			e.Refs = append(e.Refs, old.Hash)
		}
	}
	return []Event{e}
}

// mayLink reports whether an entry, private or shared, may link to target. A shared entry
// must not give a private one away. A private receipt is the exception: citing it shares it.
func mayLink(private bool, target Record) bool {
	return private || !target.Private || target.Kind == Receipt
}

// checkLinks returns why the entry with the given id cannot have the links of a.
func (a Addition) checkLinks(id Hash, private bool) error {
	for _, r := range slices.Concat(a.Supersedes, a.Because, a.Evidence) {
		switch {
		case r.ID == id:
			return Invalidf("%s is this very entry, and an entry cannot link to itself; "+
				"change the text or drop the link", r.Ref)
		case r.Kind == Value:
			return Invalidf("%s is a value, which no entry can link to; record what it shows as a finding", r.Ref)
		case !mayLink(private, r):
			return Refusedf("%s is private, and a shared entry cannot link to it; "+
				"make this entry private too, or drop the link", r.Ref)
		}
	}
	for _, r := range a.Supersedes {
		if !r.Kind.IsAuthored() {
			return Invalidf("%s is a %s, which nothing can supersede", r.Ref, r.Kind)
		}
	}
	return nil
}

// planLinks returns the events for the links of a that old does not have yet. Each is a copy
// of base, which names the entry. undo is the result of [Addition.linksToUndo]. For a shared
// entry, the events that share the receipts which it cites come first.
func (a Addition) planLinks(base Event, old State, undo map[Hash][]Hash) []Event {
	var events []Event
	if !base.Private {
		events = a.shareReceipts()
	}
	link := func(rel Rel, target Hash) {
		planned := slices.ContainsFunc(events, func(e Event) bool { return e.Rel == rel && e.Target == target })
		if planned || target == base.Entry {
			return
		}
		e := base
		e.Op = OpLink
		e.Rel = rel
		e.Target = target
		if rel == Supersedes {
			e.Refs = undo[target]
		}
		events = append(events, e)
	}
	for _, id := range a.toSupersede() {
		inForce := slices.Contains(old.Replaces, id) && undo[id] == nil
		alreadyAsked := !a.Person && old.challenged(OpLink, id)
		if !inForce && !alreadyAsked {
			link(Supersedes, id)
		}
	}
	for _, r := range a.Because {
		if !slices.Contains(old.Because, r.ID) {
			link(Because, r.ID)
		}
	}
	for _, r := range a.Evidence {
		if !slices.Contains(old.Evidence, r.ID) {
			link(Evidence, r.ID)
		}
	}
	return events
}

// shareReceipts returns the events that add to the shared log the private receipts which a cites.
func (a Addition) shareReceipts() []Event {
	var events []Event
	for _, r := range slices.Concat(a.Because, a.Evidence) {
		planned := slices.ContainsFunc(events, func(e Event) bool { return e.Entry == r.ID })
		if r.Private && !planned {
			events = append(events, Event{Op: OpAdd, Entry: r.ID, Kind: r.Kind, Scope: r.Scope})
		}
	}
	return events
}

// toSupersede returns the ids of the entries that a supersedes. Replacing a proposal
// also takes over its requests to supersede others.
func (a Addition) toSupersede() []Hash {
	var ids []Hash
	for _, r := range a.Supersedes {
		ids = append(ids, r.ID)
		for _, c := range r.Challenges {
			if c.Op == OpLink && r.Status == Proposed {
				ids = append(ids, c.Target)
			}
		}
	}
	return ids
}

// linksToUndo returns, for each entry that a supersedes, the links by which
// that entry has come to replace old. Undoing them reinstates old.
func (a Addition) linksToUndo(v View, old Record) (map[Hash][]Hash, error) {
	undo := map[Hash][]Hash{}
	for _, link := range old.ReplacedBy {
		seen := map[Hash]bool{old.ID: true}
		for queue := []Hash{link.Entry}; len(queue) > 0; queue = queue[1:] {
			id := queue[0]
			if seen[id] {
				continue
			}
			seen[id] = true
			if slices.ContainsFunc(a.Supersedes, func(r Record) bool { return r.ID == id }) {
				undo[id] = append(undo[id], link.Event)
			}
			r, _, err := v.Record(id)
			if err != nil {
				return nil, err
			}
			for _, next := range r.ReplacedBy {
				queue = append(queue, next.Entry)
			}
		}
	}
	return undo, nil
}
