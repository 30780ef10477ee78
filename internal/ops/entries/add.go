// Package entries adds entries, records verdicts on them, and keeps tasks, reviewers and keys.
package entries

import (
	"context"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/story"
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
	change, err := NewAddChange(l, d)
	if err != nil {
		return view.Entry{}, false, err
	}
	if change.Entry.Kind == ledger.Constraint {
		l.IngestSessionOf(ctx, l.Actor) // the user may have said it a moment ago
	}
	queued, err := l.Submit(ctx, change.Transaction(l), change, func(tx *txn.Tx) (err error) {
		e, err = view.Reload(tx, change.ID)
		return err
	})
	e.Queued = queued
	return e, change.changed, err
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

	// ID is the entry's id, once the change has been applied.
	ID      ledger.Hash `json:"-"`
	changed bool
}

// NewAddChange checks a draft, removes its secrets and makes its paths relative to the
// top of the worktree. It does not read the ledger.
func NewAddChange(l *txn.Ledger, d Draft) (*AddChange, error) {
	kind, err := ledger.ParseKind(d.Kind)
	if err != nil {
		return nil, err
	}
	if d.Project && d.Task != "" {
		return nil, ledger.Invalidf("an entry belongs to the project or to a task, not both; drop one")
	}
	a := &AddChange{
		Entry:      d.ToEntry(kind),
		Project:    d.Project,
		Private:    d.Private,
		Reopen:     d.Reopen,
		Supersedes: d.Supersedes,
		Because:    d.Because,
		Evidence:   d.Evidence,
	}
	if d.Task != "" {
		a.Task, err = txn.ParseTaskName(d.Task)
		if err != nil {
			return nil, err
		}
	}
	a.Entry.On, err = l.RelativePaths(d.On)
	if err != nil {
		return nil, err
	}
	// The longest scope stands in for the real one, so that the size is known now.
	a.Entry.Scope = ledger.TaskScope(ledger.Sum(nil))
	a.Entry, err = a.Entry.Normalize()
	return a, err
}

// Transaction returns the kind of write that a needs. An entry with links can be added
// only to a ledger that exists, so a wrong id creates no empty one.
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
	addition.Entry, err = WithoutErased(tx, addition.Entry)
	if err != nil {
		return err
	}
	if err := supersedeWithoutHold(tx, &addition); err != nil {
		return err
	}
	addition.Reopen = a.Reopen
	addition.Restate = true
	addition.Fresh = true
	a.ID = addition.Entry.ID()
	a.changed, err = AddResolved(tx, addition, task)
	if err != nil {
		return err
	}
	hasCommand := addition.Entry.Kind == ledger.Check && addition.Entry.Command != ""
	if a.changed && hasCommand && tx.Opts.Dir != tx.Tree.Root {
		tx.Note("a check's command runs at the top of the worktree, %s", tx.Tree.Root)
	}
	return view.Prove(tx, a.ID, addition.Evidence...)
}

// Resolve finds the links and the scope. It returns the task that the caller is
// working on, which it starts if the entry needs one.
func (a *AddChange) Resolve(tx *txn.Tx) (add ledger.Addition, task ledger.Record, err error) {
	add = ledger.Addition{Entry: a.Entry, Private: a.Private, Person: tx.Actor.Person}
	if tx.RequestID != "" { // it was read from the spool, so it is checked again
		add.Entry, err = a.Entry.Normalize()
		if err != nil {
			return add, task, err
		}
		if !a.Entry.Kind.IsAuthored() {
			return add, task, ledger.Invalidf("a %s cannot be added", a.Entry.Kind)
		}
	}
	if err := a.resolveLinks(tx, &add); err != nil {
		return add, task, err
	}

	byAgent := tx.Actor.Client != ""
	if a.Project || (a.Task == "" && !add.Entry.Kind.InTask(byAgent)) {
		add.Entry.Scope = ledger.Project
		task, err = tx.WorkingTask()
		return add, task, err
	}
	task, err = tx.EnsureTask(a.Task, tx.Tree.Branch)
	if err != nil {
		return add, task, err
	}
	add.Entry.Scope = ledger.TaskScope(task.ID)
	if add.Entry.Kind == ledger.Constraint && !add.Person && !add.Entry.Hold {
		add.Quoted, err = userSaid(tx, task, add.Entry.Text)
	}
	return add, task, err
}

func (a *AddChange) resolveLinks(tx *txn.Tx, add *ledger.Addition) (err error) {
	add.Supersedes, err = view.ResolveAll(tx, a.Supersedes)
	if err != nil {
		return err
	}
	add.Because, err = view.ResolveAll(tx, a.Because)
	if err != nil {
		return err
	}
	add.Evidence, err = view.ResolveAll(tx, a.Evidence)
	return err
}

// AddResolved records an addition whose links and scope are settled, as work on task, and
// reports whether that changed the ledger. A shared entry of a task shares the task too.
func AddResolved(tx *txn.Tx, a ledger.Addition, task ledger.Record) (changed bool, err error) {
	events, err := ledger.PlanAdd(tx.Store, a)
	if err != nil || len(events) == 0 {
		return false, err
	}
	if hasUnreadableDate(a.Entry) {
		tx.Note("the due date %s is only shown; write it like 2027-01-31 to have it marked when it comes", a.Entry.Due)
	}
	if !events[0].Private && a.Entry.Scope != ledger.Project {
		if err := tx.PublishTask(task.ID); err != nil {
			return false, err
		}
	}
	return true, tx.Append(events, task.ID, a.Entry.Body())
}

// hasUnreadableDate reports whether e is due at what looks like a date, such as 3/4/27,
// in a form that baton does not read.
func hasUnreadableDate(e ledger.Entry) bool {
	if _, ok := e.DueAt(time.UTC); ok {
		return false
	}
	return strings.ContainsAny(e.Due, "/-") && strings.Trim(e.Due, "0123456789/- ") == ""
}

// userSaid reports whether the user gave text, word for word, to a session of the task.
func userSaid(tx *txn.Tx, task ledger.Record, text string) (bool, error) {
	steps, err := story.Tell(tx, story.Telling{Thread: txn.Thread{Task: task}})
	return infer.Quotes(steps, text), err
}
