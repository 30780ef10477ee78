package ledger

import (
	"fmt"
	"slices"
	"strings"
)

// A View is the ledger as a writer finds it.
type View interface {
	// Record returns the entry with the given id, if there is one.
	Record(id Hash) (r Record, ok bool, err error)
	// Replacements returns the entries that directly supersede r.
	Replacements(r Record) ([]Record, error)
	// Reason returns the text of a reason, or "" if there is none.
	Reason(id Hash) (string, error)
}

// An Addition is a request to add an entry.
type Addition struct {
	Entry                         Entry // normalized
	Supersedes, Because, Evidence []Record
	Private                       bool
	Quoted                        bool // the text was found in a user's turn
	Person                        bool
	Origin                        *Origin // it is imported
	Source                        Source  // where its quote is, if it is distilled
	// Reopen lets the addition bring back a closed entry, and Restate lets it
	// make an earlier next step the latest again. A writer that may be
	// replaying an old request sets neither.
	Reopen, Restate bool
}

// PlanAdd returns the events that carry out a, which are none if the ledger
// already says all of it. The caller fills in who, when and where.
func PlanAdd(v View, a Addition) ([]Event, error) {
	id := a.Entry.ID()
	old, exists, err := v.Record(id)
	if err != nil {
		return nil, err
	}
	base := Event{Entry: id, Kind: a.Entry.Kind, Private: a.Private}
	if exists {
		// Saying private words again does not publish them, and words that are
		// already shared cannot be taken back by saying them in private.
		base.Private = old.Private
		if a.Private && !old.Private {
			return nil, nil
		}
	}
	if err := a.checkLinks(id, base.Private); err != nil {
		return nil, err
	}
	add := a.Entry.Add(base.Private)
	add.Quoted, add.Origin, add.Source = a.Quoted, a.Origin, a.Source

	events := []Event{add}
	var undo map[Hash][]Hash
	if exists {
		if undo, err = a.linksToUndo(v, old); err != nil {
			return nil, err
		}
		if events, err = a.again(v, old, add, len(undo) > 0); err != nil {
			return nil, err
		}
	}
	return slices.Concat(events, a.cited(base.Private), a.links(base, old.State, undo)), nil
}

// cited returns the events that publish the receipts which a shared entry cites.
func (a Addition) cited(private bool) []Event {
	var events []Event
	for _, r := range slices.Concat(a.Because, a.Evidence) {
		if r.Private && !private && !slices.ContainsFunc(events, func(e Event) bool { return e.Entry == r.ID }) {
			events = append(events, Event{Op: OpAdd, Entry: r.ID, Kind: r.Kind, Scope: r.Scope})
		}
	}
	return events
}

func (a Addition) checkLinks(id Hash, private bool) error {
	for _, r := range slices.Concat(a.Supersedes, a.Because, a.Evidence) {
		switch {
		case r.ID == id:
			return Invalidf("%s is this very entry, and an entry cannot link to itself; change the text or drop the link", r.Ref)
		case r.Kind == Value:
			return Invalidf("%s is a value, which no entry can link to; record what it shows as a finding", r.Ref)
		case r.Private && !private && r.Kind != Receipt:
			return Refusedf("%s is private, and a shared entry cannot link to it; make this entry private too, or drop the link", r.Ref)
		}
	}
	for _, r := range a.Supersedes {
		if !r.Kind.IsAuthored() {
			return Invalidf("%s is a %s, which nothing can supersede", r.Ref, r.Kind)
		}
	}
	return nil
}

