package baton

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ledger"
	"github.com/baton/baton/internal/trail"
)

// A Draft is an entry to add. Paths are relative to the working directory, and
// links are ids or their prefixes.
type Draft struct {
	Content
	// Project or Task sets the scope, in place of the kind's default. A task of
	// that name is started if there is none.
	Project bool   `json:"project,omitzero"`
	Task    string `json:"task,omitempty"`
	// Private keeps the entry in this clone.
	Private bool `json:"private,omitzero"`

	Supersedes []string `json:"supersedes,omitempty"`
	Because    []string `json:"because,omitempty"`
	Evidence   []string `json:"evidence,omitempty"`

	// Reopen brings the entry back if it was closed. Without it Add is
	// idempotent, and so is safe to retry.
	Reopen bool `json:"-"`
}

// Add records an entry, and reports whether that changed the ledger. Secrets
// are removed first. Adding an entry that was superseded or rejected fails with
// [ErrRefused], unless the draft supersedes what replaced it.
func (l *Ledger) Add(ctx context.Context, d Draft) (e Entry, changed bool, err error) {
	content, err := l.normalize(d)
	if err != nil {
		return Entry{}, false, err
	}
	if content.Kind == ledger.Constraint {
		l.ingestSessionOf(ctx, l.actor) // the user may have said it a moment ago
	}
	write := l.write
	if d.linked() {
		write = l.amend
	}
	err = write(ctx, func(o *op) error {
		a, task, err := o.addition(d, content)
		if err != nil {
			return err
		}
		a.Reopen, a.Restate = d.Reopen, true
		if changed, err = o.add(a, task); err != nil {
			return err
		}
		e, err = o.reload(a.Entry.ID())
		return err
	})
	return e, changed, err
}

func (d Draft) linked() bool { return len(d.Supersedes)+len(d.Because)+len(d.Evidence) > 0 }

// normalize checks all of a draft that can be checked without the ledger.
func (l *Ledger) normalize(d Draft) (ledger.Entry, error) {
	kind, err := ledger.ParseKind(d.Kind)
	if err != nil {
		return ledger.Entry{}, err
	}
	if d.Project && d.Task != "" {
		return ledger.Entry{}, ledger.Invalidf("an entry belongs to the project or to a task, not both; drop one")
	}
	if d.Task != "" {
		if _, err := taskName(d.Task); err != nil {
			return ledger.Entry{}, err
		}
	}
	e := d.entry(kind)
	e.On = slices.Clone(e.On)
	for i, path := range e.On {
		if e.On[i], err = l.relative(path); err != nil {
			return ledger.Entry{}, err
		}
	}
	// The longest scope stands in for the real one, so that the size is known now.
	e.Scope = ledger.TaskScope(ledger.Sum(nil))
	return e.Normalize()
}

// relative returns a path as the ledger names it: from the top of the worktree,
// with forward slashes. The file need not exist.
func (l *Ledger) relative(path string) (string, error) {
	abs := l.abs(path)
	rel, err := filepath.Rel(l.tree.Root, abs)
	if dir, linkErr := filepath.EvalSymlinks(filepath.Dir(abs)); !filepath.IsLocal(rel) && linkErr == nil {
		rel, err = filepath.Rel(l.tree.Root, filepath.Join(dir, filepath.Base(abs)))
	}
	if err != nil || !filepath.IsLocal(rel) || strings.TrimSpace(path) == "" {
		return "", ledger.Invalidf("the path %q is not in the project (%s); give one that is", path, l.tree.Root)
	}
	return filepath.ToSlash(rel), nil
}

// addition resolves a draft's links and scope. It returns the task that the
// caller is working on, which it starts if the entry needs one.
func (o *op) addition(d Draft, content ledger.Entry) (a ledger.Addition, task ledger.Record, err error) {
	a = ledger.Addition{Entry: content, Private: d.Private, Person: o.actor.Person}
	if a.Supersedes, err = o.resolveAll(d.Supersedes); err != nil {
		return a, task, err
	}
	if a.Because, err = o.resolveAll(d.Because); err != nil {
		return a, task, err
	}
	if a.Evidence, err = o.resolveAll(d.Evidence); err != nil {
		return a, task, err
	}

	if d.Project || d.Task == "" && !content.Kind.InTask(o.actor.Client != "") {
		a.Entry.Scope = ledger.Project
		task, err = o.workingTask()
		return a, task, err
	}
	if task, err = o.ensureTask(d.Task, o.tree.Branch); err != nil {
		return a, task, err
	}
	a.Entry.Scope = ledger.TaskScope(task.ID)
	if content.Kind == ledger.Constraint && !a.Person {
		a.Quoted, err = o.userSaid(task.ID, content.Text)
	}
	return a, task, err
}

func (o *op) resolveAll(ids []string) ([]ledger.Record, error) {
	var records []ledger.Record
	for _, id := range ids {
		r, err := o.tx.Resolve(id)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

func (o *op) add(a ledger.Addition, task ledger.Record) (changed bool, err error) {
	events, err := ledger.PlanAdd(o.tx, a)
	if err != nil || len(events) == 0 {
		return false, err
	}
	if !events[0].Private && a.Entry.Scope != ledger.Project {
		if err := o.publish(task.ID); err != nil {
			return false, err
		}
	}
	return true, o.append(events, task.ID, a.Entry.Body())
}

// userSaid reports whether the user gave text, word for word, to a session of the task.
func (o *op) userSaid(task ledger.Hash, text string) (bool, error) {
	sessions, err := o.tx.SessionsOf(task)
	if err != nil {
		return false, err
	}
	var origins []trail.Origin
	for _, s := range sessions {
		origins = append(origins, trail.Origin{Session: s.Key()})
	}
	steps, err := trail.Lineage(archive{o}, origins...)
	return trail.Quotes(steps, text), err
}
