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

// byPerson reports whether a person wrote e, or accepted it in review.
func (h *history) byPerson(e *Event) bool { return e.Actor.Person || h.verdicts[e.Hash] }

// dismissed reports whether a person turned the challenge e down.
func (h *history) dismissed(e *Event) bool {
	accepted, judged := h.verdicts[e.Hash]
	return judged && !accepted && !e.Actor.Person
}

// protected reports whether only a person may retire the entry.
func (h *history) protected() bool { return h.Authority != ByAgent || h.Kind.info().protected }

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
			h.OnlyHere = e.Private && (h.OnlyHere || !redacted) // every redaction so far is private
			redacted = true
		case e.Op == OpRedact:
			h.challenge(e)
		case e.Op == OpReject && e.Actor.Person && len(e.Refs) == 0:
			rejection = e
		}
		if endorses(e) {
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
	h.decideStatus(redacted, rejection)
}

// decideStatus gives the entry the status that follows from its own events.
// Another entry may still supersede it.
func (h *history) decideStatus(redacted bool, rejection *Event) {
	switch {
	case redacted:
		h.Status = Redacted
		h.Reason = ""
		h.Challenges = nil
	case h.Kind.IsHistory():
		h.Status = Current
		h.Closes = nil
	case rejection != nil:
		h.Status = Rejected
		h.Reason = rejection.Reason
		h.Challenges = slices.DeleteFunc(h.Challenges, func(c Challenge) bool { return c.Op != OpRedact })
	case len(h.Closes) > 0:
		h.Status = Closed
	case h.Unreviewed:
		h.Status = Proposed
	default:
		h.Status = Current
	}
}

// endorses reports whether e shows that a person stands behind its entry.
func endorses(e *Event) bool {
	return e.Actor.Person && (e.Op == OpAdd || e.Op == OpApprove || e.Op == OpReopen)
}

// collectVerdicts notes which challenges people have accepted or turned down.
func (h *history) collectVerdicts() {
	for _, e := range h.events {
		if !e.Actor.Person || e.Op != OpApprove && e.Op != OpReject {
			continue
		}
		if h.verdicts == nil {
			h.verdicts = map[Hash]bool{}
		}
		for _, ref := range e.Refs {
			// An approval outweighs any rejection, since an approved erasure cannot be taken back.
			h.verdicts[ref] = h.verdicts[ref] || e.Op == OpApprove
		}
	}
}

func (h *history) foldAdd(e *Event) {
	h.Clock = e.Clock
	h.Private = h.Private && e.Private
	quotedRule := e.Quoted && h.Kind == Constraint && h.Scope != Project
	if !e.Distilled && (e.Actor.Person || quotedRule) {
		h.Authority = ByUser
	}
}

// foldLink records the links that need no permission. [graph.supersede] handles the others.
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

// foldCloses decides which closes hold. It runs last, so that a person's approval
// protects an entry even from an agent on another clone that had not yet seen it.
func (h *history) foldCloses(closes []*Event) {
	var waiting []*Event
	for _, e := range closes {
		if h.byPerson(e) || !h.protected() || h.Kind.info().anyoneCloses {
			h.Closes = append(h.Closes, e.Hash)
			h.Reason = e.Reason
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

// challenge holds an agent's event until a person gives a verdict on it.
func (h *history) challenge(e *Event) {
	h.Challenges = append(h.Challenges, Challenge{Event: e.Hash, Op: e.Op, Target: e.Target, Reason: e.Reason})
}
