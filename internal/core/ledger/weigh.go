package ledger

import "slices"

// This file weighs an entry's events against each other, by their trust.

// applyKeeps raises the trust of the events that this clone keeps, and takes the keep events out of the history.
func (h *history) applyKeeps() {
	var named []Hash
	for _, e := range h.events {
		if e.Op == OpKeep {
			named = append(named, e.Refs...)
		}
		if e.Op == OpKeep && e.Policy != "" {
			h.needsReview = h.Distilled || e.Policy.reviews(h.Kind)
		}
	}
	h.events = slices.DeleteFunc(h.events, func(e *Event) bool { return e.Op == OpKeep })
	for _, e := range h.events {
		if e.trust == claimed && slices.Contains(named, e.Hash) {
			e.trust = kept
		}
	}
	first := slices.IndexFunc(h.events, func(e *Event) bool { return e.Op == OpAdd })
	h.Actor.Person = h.events[first].trust.counts()
}

// collectVerdicts notes which events people have accepted or turned down.
func (h *history) collectVerdicts() {
	for _, e := range h.events {
		if e.trust == agents || len(e.Refs) == 0 || e.Op != OpApprove && e.Op != OpReject {
			continue
		}
		if h.accepted == nil {
			h.accepted, h.refused, h.dismissed = map[Hash]trust{}, map[Hash]trust{}, map[Hash]bool{}
		}
		verdicts := h.accepted
		if e.Op == OpReject {
			verdicts = h.refused
		}
		for _, ref := range e.Refs {
			verdicts[ref] = max(verdicts[ref], e.trust)
		}
	}
}

// trustOf returns the trust of e, or of the person who accepted it in review if that is higher.
func (h *history) trustOf(e *Event) trust { return max(e.trust, h.accepted[e.Hash]) }

// dismiss reports whether somebody of higher trust has turned e down, and notes that. An approval thus
// outweighs a rejection of equal trust. It must be called for each event in turn.
func (h *history) dismiss(e *Event) bool {
	refusal := h.refused[e.Hash]
	isRequest := e.Op == OpClose || e.Op == OpReopen || e.Op == OpRedact || e.Op == OpLink && e.Rel == Supersedes
	switch {
	case refusal <= h.trustOf(e):
		return false
	case e.Op == OpRedact && h.trustOf(e).counts(): // the text is gone
		return false
	case refusal == claimed && (!isRequest || h.backing() > claimed): // it must hide nothing from a reviewer
		return false
	}
	h.dismissed[e.Hash] = true
	return true
}

// backing returns how far a person stands behind the entry, by its events so far. It is at most [kept], since
// what counts in this clone can withdraw what a reviewer wrote.
func (h *history) backing() trust {
	switch {
	case h.quoted:
		return kept
	case h.endorsement == nil:
		return agents
	}
	return min(h.endorsement.trust, kept)
}

// guard returns the trust that it takes to close or supersede the entry.
func (h *history) guard() trust {
	if h.Kind.info().protected {
		return kept
	}
	return h.backing()
}

// mayWithdraw reports whether the close e has the trust for that.
func (h *history) mayWithdraw(e *Event) bool { return h.trustOf(e) >= h.guard() || h.isByAuthor(e) }