// again plans the addition of an entry that the ledger already holds.
func (a Addition) again(v View, old Record, add Event, reinstates bool) ([]Event, error) {
	displaced := old.Status == Superseded && len(old.ReplacedBy) == 0
	newPremise := slices.ContainsFunc(a.Because, func(r Record) bool { return !slices.Contains(old.Because, r.ID) })
	switch {
	case newPremise && !a.Person && old.Authority != ByAgent:
		return nil, Refusedf("a person stands behind %s, so only a person can give it a premise; record a finding instead", old.Ref)
	case old.Status == Redacted:
		return nil, Refusedf("this text was redacted (%s) and cannot be added again", old.Ref)
	case old.Status == Rejected && (!reinstates || !a.Person), old.Status == Superseded && !displaced && !reinstates:
		return nil, refuseWithdrawn(v, old)
	case old.Status == Closed && len(old.ReplacedBy) > 0 && a.Reopen && !reinstates:
		return nil, refuseWithdrawn(v, old)
	case old.Status == Closed:
		if !a.Reopen || !a.Person && old.challenged(OpReopen, "") {
			return nil, nil
		}
		return PlanReopen(old), nil
	case displaced && a.Restate, reinstates && (a.Person || old.Kind == Next), a.Quoted && old.Status == Proposed && old.Authority == ByAgent:
		return []Event{add}, nil
	}
	return nil, nil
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

// PlanEvidence plans the citing of evidence by an entry of any status.
func PlanEvidence(r Record, evidence ...Record) []Event {
	a := Addition{Evidence: slices.DeleteFunc(slices.Clone(evidence), func(e Record) bool { return e.Private && !r.Private && e.Kind != Receipt })}
	return append(a.cited(r.Private), a.links(Event{Entry: r.ID, Kind: r.Kind, Private: r.Private}, r.State, nil)...)
}

// PlanPublish plans the sharing of a distilled entry that a person stands behind,
// given the entries that it supersedes. Its links to private ones stay local.
func PlanPublish(r Record, replaced []Record) []Event {
	if !r.Distilled || !r.Private || r.Authority == ByAgent || !r.Status.Live() {
		return nil
	}
	a := Addition{Person: true, Supersedes: slices.DeleteFunc(slices.Clone(replaced), func(old Record) bool { return old.Private })}
	return append([]Event{r.Entry.Add(false)}, a.links(Event{Entry: r.ID, Kind: r.Kind}, State{}, nil)...)
}

// links returns the link events that old does not have yet.
func (a Addition) links(base Event, old State, undo map[Hash][]Hash) []Event {
	var events []Event
	link := func(rel Rel, target Hash, held bool) {
		planned := slices.ContainsFunc(events, func(e Event) bool { return e.Rel == rel && e.Target == target })
		if held || planned || target == base.Entry {
			return
		}
		e := base
		e.Op, e.Rel, e.Target = OpLink, rel, target
		if rel == Supersedes {
			e.Refs = undo[target]
		}
		events = append(events, e)
	}
	supersede := func(id Hash) {
		link(Supersedes, id, slices.Contains(old.Replaces, id) && undo[id] == nil || !a.Person && old.challenged(OpLink, id))
	}
	for _, r := range a.Supersedes {
		supersede(r.ID)
		// A proposal that replaces a proposal takes over what that one asked for.
		for _, c := range r.Challenges {
			if c.Op == OpLink && r.Status == Proposed {
				supersede(c.Target)
			}
		}
	}
	for _, r := range a.Because {
		link(Because, r.ID, slices.Contains(old.Because, r.ID))
	}
	for _, r := range a.Evidence {
		link(Evidence, r.ID, slices.Contains(old.Evidence, r.ID))
	}
	return events
}

func (s State) challenged(op Op, target Hash) bool {
	return slices.ContainsFunc(s.Challenges, func(c Challenge) bool { return c.Op == op && c.Target == target })
}

// refuseWithdrawn says what became of r and why, and how to bring it back.
func refuseWithdrawn(v View, r Record) error {
	if r.Status == Rejected {
		why, err := v.Reason(r.Reason)
		if err != nil {
			return err
		}
		return Refusedf("a person rejected this %s (%s)%s; only a person can bring it back, with: baton approve %[2]s", r.Kind, r.Ref, because(why))
	}
	by, err := v.Replacements(r)
	if err != nil {
		return err
	}
	var said, flags []string
	for _, n := range by {
		said = append(said, fmt.Sprintf("%s %q%s", n.Ref, n.Text(), because(n.Entry.Why)))
		// Superseding any but the end of the chain would make a conflict.
		for hops := 0; n.Status == Superseded && len(n.ReplacedBy) == 1 && hops < 1000 && err == nil; hops++ {
			n, _, err = v.Record(n.ReplacedBy[0].Entry)
		}
		if err != nil {
			return err
		}
		flags = append(flags, "--supersedes "+n.Ref)
	}
	return Refusedf("this %s (%s) was superseded by %s; to reinstate it, add it with %s",
		r.Kind, r.Ref, strings.Join(said, " and "), strings.Join(flags, " "))
}

func because(why string) string {
	if why == "" {
		return ""
	}
	return fmt.Sprintf(" because %q", why)
}
