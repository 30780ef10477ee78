package ops

import (
	"context"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// This file has the ways in which an operation changes how it uses a ledger. Those that
// return a ledger return a copy, so the caller's own stays as it was.

// as returns the ledger as another caller sees it.
func (l *Ledger) as(actor ledger.Actor) *Ledger {
	c := *l
	c.actor = actor
	return &c
}

// asAgent makes what follows an agent's word, whoever calls, until undo is called.
func (o *op) asAgent() (undo func()) {
	caller := o.Ledger
	agent := caller.actor
	agent.Person = false
	o.Ledger = caller.as(agent)
	return func() { o.Ledger = caller }
}

// withoutNotes returns a copy of l that makes no remarks to a person.
func (l *Ledger) withoutNotes() *Ledger {
	c := *l
	c.opts.Notify = nil
	return &c
}

// withoutProgress returns a copy of l that reports no progress.
func (l *Ledger) withoutProgress() *Ledger {
	c := *l
	c.opts.Progress = nil
	return &c
}

// supervising returns a copy of l for a program that runs many commands. They run at the
// top of the worktree, and the program keeps its signals to itself.
func (l *Ledger) supervising() *Ledger {
	c := *l
	c.opts.Dir = l.tree.Root
	c.opts.RelaySignals = false
	return &c
}

// glancing returns a copy of l that loads only the latest steps of a session, and stops
// reading a transcript early. Its time does not grow with the session.
func (l *Ledger) glancing(steps int) *Ledger {
	c := *l
	c.glance = steps
	return &c
}

// isLimited reports whether l comes from [Ledger.glancing].
func (l *Ledger) isLimited() bool { return l.glance > 0 }

// markSubagent notes that the caller is a subagent, which only its hook can tell.
func (l *Ledger) markSubagent() { l.sub = true }

// keepOpen keeps the store open for l's transactions, until release is called.
func (l *Ledger) keepOpen(ctx context.Context) (release func()) {
	held := store.Hold(ctx, l.dir)
	l.held = held
	return func() { held.Release(ctx) }
}
