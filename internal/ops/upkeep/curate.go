package upkeep

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/local/store"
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
	ago := func(days int) time.Time { return time.Now().AddDate(0, 0, -min(cmp.Or(opts.Days, days), 100_000)) }
	c := &curating{Curation: Curation{Suggestions: []Suggestion{}}, old: ago(settings.Curate.TodoDays), oldTrail: ago(settings.Curate.TrailDays)}
	err = l.Read(ctx, c.list)
	if in := l.Read; err == nil {
		if c.Pruned = opts.Prune; opts.Prune {
			in = l.WriteExisting
		}
		err = in(ctx, c.trail)
	}
	return c.Curation, err
}

type curating struct {
	Curation
	old, oldTrail time.Time
}

func (c *curating) suggest(reason string, r ledger.Record, detail string, commands ...string) {
	c.Suggestions = append(c.Suggestions, Suggestion{reason, view.LinksTo([]ledger.Record{r})[0], detail, commands})
}

func closing(r ledger.Record, why string) string {
	return shell.Line("baton", "close", r.Ref, "--why", why)
}

// promoting returns the command that keeps an entry for the project, whole. A rule
// of one task becomes a note; anything else would change its meaning as one.
func promoting(r ledger.Record) string {
	e := r.Entry
	args := []string{"baton", "add", cmp.Or(map[ledger.Kind]string{ledger.Constraint: string(ledger.Note)}[r.Kind], string(r.Kind)), "--project", "--supersedes", r.Ref}
	for _, flag := range [][2]string{{"why", e.Why}, {"observed", e.Observed}, {"how", e.How}, {"waiting-on", e.WaitingOn}, {"due", e.Due}, {"every", e.Every}} {
		if flag[1] != "" {
			args = append(args, "--"+flag[0], flag[1])
		}
	}
	for _, path := range e.On {
		args = append(args, "--on", path)
	}
	if r.Private {
		args = append(args, "--private")
	}
	return shell.Line(append(args, "--", e.Text)...)
}

func (c *curating) list(tx *txn.Tx) error {
	live, err := tx.Store.Records(tx.OnlyVisible(store.Query{Kinds: append(ledger.Authored(), ledger.Task), Live: true}))
	if err != nil {
		return err
	}
	slices.Reverse(live)
	c.duplicates(live)
	for _, r := range live {
		if err := c.consider(tx, r); err != nil {
			return err
		}
	}
	slices.SortStableFunc(c.Suggestions, func(a, b Suggestion) int { return cmp.Compare(a.Reason, b.Reason) })
	return nil
}

// duplicates suggests closing the newer of two alike, unless only that one has a
// person or evidence behind it.
func (c *curating) duplicates(live []ledger.Record) {
	groups := map[string][]ledger.Record{}
	for _, r := range live {
		if key := fmt.Sprint(r.Kind, r.Scope, r.Private, r.Entry.On); r.Kind != ledger.Task {
			groups[key] = append(groups[key], r)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		group := groups[key]
		texts := make([]string, len(group))
		for i, r := range group {
			texts[i] = r.Entry.Text
		}
		for _, pair := range words.Alike(texts) {
			keep, drop := group[pair[0]], group[pair[1]]
			if drop.Weight() > keep.Weight() || drop.Weight() == keep.Weight() && len(drop.Evidence) > len(keep.Evidence) {
				keep, drop = drop, keep
			}
			c.suggest("duplicate", drop, fmt.Sprintf("much like %s %q", keep.Ref, text.Head(text.Line(keep.Text()), 100)), closing(drop, "duplicate of "+keep.Ref))
		}
	}
}

func (c *curating) consider(tx *txn.Tx, r ledger.Record) error {
	if r.Kind == ledger.Task {
		last, err := lastWorked(tx, r)
		if err == nil && last.Before(c.old) {
			c.suggest("idle-task", r, "last worked on "+text.Ago(last, tx.Now), "baton task "+r.Ref+" --done")
		}
		return err
	}
	task, _, err := tx.Store.Record(r.Scope.Task())
	if err != nil {
		return err
	}
	p, err := view.ProofOf(tx, r)
	switch finished := task.ID != "" && !task.Status.Live(); {
	case finished && slices.Contains([]ledger.Kind{ledger.Goal, ledger.Next, ledger.Check}, r.Kind): // they ended with it
	case finished:
		c.suggest("finished-task", r, "left by the finished task "+task.Text(), closing(r, "its task is finished"), promoting(r))
	case p.Standing == ledger.Stale:
		c.suggest("stale", r, "its files have changed since "+p.Receipt.Ref, "baton verify "+r.Ref, closing(r, "out of date"))
	case p.Standing == ledger.Refuted:
		c.suggest("refuted", r, "its latest run, "+p.Receipt.Ref+", did not end as expected", "baton verify "+r.Ref, closing(r, "refuted"))
	case r.Kind == ledger.Todo && r.Entry.Every == "" && r.Changed.Before(c.old) && (r.Entry.Due == "" || r.Entry.DueBy(tx.Now)):
		c.suggest("old-todo", r, "untouched since "+text.Ago(r.Changed, tx.Now), closing(r, "no longer needed"))
	}
	return err
}

// lastWorked returns when a task last had a session or an entry.
func lastWorked(tx *txn.Tx, task ledger.Record) (time.Time, error) {
	last := task.Changed
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return last, err
	}
	if len(sessions) > 0 {
		last = txn.Later(last, sessions[0].Seen)
	}
	entries, err := tx.Store.Records(store.Query{Task: task.ID, Live: true, Limit: 1})
	if len(entries) > 0 {
		last = txn.Later(last, entries[0].Changed)
	}
	return last, err
}

// trail spares the sessions of a task that is worked on, since its briefs inherit them.
func (c *curating) trail(tx *txn.Tx) error {
	if jump, err := tx.ClockJump(); err != nil {
		return err
	} else if jump != "" && c.Pruned {
		return ledger.Refusedf("%s, so nothing was pruned; set the clock or, if it is right, record any entry and try again", jump)
	}
	sessions, err := tx.Store.Sessions()
	if err != nil {
		return err
	}
	for _, s := range sessions {
		task, _, err := tx.Store.Record(s.Task)
		last := s.Seen
		if err == nil && task.Status.Live() {
			last, err = lastWorked(tx, task)
		}
		n := 0
		if old := last.Before(c.oldTrail) && s.Client != trail.Aside; err == nil && old && c.Pruned {
			n, err = tx.Store.PruneSession(s)
		} else if err == nil && old {
			n, err = tx.Store.StepCount(s.N)
		}
		if c.Sessions, c.Steps = c.Sessions+min(n, 1), c.Steps+n; err != nil {
			return err
		}
	}
	if !c.Pruned {
		return nil
	}
	return tx.Store.PruneManifests(c.oldTrail)
}
