package ledger

import "slices"

// A replacement is a supersedes link between two known entries.
type replacement struct {
	event    *Event
	from, to *history
}

func (l replacement) trust() trust { return l.from.trustOf(l.event) }

// needs returns the trust that l must have: enough to withdraw its target, and as much as each link that it undoes.
func (l replacement) needs(byEvent map[Hash]replacement) trust {
	needed := l.to.guard()
	for _, ref := range l.event.Refs {
		if undone := byEvent[ref]; undone.to == l.from {
			needed = max(needed, undone.trust())
		}
	}
	return needed
}

// supersede decides which supersedes links hold, and withdraws their targets.
func (g graph) supersede() {
	entries := g.sorted()
	links := g.replacements(entries)
	byEvent := map[Hash]replacement{}
	for _, l := range links {
		byEvent[l.event.Hash] = l
	}

	type undoing struct{ link, target Hash }
	undone := map[undoing]bool{}
	var allowed []replacement
	for _, l := range links {
		if l.trust() < l.needs(byEvent) {
			l.holdForReview()
			continue
		}
		allowed = append(allowed, l)
		for _, ref := range l.event.Refs {
			undone[undoing{ref, l.from.ID}] = true // a link undoes only links to its own entry
		}
	}
	for _, l := range allowed {
		if !undone[undoing{l.event.Hash, l.to.ID}] {
			l.from.Replaces = insert(l.from.Replaces, l.to.ID)
			l.to.ReplacedBy = append(l.to.ReplacedBy, Link{Entry: l.from.ID, Event: l.event.Hash})
		}
	}

	g.findHeads(entries)
	for _, h := range entries {
		if h.Status.Live() && !slices.Contains(h.heads, h.ID) {
			h.Status = Superseded
		}
	}
}

// replacements lists the supersedes links that no person has turned down.
func (g graph) replacements(entries []*history) []replacement {
	var links []replacement
	for _, h := range entries {
		for _, e := range h.events {
			if e.Op != OpLink || e.Rel != Supersedes || g[e.Target] == nil {
				continue
			}
			if !h.TurnedDown && !h.dismissed[e.Hash] {
				links = append(links, replacement{event: e, from: h, to: g[e.Target]})
			}
		}
	}
	return links
}

// holdForReview makes l a challenge. Its entry is then a proposal whatever its kind, or
// the old and the new would both read as current.
func (l replacement) holdForReview() {
	if !l.from.Status.Live() {
		return
	}
	l.from.challenge(l.event, OpLink)
	if l.from.Authority == ByAgent {
		l.from.Status = Proposed
	}
}

// findHeads follows each entry's replacements to their ends. Entries that
// replace each other in a cycle that nothing else replaces are all ends.
// This is Tarjan's algorithm, which meets a cycle after all that it leads to.
func (g graph) findHeads(entries []*history) {
	var (
		stack []*history
		depth = map[*history]int{} // place on the stack, while there
		visit func(*history) int
	)
	// visit returns the lowest place on the stack that h leads to, or len(entries) if there is none.
	visit = func(h *history) int {
		if d, ok := depth[h]; ok {
			return d
		}
		if h.heads != nil {
			return len(entries)
		}
		own := len(stack)
		low := own
		depth[h] = own
		stack = append(stack, h)
		for _, by := range h.ReplacedBy {
			low = min(low, visit(g[by.Entry]))
		}
		if low < own {
			return low
		}
		heads := g.headsOf(stack[own:])
		for _, member := range stack[own:] {
			member.heads = heads
			delete(depth, member)
		}
		stack = stack[:own]
		return len(entries)
	}
	for _, h := range entries {
		visit(h)
	}
}

// headsOf returns the ends of a group that replace each other, given the ends
// of everything else that replaces them.
func (g graph) headsOf(group []*history) []Hash {
	var heads []Hash
	for _, h := range group {
		for _, by := range h.ReplacedBy {
			for _, id := range g[by.Entry].heads {
				heads = insert(heads, id)
			}
		}
	}
	if heads == nil {
		for _, h := range group {
			heads = insert(heads, h.ID)
		}
	}
	return heads
}

// findDisputes runs once statuses are final. It names the conflicts, and drops
// the challenges that no longer have anything to retire.
func (g graph) findDisputes() {
	for _, h := range g {
		live := filter(h.heads, func(id Hash) bool { return g[id].Status.Live() })
		for _, a := range live {
			for _, b := range live {
				if a != b {
					g[a].Conflicts = insert(g[a].Conflicts, b)
				}
			}
		}
		if h.Status == Superseded {
			h.Challenges = slices.DeleteFunc(h.Challenges, h.moot)
		}
		for _, c := range h.Challenges {
			if c.Op == OpLink {
				g[c.Target].Rivals = insert(g[c.Target].Rivals, h.ID)
			}
		}
	}
}

// moot reports whether a superseded entry's challenge has lost its point. Only
// a request to redact it or to reinstate it keeps one.
func (h *history) moot(c Challenge) bool { return c.Op != OpRedact && !h.wouldReinstate(c) }

// wouldReinstate reports whether c is a link that undoes one by which h was superseded.
func (h *history) wouldReinstate(c Challenge) bool {
	if c.Op != OpLink {
		return false
	}
	for _, e := range h.events {
		if e.Hash == c.Event {
			return slices.ContainsFunc(h.ReplacedBy, func(l Link) bool { return slices.Contains(e.Refs, l.Event) })
		}
	}
	return false
}
