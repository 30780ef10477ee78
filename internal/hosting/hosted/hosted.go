// Package hosted lets a server give package ops a project to open, in place of a folder.
// The project travels in the request's context, which reaches the handlers of MCP too.
package hosted

import (
	"context"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
)

// A Transaction calls fn on a project's ledger, with every write that was
// acknowledged before. If fn fails, nothing is kept.
type Transaction func(ctx context.Context, fn func(*store.Tx) error) error

// Explained returns t with its errors passed through explain.
func (t Transaction) Explained(explain func(error) error) Transaction {
	return func(ctx context.Context, fn func(*store.Tx) error) error { return explain(t(ctx, fn)) }
}

// A Host is one project, as one caller may use it.
type Host struct {
	Project string
	// Name and ID say who the caller is. They go into events, so they can never be changed.
	Name, ID string
	// Reviewer, if set, makes the caller a person, and signs for them.
	Reviewer signer.Signer
	// Write is nil for a caller who may only read.
	Read, Write Transaction
	// Effect, if set, limits the list of effects to the one with that key.
	Effect string
	// Names, if set, tells who is behind events. It is called during a read.
	Names func() (Names, error)
}

// Names gives the name of an account or a token, or "" if there is none.
type Names interface {
	Caller(ledger.Actor) string    // the one that the actor stands for
	Sender(ledger.Position) string // the one that pushed the event
}

type key struct{}

// With returns a context in which ops.Open opens h.
func With(ctx context.Context, h *Host) context.Context { return context.WithValue(ctx, key{}, h) }

// From returns the host of a context, or nil.
func From(ctx context.Context) *Host {
	h, _ := ctx.Value(key{}).(*Host)
	return h
}
