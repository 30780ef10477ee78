package upkeep

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/recall"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/recalling"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// CurateOptions say what to do besides listing.
type CurateOptions struct {
	// Prune drops the old trail. It is for a person only, and cannot be undone.
	Prune bool
	// Days, if not 0, is the age from which todos, tasks and the trail count as old,
	// in place of the settings.
	Days int
}

// A Curation is what could be tidied. No entry is changed for it.
type Curation struct {
	Suggestions []Suggestion `json:"suggestions"`
	Sessions    int          `json:"sessions"` // of the old trail
	Steps       int          `json:"steps"`    // of those sessions
	Pruned      bool         `json:"pruned"`   // they were dropped
}

// A Suggestion is an entry that may no longer be worth its place in briefs.
type Suggestion struct {
	// Reason is duplicate, stale, refuted, old-todo, idle-task, or finished-task for an
	// entry that a finished task has left.
	Reason   string    `json:"reason"`
	Entry    view.Link `json:"entry"`
	Detail   string    `json:"detail"`
	Commands []string  `json:"commands"` // any one of them deals with it
}

// Curate lists what could be closed or promoted, and may prune the trail of the
// sessions that are old and are of no task that is still worked on.
func Curate(ctx context.Context, l *txn.Ledger, opts CurateOptions) (Curation, error) {
	settings, err := config.Load(l.Tree.Root, l.Env.Get)
	switch {
	case err != nil:
		return Curation{}, err
	case opts.Days < 0:
		return Curation{}, ledger.Invalidf("an age is a number of days, like 90")
	case opts.Prune && !l.Actor.Person:
		return Curation{}, ledger.NeedsPerson("prune the trail")
	}
	c := &curator{
		Curation:    Curation{Suggestions: []Suggestion{}},
		entryCutoff: daysAgo(cmp.Or(opts.Days, settings.Curate.TodoDays)),
		trailCutoff: daysAgo(cmp.Or(opts.Days, settings.Curate.TrailDays)),
	}
	if opts.Prune { // which must know all standing rules
		if err := history.Update(ctx, l); err != nil {
			return c.Curation, err
		}
	}
	if err := l.Read(ctx, c.suggestAll); err != nil {
		return c.Curation, err
	}
	if opts.Prune {
		c.Pruned = true
		err = l.WriteExisting(ctx, c.pruneTrail)
	} else {
		err = l.Read(ctx, c.countOldTrail)
	}
	return c.Curation, err
}

func daysAgo(days int) time.Time {
	const maxDays = 100_000 // older than any ledger, and small enough not to overflow
	return time.Now().AddDate(0, 0, -min(days, maxDays))
}

// A curator holds the state of one curation.
type curator struct {
	Curation
	entryCutoff time.Time // todos and tasks that were last touched before it are old
	trailCutoff time.Time // and so are sessions
}

func (c *curator) countOldTrail(tx *txn.Tx) error {
	return c.eachOldSession(tx, func(s store.StoredSession) (int, error) { return tx.Store.StepCount(s.N) })
}

// pruneTrail drops the old trail. It refuses if the clock seems to have jumped, since
// everything would then look old.
func (c *curator) pruneTrail(tx *txn.Tx) error {
	jump, err := tx.ClockJump()
	if err != nil {
		return err
	}
	if jump != "" {
		return ledger.Refusedf("%s, so nothing was pruned; "+
			"set the clock or, if it is right, record any entry and try again", jump)
	}
	if err := c.eachOldSession(tx, tx.Store.PruneSession); err != nil {
		return err
	}
	return tx.Store.PruneManifests(c.trailCutoff)
}

// eachOldSession calls visit for each old session, and adds up the steps that it reports.
// The sessions of a task that is still worked on are not old, since its briefs inherit them.
// Nor are those of a standing rule, which would go with them.
func (c *curator) eachOldSession(tx *txn.Tx, visit func(store.StoredSession) (steps int, err error)) error {
	rules, err := recalling.Rules(tx)
	if err != nil {
		return err
	}
	sessions, err := tx.Store.Sessions()
	if err != nil {
		return err
	}
	for _, s := range sessions {
		task, _, err := tx.Store.Record(s.Task)
		if err != nil {
			return err
		}
		last := s.Seen
		if task.Status.Live() {
			last, err = tx.LastWorked(task)
			if err != nil {
				return err
			}
		}
		hasRule := slices.ContainsFunc(rules, func(r recall.Rule) bool { return slices.Contains(r.Sessions, s.Key()) })
		if !last.Before(c.trailCutoff) || hasRule || s.Client == trail.AddedToBrief || s.IsMemory() {
			continue
		}
		steps, err := visit(s)
		if err != nil {
			return err
		}
		if steps > 0 {
			c.Sessions++
			c.Steps += steps
		}
	}
	return nil
}
