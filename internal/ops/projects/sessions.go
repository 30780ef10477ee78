package projects

import (
	"context"
	"math"
	"slices"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// A ProjectSession is a session of any of the person's projects.
type ProjectSession struct {
	source.Session
	Ref     string `json:"ref"`     // its id for baton show, in any folder
	Project string `json:"project"` // the top of the project's main worktree
}

// Sessions returns the latest sessions of all the person's projects, 20 by default, and remarks if there are more.
func Sessions(ctx context.Context, l *txn.Ledger, limit int) (list []ProjectSession, err error) {
	const usualLimit = 20
	if limit <= 0 {
		limit = usualLimit
	}
	err = withSurvey(ctx, l, upToDate, func(s *survey) error {
		all := s.latestSessions()
		for i, each := range all {
			if len(list) == limit {
				l.Notify("%d more are older; --limit N lists more", len(all)-i)
				break
			}
			if each.project.failed {
				continue
			}
			session, hasSteps, err := each.describe(ctx)
			if err != nil {
				s.fail(each.project, err)
			} else if hasSteps {
				list = append(list, session)
			}
		}
		return ctx.Err()
	})
	return list, err
}

// A keptSession is a session with the project that has it.
type keptSession struct {
	store.StoredSession
	project *project
}

// latestSessions has each session once, though it may have worked in several projects.
func (s *survey) latestSessions() (all []keptSession) {
	seen := map[string]bool{}
	for _, p := range s.shown() {
		for _, stored := range p.sessions() {
			if !seen[stored.Key()] {
				all = append(all, keptSession{stored, p})
			}
			seen[stored.Key()] = true
		}
	}
	slices.SortStableFunc(all, func(a, b keptSession) int { return b.Seen.Compare(a.Seen) })
	return all
}

// describe goes by the two ends of what is stored. A session that was pruned has no steps.
func (k keptSession) describe(ctx context.Context) (s ProjectSession, hasSteps bool, err error) {
	const end = 50 // steps
	var steps []trail.Step
	err = k.project.ledger.Read(ctx, func(tx *txn.Tx) error {
		count, err := tx.Store.StepCount(k.N)
		if err != nil || count == 0 {
			return err
		}
		steps, err = tx.Store.StepsBetween(k.N, 1, end)
		if err != nil {
			return err
		}
		last, err := tx.Store.StepsBetween(k.N, max(end+1, count-end), math.MaxInt)
		steps = append(steps, last...)
		return err
	})
	for i := range steps {
		steps[i].Session = &k.Session
	}
	s = ProjectSession{Ref: trail.SessionRef(k.N) + k.project.suffix(), Project: k.project.Root}
	s.Session = source.Describe(k.Session, steps)
	s.Last = k.Seen
	return s, len(steps) > 0, err
}
