package ledger

import "slices"

// A history is one entry during a fold: its events in order, and its state so far.
type history struct {
	State
	events      []*Event
	needsReview bool   // by its first add, and the policy then in force
	heads       []Hash // the entries at the end of its chains of replacement

	accepted, refused map[Hash]trust // for each event, the best verdict that names it
	dismissed         map[Hash]bool  // the events that a refusal has left with no effect

	endorsement *Event   // the one by which a person best stands behind the entry
	quoted      bool     // it is a rule in the user's own words
	rejection   *Event   // the one that stands
	closes      []*Event // those that no reopen has undone
	redactions  []*Event
	settlement  *Event
}

func newHistory(add Event, policy Policy) *history {
	return &history{
		State: State{
			ID:        add.Entry,
			Kind:      add.Kind,
			Scope:     add.Scope,
			Authority: ByAgent,
			Private:   true, // until foldAdd meets a shared add
			Distilled: add.Distilled,
			Source:    add.Source,
			Origin:    add.Origin,
			Key:       add.Key,
			Actor:     add.Actor,
			Task:      add.Task,
			Commit:    add.Commit,
			Added:     add.Time,
		},
		needsReview: add.Distilled || policy.reviews(add.Kind),
	}
}

// foldOwn settles all that follows from the entry's own events.
func (h *history) foldOwn() {
	h.applyKeeps()
	h.collectVerdicts()
	for _, e := range h.events {
		h.Changed = e.Time
		if h.dismiss(e) {
			continue
		}
		h.foldEvent(e)
		h.foldEndorsement(e)
	}
	h.foldRejection()
	closing := h.foldCloses()
	redaction := h.foldRedactions()
	if h.Kind == Value { // anybody may write the next version, so nobody stands behind one
		h.Authority = ByAgent
		h.endorsement = nil
	}
	h.Unreviewed = h.needsReview && h.Authority == ByAgent
	h.decideStatus(redaction, closing)
}

func (h *history) foldEvent(e *Event) {
	switch e.Op {
	case OpAdd:
		h.foldAdd(e)
	case OpLink:
		h.foldLink(e)
	case OpClose:
		h.closes = append(h.closes, e)
	case OpReopen:
		h.foldReopen(e)
	case OpSettle:
		h.foldSettle(e)
	case OpRedact:
		h.redactions = append(h.redactions, e)
	case OpReject:
		if e.trust > agents && len(e.Refs) == 0 && !h.outranks(h.rejection, e) {
			h.rejection = e
		}
	}
}

// outranks reports whether a rejection, which may be nil, has more to it than a later one.
func (h *history) outranks(rejection, later *Event) bool {
	if rejection == nil {
		return false
	}
	return rejection.trust > later.trust || later.trust == claimed && h.isByAuthor(rejection)
}

// decideStatus gives the entry the status that follows from its own events, and notes if the
// word that decided it is unconfirmed. Another entry may still supersede it.
func (h *history) decideStatus(redaction, closing *Event) {
	deciding := h.endorsement
	h.TurnedDown = h.rejection != nil && !h.Kind.IsHistory()
	switch {
	case redaction != nil:
		h.Status = Redacted
		h.Reason = ""
		h.Challenges = nil
		deciding = redaction
	case h.Kind.IsHistory():
		h.Status = Current
		h.Closes = nil
		deciding = h.settlement
	case h.rejection != nil:
		h.Status = Rejected
		h.Reason = h.rejection.Reason
		h.Challenges = slices.DeleteFunc(h.Challenges, func(c Challenge) bool { return c.Op != OpRedact })
		deciding = h.rejection
	case closing != nil:
		h.Status = Closed
		deciding = closing
	case h.Unreviewed:
		h.Status = Proposed
	default:
		h.Status = Current
	}
	if deciding == nil {
		return
	}
	if t := h.trustOf(deciding); t == claimed || t == kept {
		h.Unconfirmed = &Verdict{Op: deciding.Op, Log: deciding.Log, Time: deciding.Time, Kept: t == kept}
	}
}

func (h *history) foldAdd(e *Event) {
	h.Clock = e.Clock
	h.Private = h.Private && e.Private
	if e.Distilled {
		return
	}
	h.quoted = h.quoted || e.Quoted && h.Kind == Constraint && h.Scope != Project
	if h.quoted || e.trust.counts() {
		h.Authority = ByUser
	}
}

