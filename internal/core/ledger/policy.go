package ledger

// A Policy says which of an agent's entries wait for a person's approval.
type Policy string

// The policies. Rulings holds until a person sets another.
const (
	Rulings Policy = "rulings" // constraints, decisions and profiles
	All     Policy = "all"
	None    Policy = "none"
)

// ParsePolicy returns the policy called name.
func ParsePolicy(name string) (Policy, error) {
	if p := Policy(name); p == Rulings || p == All || p == None {
		return p, nil
	}
	return "", Invalidf("unknown policy %q; use rulings, all or none", name)
}

// reviews reports whether an agent's entry of kind k waits for approval under p.
func (p Policy) reviews(k Kind) bool {
	if p == All {
		return k.IsAuthored()
	}
	return p == Rulings && k.IsRuling()
}

// PolicyAfter returns the policy that holds after events, which are in order.
func PolicyAfter(events []Event) Policy {
	policy := Rulings
	roster := RosterAfter(events)
	for _, e := range events {
		policy = policy.after(e, roster)
	}
	return policy
}

// after returns the policy that holds after e, if p held before it.
func (p Policy) after(e Event, r Roster) Policy {
	if e.Op == OpPolicy && r.ByPerson(e) {
		return e.Policy
	}
	return p
}
