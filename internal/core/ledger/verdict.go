package ledger

// The plans below return the one event that a command adds, or none if the
// ledger already says as much. The caller fills in who, when and why.

// PlanVerdict plans a close, an approval, a rejection or a redaction of r.
func PlanVerdict(r Record, verdict Op, person bool) ([]Event, error) {
	switch verdict {
	case OpClose:
		return planClose(r, person)
	case OpApprove:
		return planApprove(r, person)
	case OpReject:
		return planReject(r, person)
	case OpRedact:
		return planRedact(r, person)
	}
	return nil, Invalidf("%q is no verdict", verdict)
}

// planClose plans the closing of r. From an agent it may be only a challenge.
func planClose(r Record, person bool) ([]Event, error) {
	switch {
	case r.Status == Closed && person && r.Unconfirmed != nil: // a reviewer confirms it by doing it again
	case r.Status == Closed, !person && r.challenged(OpClose, ""):
		return nil, nil
	case r.Kind == Effect:
		return nil, Refusedf("%s is an effect, which cannot be closed; baton effect resolve settles one", r.Ref)
	case r.Kind.IsHistory():
		return nil, Refusedf("%s is a %s, a record of what happened, and cannot be closed", r.Ref, r.Kind)
	case !r.Status.Live():
		return nil, Refusedf("%s is already %s, so there is nothing to close; see: baton show %[1]s", r.Ref, r.Status)
	}
	return []Event{r.event(OpClose)}, nil
}

// PlanReopen plans the undoing of the closes of r.
func PlanReopen(r Record) []Event {
	e := r.event(OpReopen)
	e.Refs = r.Closes
	return []Event{e}
}

// planApprove plans a person's yes to r and to all that agents asked about it.
func planApprove(r Record, person bool) ([]Event, error) {
	switch {
	case !person:
		return nil, NeedsPerson("approve")
	case r.Status == Current && r.Authority != ByAgent && !r.Pending() && r.Unconfirmed == nil:
		return nil, nil
	case !r.Status.Live() && r.Status != Rejected && !r.Pending():
		return nil, Refusedf("%s is %s, so there is nothing to approve; see: baton show %[1]s", r.Ref, r.Status)
	}
	accepted := r.Challenges
	if r.Status == Proposed { // approving a proposal must not erase it; that takes a second approval
		accepted = filter(accepted, func(c Challenge) bool { return c.Op != OpRedact })
	}
	return []Event{r.event(OpApprove, accepted...)}, nil
}

// planReject plans a person's no. Where an agent has challenged an entry that
// is no proposal, the no is to the challenge and the entry stays as it is.
func planReject(r Record, person bool) ([]Event, error) {
	switch {
	case !person:
		return nil, NeedsPerson("reject")
	case r.Status != Proposed && r.Pending():
		return []Event{r.event(OpReject, r.Challenges...)}, nil
	case r.Status == Rejected && r.Unconfirmed == nil:
		return nil, nil
	case r.Status == Redacted || r.Status == Superseded || !r.Kind.IsAuthored():
		return nil, Refusedf("%s is a %s %s, and cannot be rejected", r.Ref, r.Status, r.Kind)
	}
	return []Event{r.event(OpReject)}, nil
}

// planRedact plans the erasure of r. From an agent it is only a challenge.
func planRedact(r Record, person bool) ([]Event, error) {
	erasedEverywhere := r.Status == Redacted && (r.Private || !r.OnlyHere && r.Unconfirmed == nil)
	alreadyAsked := !person && r.challenged(OpRedact, "")
	if erasedEverywhere || alreadyAsked {
		return nil, nil
	}
	return []Event{r.event(OpRedact)}, nil
}

// NeedsPerson reports whether e has no effect, not even as a challenge, unless it is a person's.
func (e Event) NeedsPerson() bool {
	switch e.Op {
	case OpApprove, OpReject, OpPolicy, OpReviewers:
		return true
	}
	return e.Outcome == NotDone && !e.Probed
}

// NeedsPerson returns the refusal of something that only a person may do.
func NeedsPerson(verb string) error {
	return Refusedf("only a person can %s; ask the user to run this in a terminal of their own", verb)
}

// baseEvent returns an event about s that has no operation yet.
func (s State) baseEvent() Event { return Event{Entry: s.ID, Kind: s.Kind, Private: s.Private} }

// event returns an event about s that answers the given challenges.
func (s State) event(op Op, answers ...Challenge) Event {
	e := s.baseEvent()
	e.Op = op
	for _, c := range answers {
		e.Refs = append(e.Refs, c.Event)
	}
	return e
}
