package source

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/place"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
)

// markContinued marks the sessions that a successor took over, and that have done nothing since. A
// successor in the worktree that holds a session's work is as close to the caller as that session.
func markContinued(tx *txn.Tx, list []Candidate) error {
	slices.SortStableFunc(list, func(a, b Candidate) int { return a.Last.Compare(b.Last) })
	for i := range list {
		successor := &list[i]
		taken, err := takenOver(tx, *successor, list)
		if err != nil {
			return err
		}
		for j, c := range list {
			at, ok := taken[c.Preview.Key()]
			if !ok || j == i || c.Last.After(at) {
				continue
			}
			if c.tree == successor.tree {
				successor.relation = max(successor.relation, c.relation)
			}
			if successor.Preview.Predecessor().ID == c.ID { // the user took the conversation to another worktree
				successor.relation = max(successor.relation, min(c.relation, place.Near))
			}
			list[j].Continued = c.Continued || successor.relation > place.Aside
		}
	}
	return nil
}

// takenOver returns when successor took other sessions over, by their keys: with a brief, by a fork,
// or by following one.
func takenOver(tx *txn.Tx, successor Candidate, list []Candidate) (map[string]time.Time, error) {
	taken := map[string]time.Time{}
	for _, c := range list {
		if c.Agent == successor.Agent && (c.ID == successor.Preview.ForkOf || c.ID == successor.Preview.Follows) {
			taken[c.Preview.Key()] = partedAt(c, successor)
		}
	}
	for _, step := range successor.Preview.Steps {
		if step.Kind != trail.Marker {
			continue
		}
		origin, _, err := story.Archive{Tx: tx}.Origin(step)
		if err != nil {
			return nil, err
		}
		taken[origin.Session] = txn.Later(taken[origin.Session], step.At)
	}
	return taken, nil
}

// partedAt returns the time of the first step of successor that is no copy of one of origin's.
func partedAt(origin, successor Candidate) time.Time {
	at := successor.Last
	originals := agent.Peek(origin.Preview.Session).Steps
	for _, s := range slices.Backward(agent.Peek(successor.Preview.Session).Steps) {
		isCopy := slices.ContainsFunc(originals, func(old trail.Step) bool {
			return old.At.Equal(s.At) && old.Kind == s.Kind && old.Text == s.Text
		})
		if isCopy {
			break
		}
		if !s.At.IsZero() && s.Kind != trail.Title && s.Kind != trail.Void {
			at = s.At
		}
	}
	return at
}