// foldEndorsement notes if e shows that a person stands behind the entry. That lifts a
// rejection of no higher trust, unless e accepts that very rejection.
func (h *history) foldEndorsement(e *Event) {
	if e.trust == agents || e.Op != OpAdd && e.Op != OpApprove && e.Op != OpReopen {
		return
	}
	if h.rejection != nil && e.trust >= h.rejection.trust && !slices.Contains(e.Refs, h.rejection.Hash) {
		h.rejection = nil
	}
	if h.endorsement == nil || e.trust > h.endorsement.trust {
		h.endorsement = e
	}
	if e.trust.counts() && h.Authority == ByAgent {
		h.Authority = ByApproval
	}
}

// foldLink records the links that need no permission. [graph.supersede] handles the others.
func (h *history) foldLink(e *Event) {
	switch e.Rel {
	case Because:
		h.dropPremises(e)
		h.Because = insert(h.Because, e.Target)
	case Evidence:
		h.Evidence = insert(h.Evidence, e.Target)
	}
}

// dropPremises takes away the premises whose links e names, if a person wrote it. See [PlanMove].
func (h *history) dropPremises(e *Event) {
	if len(e.Refs) == 0 || !e.trust.counts() {
		return
	}
	for _, old := range h.events {
		if old.Rel == Because && slices.Contains(e.Refs, old.Hash) {
			h.Because = filter(h.Because, func(id Hash) bool { return id != old.Target })
		}
	}
}

// foldReopen undoes the closes that e names, if it has as much trust as they and the entry have.
func (h *history) foldReopen(e *Event) {
	undone := func(c *Event) bool { return slices.Contains(e.Refs, c.Hash) }
	if !slices.ContainsFunc(h.closes, undone) {
		return
	}
	needed := h.backing()
	for _, c := range filter(h.closes, undone) {
		needed = max(needed, h.trustOf(c))
	}
	if h.trustOf(e) < needed && h.Kind != Task {
		h.challenge(e, OpReopen)
		return
	}
	h.Clock = e.Clock
	h.Challenges = slices.DeleteFunc(h.Challenges, func(c Challenge) bool { return c.Op == OpReopen })
	h.closes = slices.DeleteFunc(h.closes, undone)
}

// foldRejection lets a rejection that is only claimed stand if it is the author's, or where no person who counts
// has had a say and an agent could have closed the entry. Elsewhere it is taken as a close.
func (h *history) foldRejection() {
	if h.rejection == nil || h.rejection.trust.counts() || h.isByAuthor(h.rejection) {
		return
	}
	judged := slices.ContainsFunc(h.events, func(e *Event) bool { return e.trust.counts() && e.Op != OpRedact })
	if judged || h.guard() > claimed {
		h.closes = append(h.closes, h.rejection)
		h.rejection = nil
	}
}

// foldCloses decides which closes hold, and returns the most trusted of those. It runs last, so that a
// person's approval protects an entry even from an agent on another clone that had not yet seen it.
func (h *history) foldCloses() (closing *Event) {
	for _, e := range h.closes {
		if !h.mayWithdraw(e) && !h.Kind.info().anyoneCloses {
			continue
		}
		h.Closes = append(h.Closes, e.Hash)
		h.Reason = e.Reason
		if closing == nil || h.trustOf(e) > h.trustOf(closing) {
			closing = e
		}
	}
	if closing != nil {
		return closing
	}
	for _, e := range h.closes {
		h.challenge(e, OpClose)
	}
	return nil
}

// foldRedactions returns the most trusted of the redactions that hold, or nil. Beside those by a person who
// counts, that is one by the entry's own author.
func (h *history) foldRedactions() (redaction *Event) {
	if len(h.redactions) == 0 {
		return nil
	}
	h.OnlyHere = true
	for _, e := range h.redactions {
		if h.isByAuthor(e) {
			e.trust = confirmed
		}
		if !h.trustOf(e).counts() {
			h.challenge(e, OpRedact)
			continue
		}
		overruled := h.refused[e.Hash] > h.trustOf(e) // by a reviewer, which cannot bring the text back here
		h.OnlyHere = h.OnlyHere && (e.Private || overruled || h.erasesTwin(e))
		if redaction == nil || h.trustOf(e) > h.trustOf(redaction) {
			redaction = e
		}
	}
	h.OnlyHere = h.OnlyHere && redaction != nil
	return redaction
}

// challenge holds an event, which asks for op, until a person who counts gives a verdict on it.
func (h *history) challenge(e *Event, op Op) {
	c := Challenge{Event: e.Hash, Op: op, Target: e.Target, Reason: e.Reason}
	c.Claimed = h.trustOf(e) > agents && (op != OpRedact || !h.erasesTwin(e))
	h.Challenges = append(h.Challenges, c)
}
