package ops

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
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
// [ledger.ErrRefused], unless the draft supersedes what replaced it.
func (l *Ledger) Add(ctx context.Context, d Draft) (e Entry, changed bool, err error) {
	a, err := l.adding(d)
	if err != nil {
		return Entry{}, false, err
	}
	if a.Entry.Kind == ledger.Constraint {
		l.ingestSessionOf(ctx, l.actor) // the user may have said it a moment ago
	}
	queued, err := l.submit(ctx, a.transaction(l), a, func(o *op) (err error) {
		e, err = o.reload(a.id)
		return err
	})
	e.Queued = queued
	return e, a.changed, err
}

// An adding is a [Draft] that has been checked as far as it can be without the ledger.
type adding struct {
	Entry      ledger.Entry `json:"entry"`
	Project    bool         `json:"project,omitzero"`
	Task       string       `json:"task,omitempty"`
	Private    bool         `json:"private,omitzero"`
	Reopen     bool         `json:"reopen,omitzero"`
	Supersedes []string     `json:"supersedes,omitempty"`
	Because    []string     `json:"because,omitempty"`
	Evidence   []string     `json:"evidence,omitempty"`

	id      ledger.Hash `json:"-"`
	changed bool
}

func (l *Ledger) adding(d Draft) (*adding, error) {
	kind, err := ledger.ParseKind(d.Kind)
	if err != nil {
		return nil, err
	}
	a := &adding{
		Entry: d.entry(kind), Project: d.Project, Private: d.Private, Reopen: d.Reopen,
		Supersedes: d.Supersedes, Because: d.Because, Evidence: d.Evidence,
	}
	if d.Project && d.Task != "" {
		return nil, ledger.Invalidf("an entry belongs to the project or to a task, not both; drop one")
	}
	if d.Task != "" {
		if a.Task, err = taskName(d.Task); err != nil {
			return nil, err
		}
	}
	if a.Entry.On, err = l.relatives(d.On); err != nil {
		return nil, err
	}
	// The longest scope stands in for the real one, so that the size is known now.
	a.Entry.Scope = ledger.TaskScope(ledger.Sum(nil))
	a.Entry, err = a.Entry.Normalize()
	return a, err
}

func (a *adding) transaction(l *Ledger) transaction {
	if len(a.Supersedes)+len(a.Because)+len(a.Evidence) > 0 {
		return l.amend
	}
	return l.write
}

// SpoolName implements [change].
func (*adding) SpoolName() string { return "add" }

// Apply implements [change].
func (a *adding) Apply(o *op) error {
	addition, task, err := a.resolve(o)
	if err != nil {
		return err
	}
	addition.Reopen, addition.Restate, a.id = a.Reopen, true, addition.Entry.ID()
	if a.changed, err = o.add(addition, task); err != nil {
		return err
	}
	if check := addition.Entry; check.Kind == ledger.Check && check.Command != "" && a.changed && o.opts.Dir != o.tree.Root {
		o.note("a check's command runs at the top of the worktree, %s", o.tree.Root)
	}
	return o.prove(a.id, addition.Evidence...)
}

// resolve finds the links and the scope. It returns the task that the caller is
// working on, which it starts if the entry needs one.
func (a *adding) resolve(o *op) (add ledger.Addition, task ledger.Record, err error) {
	add = ledger.Addition{Entry: a.Entry, Private: a.Private, Person: o.actor.Person}
	if o.request != "" {
		if add.Entry, err = a.Entry.Normalize(); err != nil || !a.Entry.Kind.IsAuthored() {
			return add, task, cmp.Or(err, ledger.Invalidf("a %s cannot be added", a.Entry.Kind))
		}
	}
	if add.Supersedes, err = o.resolveAll(a.Supersedes); err != nil {
		return add, task, err
	}
	if add.Because, err = o.resolveAll(a.Because); err != nil {
		return add, task, err
	}
	if add.Evidence, err = o.resolveAll(a.Evidence); err != nil {
		return add, task, err
	}

	if a.Project || a.Task == "" && !add.Entry.Kind.InTask(o.actor.Client != "") {
		add.Entry.Scope = ledger.Project
		task, err = o.workingTask()
		return add, task, err
	}
	if task, err = o.ensureTask(a.Task, o.tree.Branch); err != nil {
		return add, task, err
	}
	add.Entry.Scope = ledger.TaskScope(task.ID)
	if add.Entry.Kind == ledger.Constraint && !add.Person {
		add.Quoted, err = o.userSaid(task.ID, add.Entry.Text)
	}
	return add, task, err
}

func (l *Ledger) relatives(paths []string) ([]string, error) {
	var list []string
	for _, path := range paths {
		rel, err := l.relative(path)
		if err != nil {
			return nil, err
		}
		list = append(list, rel)
	}
	return list, nil
}

// relative returns a path as the ledger names it: from the top of the worktree,
// with forward slashes. The file need not exist.
func (l *Ledger) relative(path string) (string, error) {
	if l.host != nil {
		return hostedPath(path)
	}
	abs := l.abs(path)
	rel, err := filepath.Rel(l.tree.Root, abs)
	// It may lead through a link to the worktree, and end in folders that are yet to be made.
	for above := filepath.Dir(abs); !filepath.IsLocal(rel) && above != filepath.Dir(above); above = filepath.Dir(above) {
		if dir, linkErr := filepath.EvalSymlinks(above); linkErr == nil {
			rel, err = filepath.Rel(l.tree.Root, filepath.Join(dir, abs[len(above):]))
			break
		}
	}
	if err != nil || !filepath.IsLocal(rel) || strings.TrimSpace(path) == "" {
		return "", ledger.Invalidf("the path %q is not in the project (%s); give one that is", path, l.tree.Root)
	}
	return filepath.ToSlash(rel), nil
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
	if _, ok := a.Entry.DueAt(time.UTC); !ok && strings.ContainsAny(a.Entry.Due, "/-") && strings.Trim(a.Entry.Due, "0123456789/- ") == "" {
		o.note("the due date %s is only shown; write it like 2027-01-31 to have it marked when it comes", a.Entry.Due)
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
		if o.request != "" && s.Key() == o.callerSession().Key() { // its trail could not be saved
			if _, err := o.catchUp(s.Session); err != nil {
				return false, err
			}
		}
		origins = append(origins, trail.Origin{Session: s.Key()})
	}
	steps, err := trail.Lineage(archive{o}, origins...)
	return infer.Quotes(steps, text), err
}
