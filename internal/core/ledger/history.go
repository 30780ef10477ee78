package ledger

import "slices"

// A history is one entry during a fold: its events in order, and its state so far.
type history struct {
	State
	events      []*Event
	needsReview bool          // by its first add, and the policy then in force
	verdicts    map[Hash]bool // for each challenge that a person judged, whether it was accepted
	heads       []Hash        // the entries at the end of its chains of replacement
}

func newHistory(add Event, policy Policy) *history {
	return &history{
		State: State{
			ID: add.Entry, Kind: add.Kind, Scope: add.Scope, Authority: ByAgent, Private: true,
			Actor: add.Actor, Task: add.Task, Commit: add.Commit, Added: add.Time, Origin: add.Origin, Key: add.Key,
			Distilled: add.Distilled, Source: add.Source,
		},
		needsReview: add.Distilled || policy.reviews(add.Kind),
	}
}

// byPerson reports whether a person wrote e, or accepted it in review.
func (h *history) byPerson(e *Event) bool { return e.Actor.Person || h.verdicts[e.Hash] }

// dismissed reports whether a person turned the challenge e down.
func (h *history) dismissed(e *Event) bool {
	accepted, judged := h.verdicts[e.Hash]
	return judged && !accepted && !e.Actor.Person
}

// protected reports whether only a person may retire the entry.
func (h *history) protected() bool { return h.Authority != ByAgent || h.Kind == Check }

// anyoneCloses reports whether an agent may close the entry whoever wrote it.
func (h *history) anyoneCloses() bool { return h.Kind == Todo || h.Kind == Task }

// foldOwn settles all that follows from the entry's own events.
func (h *history) foldOwn() {
	h.collectVerdicts()
	var (
		rejection *Event
		closes    []*Event
		redacted  bool
	)
	for _, e := range h.events {
		h.Changed = e.Time
		switch {
		case h.dismissed(e):
		case e.Op == OpAdd:
			h.foldAdd(e)
		case e.Op == OpLink:
			h.foldLink(e)
		case e.Op == OpClose:
			closes = append(closes, e)
		case e.Op == OpReopen:
			closes = h.foldReopen(e, closes)
		case e.Op == OpSettle:
			h.foldSettle(e)
		case e.Op == OpRedact && h.byPerson(e):
			h.OnlyHere, redacted = e.Private && (h.OnlyHere || !redacted), true
		case e.Op == OpRedact:
			h.challenge(e)
		case e.Op == OpReject && e.Actor.Person && len(e.Refs) == 0:
			rejection = e
		}
		if vouches(e) {
			rejection = nil
			if h.Authority == ByAgent {
				h.Authority = ByApproval
			}
		}
	}
	h.foldCloses(closes)
	if h.Kind == Value { // anybody may write the next version, so nobody stands behind one
		h.Authority = ByAgent
	}
	h.Unreviewed = h.needsReview && h.Authority == ByAgent

	switch {
	case redacted:
		h.Status, h.Reason, h.Challenges = Redacted, "", nil
	case h.Kind.IsHistory():
		h.Status, h.Closes = Current, nil
	case rejection != nil:
		h.Status, h.Reason = Rejected, rejection.Reason
		h.Challenges = slices.DeleteFunc(h.Challenges, func(c Challenge) bool { return c.Op != OpRedact })
	case len(h.Closes) > 0:
		h.Status = Closed
	case h.Unreviewed:
		h.Status = Proposed
	default:
		h.Status = Current
	}
}

// vouches reports whether e puts a person's word behind its entry.
func vouches(e *Event) bool {
	return e.Actor.Person && (e.Op == OpAdd || e.Op == OpApprove || e.Op == OpReopen)
}

func (h *history) collectVerdicts() {
	for _, e := range h.events {
		if !e.Actor.Person || e.Op != OpApprove && e.Op != OpReject {
			continue
		}
		if h.verdicts == nil {
			h.verdicts = map[Hash]bool{}
		}
		for _, ref := range e.Refs {
			h.verdicts[ref] = h.verdicts[ref] || e.Op == OpApprove // an erasure cannot be taken back
		}
	}
}

func (h *history) foldAdd(e *Event) {
	h.Clock = e.Clock
	h.Private = h.Private && e.Private
	if !e.Distilled && (e.Actor.Person || e.Quoted && h.Kind == Constraint && h.Scope != Project) {
		h.Authority = ByUser
	}
}

// foldLink takes the links that need nobody's leave; see [graph.supersede].
func (h *history) foldLink(e *Event) {
	switch e.Rel {
	case Because:
		h.Because = insert(h.Because, e.Target)
	case Evidence:
		h.Evidence = insert(h.Evidence, e.Target)
	}
}

// foldReopen returns the closes that remain after the reopen e.
func (h *history) foldReopen(e *Event, closes []*Event) []*Event {
	undone := func(c *Event) bool { return slices.Contains(e.Refs, c.Hash) }
	if !slices.ContainsFunc(closes, undone) {
		return closes
	}
	closedByPerson := slices.ContainsFunc(closes, func(c *Event) bool { return undone(c) && h.byPerson(c) })
	if !h.byPerson(e) && h.Kind != Task && (closedByPerson || h.Authority != ByAgent) {
		h.challenge(e)
		return closes
	}
	h.Clock = e.Clock
	h.Challenges = slices.DeleteFunc(h.Challenges, func(c Challenge) bool { return c.Op == OpReopen })
	return slices.DeleteFunc(closes, undone)
}

// foldCloses decides which closes hold. It runs last, so that a person's word
// protects an entry even from an agent on another clone that had not heard it.
func (h *history) foldCloses(closes []*Event) {
	var waiting []*Event
	for _, e := range closes {
		if h.byPerson(e) || !h.protected() || h.anyoneCloses() {
			h.Closes, h.Reason = append(h.Closes, e.Hash), e.Reason
		} else {
			waiting = append(waiting, e)
		}
	}
	if len(h.Closes) == 0 {
		for _, e := range waiting {
			h.challenge(e)
		}
	}
}

func (h *history) challenge(e *Event) {
	h.Challenges = append(h.Challenges, Challenge{Event: e.Hash, Op: e.Op, Target: e.Target, Reason: e.Reason})
}
