package txn

import (
	"context"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// This file has the ways in which an operation changes how it uses a ledger. Those that
// return a ledger return a copy, so the caller's own stays as it was.

// As returns a copy of l whose caller is actor.
func (l *Ledger) As(actor ledger.Actor) *Ledger {
	c := *l
	c.Actor = actor
	return &c
}

// Unattended returns a copy of l whose caller does not count as a person.
func (l *Ledger) Unattended() *Ledger {
	c := *l
	c.Actor.Person = false
	return &c
}

// AsAgent makes the transaction's events count as an agent's, whoever calls, until undo is called.
func (tx *Tx) AsAgent() (undo func()) {
	caller := tx.Ledger
	tx.Ledger = caller.Unattended()
	return func() { tx.Ledger = caller }
}

// WithoutNotes returns a copy of l that makes no remarks to a person.
func (l *Ledger) WithoutNotes() *Ledger {
	c := *l
	c.Opts.Notify = nil
	return &c
}

// WithoutProgress returns a copy of l that reports no progress.
func (l *Ledger) WithoutProgress() *Ledger {
	c := *l
	c.Opts.Progress = nil
	return &c
}

// Supervising returns a copy of l for a program that runs many commands. They run at the
// top of the worktree, and the program keeps its signals to itself.
func (l *Ledger) Supervising() *Ledger {
	c := *l
	c.Opts.Dir = l.Tree.Root
	c.Opts.RelaySignals = false
	return &c
}

// Limited returns a copy of l that loads only the latest steps of a session, and stops
// reading a transcript early. Its time does not grow with the session.
func (l *Ledger) Limited(steps int) *Ledger {
	c := *l
	c.stepLimit = steps
	return &c
}

// Hurried returns a copy of l on which git and the worktree's files get, all in all, half of the
// time that ctx has left. The rest is for answering without them.
func (l *Ledger) Hurried(ctx context.Context) *Ledger {
	c := *l
	if deadline, ok := ctx.Deadline(); ok {
		c.Tree.Deadline = deadline.Add(-time.Until(deadline) / 2)
	}
	return &c
}

// IsLimited reports whether l comes from [Ledger.Limited].
func (l *Ledger) IsLimited() bool { return l.stepLimit > 0 }

// StepLimit returns what [Ledger.Limited] was given, or 0.
func (l *Ledger) StepLimit() int { return l.stepLimit }

// MarkSubagent notes, on l itself, that the caller is a subagent. Often only its hook can tell.
func (l *Ledger) MarkSubagent() { l.subagent = true }

// KeepOpen keeps the store open for l's transactions, until release is called. It takes
// no lock, and saves a hook the cost of opening the store several times.
func (l *Ledger) KeepOpen(ctx context.Context) (release func()) {
	held := store.Hold(ctx, l.StoreDir)
	l.held = held
	return func() { held.Release(ctx) }
}
