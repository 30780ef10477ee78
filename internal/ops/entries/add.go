// Package entries adds entries, records verdicts on them, and keeps tasks, reviewers and keys.
package entries

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Draft is an entry to add. Paths are relative to the working directory, and
// links are ids or their prefixes.
type Draft struct {
	view.Content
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
func Add(ctx context.Context, l *txn.Ledger, d Draft) (e view.Entry, changed bool, err error) {
	a, err := NewAddChange(l, d)
	if err != nil {
		return view.Entry{}, false, err
	}
	if a.Entry.Kind == ledger.Constraint {
		l.IngestSessionOf(ctx, l.Actor) // the user may have said it a moment ago
	}
	queued, err := l.Submit(ctx, a.Transaction(l), a, func(tx *txn.Tx) (err error) {
		e, err = view.Reload(tx, a.ID)
		return err
	})
	e.Queued = queued
	return e, a.changed, err
}

// An AddChange is a [Draft] that has been checked as far as it can be without the ledger.
type AddChange struct {
	Entry      ledger.Entry `json:"entry"`
	Project    bool         `json:"project,omitzero"`
	Task       string       `json:"task,omitempty"`
	Private    bool         `json:"private,omitzero"`
	Reopen     bool         `json:"reopen,omitzero"`
	Supersedes []string     `json:"supersedes,omitempty"`
	Because    []string     `json:"because,omitempty"`
	Evidence   []string     `json:"evidence,omitempty"`

	ID      ledger.Hash `json:"-"`
	changed bool
}

func NewAddChange(l *txn.Ledger, d Draft) (*AddChange, error) {
	kind, err := ledger.ParseKind(d.Kind)
	if err != nil {
		return nil, err
	}
	a := &AddChange{
		Entry: d.ToEntry(kind), Project: d.Project, Private: d.Private, Reopen: d.Reopen,
		Supersedes: d.Supersedes, Because: d.Because, Evidence: d.Evidence,
	}
	if d.Project && d.Task != "" {
		return nil, ledger.Invalidf("an entry belongs to the project or to a task, not both; drop one")
	}
	if d.Task != "" {
		if a.Task, err = txn.TaskName(d.Task); err != nil {
			return nil, err
		}
	}
	if a.Entry.On, err = l.RelativePaths(d.On); err != nil {
		return nil, err
	}
	// The longest scope stands in for the real one, so that the size is known now.
	a.Entry.Scope = ledger.TaskScope(ledger.Sum(nil))
	a.Entry, err = a.Entry.Normalize()
	return a, err
}

func (a *AddChange) Transaction(l *txn.Ledger) txn.Transaction {
	if len(a.Supersedes)+len(a.Because)+len(a.Evidence) > 0 {
		return l.WriteExisting
	}
	return l.Write
}

// SpoolName implements [txn.Change].
func (*AddChange) SpoolName() string { return "add" }

// Apply implements [txn.Change].
func (a *AddChange) Apply(tx *txn.Tx) error {
	addition, task, err := a.Resolve(tx)
	if err != nil {
		return err
	}
	addition.Reopen, addition.Restate, a.ID = a.Reopen, true, addition.Entry.ID()
	if a.changed, err = AddResolved(tx, addition, task); err != nil {
		return err
	}
	if check := addition.Entry; check.Kind == ledger.Check && check.Command != "" && a.changed && tx.Opts.Dir != tx.Tree.Root {
		tx.Note("a check's command runs at the top of the worktree, %s", tx.Tree.Root)
	}
	return view.Prove(tx, a.ID, addition.Evidence...)
}

// Resolve finds the links and the scope. It returns the task that the caller is
// working on, which it starts if the entry needs one.
func (a *AddChange) Resolve(tx *txn.Tx) (add ledger.Addition, task ledger.Record, err error) {
	add = ledger.Addition{Entry: a.Entry, Private: a.Private, Person: tx.Actor.Person}
	if tx.RequestID != "" {
		if add.Entry, err = a.Entry.Normalize(); err != nil || !a.Entry.Kind.IsAuthored() {
			return add, task, cmp.Or(err, ledger.Invalidf("a %s cannot be added", a.Entry.Kind))
		}
	}
	if add.Supersedes, err = view.ResolveAll(tx, a.Supersedes); err != nil {
		return add, task, err
	}
	if add.Because, err = view.ResolveAll(tx, a.Because); err != nil {
		return add, task, err
	}
	if add.Evidence, err = view.ResolveAll(tx, a.Evidence); err != nil {
		return add, task, err
	}

	if a.Project || a.Task == "" && !add.Entry.Kind.InTask(tx.Actor.Client != "") {
		add.Entry.Scope = ledger.Project
		task, err = tx.WorkingTask()
		return add, task, err
	}
	if task, err = tx.EnsureTask(a.Task, tx.Tree.Branch); err != nil {
		return add, task, err
	}
	add.Entry.Scope = ledger.TaskScope(task.ID)
	if add.Entry.Kind == ledger.Constraint && !add.Person {
		add.Quoted, err = userSaid(tx, task.ID, add.Entry.Text)
	}
	return add, task, err
}

func AddResolved(tx *txn.Tx, a ledger.Addition, task ledger.Record) (changed bool, err error) {
	events, err := ledger.PlanAdd(tx.Store, a)
	if err != nil || len(events) == 0 {
		return false, err
	}
	if _, ok := a.Entry.DueAt(time.UTC); !ok && strings.ContainsAny(a.Entry.Due, "/-") && strings.Trim(a.Entry.Due, "0123456789/- ") == "" {
		tx.Note("the due date %s is only shown; write it like 2027-01-31 to have it marked when it comes", a.Entry.Due)
	}
	if !events[0].Private && a.Entry.Scope != ledger.Project {
		if err := tx.PublishTask(task.ID); err != nil {
			return false, err
		}
	}
	return true, tx.Append(events, task.ID, a.Entry.Body())
}

// userSaid reports whether the user gave text, word for word, to a session of the task.
func userSaid(tx *txn.Tx, task ledger.Hash, text string) (bool, error) {
	sessions, err := tx.Store.SessionsOf(task)
	if err != nil {
		return false, err
	}
	var origins []trail.Origin
	for _, s := range sessions {
		if tx.RequestID != "" && s.Key() == tx.CallerSession().Key() { // its trail could not be saved
			if _, err := tx.CatchUp(s.Session); err != nil {
				return false, err
			}
		}
		origins = append(origins, trail.Origin{Session: s.Key()})
	}
	steps, err := trail.Lineage(txn.Archive{Tx: tx}, origins...)
	return infer.Quotes(steps, text), err
}
