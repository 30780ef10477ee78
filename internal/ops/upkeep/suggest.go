package upkeep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/words"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// suggestAll fills in the suggestions, by reason and then the oldest first.
func (c *curator) suggestAll(tx *txn.Tx) error {
	kinds := append(ledger.Authored(), ledger.Task)
	live, err := tx.Store.Records(tx.OnlyVisible(store.Query{Kinds: kinds, Live: true}))
	if err != nil {
		return err
	}
	slices.Reverse(live)
	c.suggestDuplicates(live)
	for _, r := range live {
		if r.Kind == ledger.Task {
			err = c.considerTask(tx, r)
		} else {
			err = c.considerEntry(tx, r)
		}
		if err != nil {
			return err
		}
	}
	slices.SortStableFunc(c.Suggestions, func(a, b Suggestion) int { return cmp.Compare(a.Reason, b.Reason) })
	return nil
}

// suggestDuplicates suggests closing the newer of two entries that are alike, unless only
// that one has a person or evidence behind it.
func (c *curator) suggestDuplicates(oldestFirst []ledger.Record) {
	groups := map[string][]ledger.Record{}
	for _, r := range oldestFirst {
		if r.Kind == ledger.Task {
			continue
		}
		key := fmt.Sprint(r.Kind, r.Scope, r.Private, r.Entry.On, r.Entry.Hold)
		groups[key] = append(groups[key], r)
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		group := groups[key]
		texts := make([]string, len(group))
		for i, r := range group {
			texts[i] = r.Entry.Text
		}
		for _, pair := range words.Alike(texts) {
			keep, drop := group[pair[0]], group[pair[1]]
			if outweighs(drop, keep) {
				keep, drop = drop, keep
			}
			detail := fmt.Sprintf("much like %s %q", keep.Ref, text.Head(text.Line(keep.Text()), 100))
			c.suggest("duplicate", drop, detail, closeCommand(drop, "duplicate of "+keep.Ref))
		}
	}
}

func outweighs(a, b ledger.Record) bool {
	if a.Weight() != b.Weight() {
		return a.Weight() > b.Weight()
	}
	return len(a.Evidence) > len(b.Evidence)
}

func (c *curator) considerTask(tx *txn.Tx, task ledger.Record) error {
	life, err := tx.LifeOf(task)
	if err != nil {
		return err
	}
	if life.HasWork && !life.Merged && life.Last.Before(c.entryCutoff) {
		c.suggest("idle-task", task, "last worked on "+text.Ago(life.Last, tx.Now), "baton task "+task.Ref+" --done")
	}
	return nil
}

func (c *curator) considerEntry(tx *txn.Tx, r ledger.Record) error {
	task, _, err := tx.Store.Record(r.Scope.Task())
	if err != nil {
		return err
	}
	proof, err := view.ProofOf(tx, r)
	if err != nil {
		return err
	}
	finished := task.ID != "" && !task.Status.Live()
	switch {
	case finished && (r.Kind == ledger.Goal || r.Kind == ledger.Next || r.Kind == ledger.Check):
		// These ended with their task, so there is nothing to do.
	case finished:
		detail := "left by the finished task " + task.Text()
		c.suggest("finished-task", r, detail, closeCommand(r, "its task is finished"), promoteCommand(r))
	case proof.Standing == ledger.Stale:
		detail := "its files have changed since " + proof.Receipt.Ref
		if proof.FailedIn != "" {
			detail = "its command has failed since, in " + proof.FailedIn
		}
		c.suggest("stale", r, detail, "baton verify "+r.Ref, closeCommand(r, "out of date"))
	case proof.Standing == ledger.Refuted:
		detail := "its latest run, " + proof.Receipt.Ref + ", did not end as expected"
		c.suggest("refuted", r, detail, "baton verify "+r.Ref, closeCommand(r, "refuted"))
	case c.isOldTodo(r, tx.Now):
		c.suggest("old-todo", r, "untouched since "+text.Ago(r.Changed, tx.Now), closeCommand(r, "no longer needed"))
	}
	return nil
}

// isOldTodo reports whether r is a todo that has long been untouched, and neither recurs
// nor waits for its due date.
func (c *curator) isOldTodo(r ledger.Record, now time.Time) bool {
	if r.Kind != ledger.Todo || r.Entry.Every != "" || !r.Changed.Before(c.entryCutoff) {
		return false
	}
	return r.Entry.Due == "" || r.Entry.DueBy(now)
}

func (c *curator) suggest(reason string, r ledger.Record, detail string, commands ...string) {
	c.Suggestions = append(c.Suggestions, Suggestion{
		Reason:   reason,
		Entry:    view.LinksTo([]ledger.Record{r})[0],
		Detail:   detail,
		Commands: commands,
	})
}

func closeCommand(r ledger.Record, why string) string {
	return shell.Line("baton", "close", r.Ref, "--why", why)
}

// promoteCommand returns the command that keeps a task's entry for the whole project. A
// constraint becomes a note, so that one task's rule does not bind the others.
func promoteCommand(r ledger.Record) string {
	kind := r.Kind
	if kind == ledger.Constraint {
		kind = ledger.Note
	}
	args := []string{"baton", "add", string(kind), "--project", "--supersedes", r.Ref}
	e := r.Entry
	flags := []struct{ name, value string }{
		{"--why", e.Why},
		{"--observed", e.Observed},
		{"--how", e.How},
		{"--waiting-on", e.WaitingOn},
		{"--due", e.Due},
		{"--every", e.Every},
	}
	for _, flag := range flags {
		if flag.value != "" {
			args = append(args, flag.name, flag.value)
		}
	}
	for _, path := range e.On {
		args = append(args, "--on", path)
	}
	if e.Hold {
		args = append(args, "--hold")
	}
	if r.Private {
		args = append(args, "--private")
	}
	return shell.Line(append(args, "--", e.Text)...)
}

func (d *Diagnosis) ok(subject, format string, args ...any) {
	d.add(subject, "ok", "", fmt.Sprintf(format, args...))
}

func (d *Diagnosis) warning(subject, fix, format string, args ...any) {
	d.add(subject, "warning", fix, fmt.Sprintf(format, args...))
}

func (d *Diagnosis) problem(subject, fix, format string, args ...any) {
	d.add(subject, "problem", fix, fmt.Sprintf(format, args...))
	d.OK = false
}

func (d *Diagnosis) add(subject, level, fix, message string) {
	d.Findings = append(d.Findings, Finding{Subject: subject, Level: level, Text: message, Fix: fix})
}
