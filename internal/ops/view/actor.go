package view

import (
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/txn"
)

// An Actor is who did something.
type Actor struct {
	Person  bool   `json:"person"`            // false for an agent or a program
	Client  string `json:"client,omitempty"`  // such as claude or codex
	Model   string `json:"model,omitempty"`   // as its session's transcript names it
	Session string `json:"session,omitempty"` // the id that its client gave the session

	// Only a server's pages know these. Caller is the account or the token that did it there,
	// and Sender is the one that pushed it from a clone.
	Caller string `json:"-"`
	Sender string `json:"-"`
}

// Unnamed returns the public form of an actor, without the names that a server has.
func Unnamed(a ledger.Actor) Actor {
	return Actor{Person: a.Person, Client: a.Client, Model: a.Model, Session: a.Session}
}

// ActorOf returns who caused an event.
func ActorOf(tx *txn.Tx, e ledger.Event) (Actor, error) {
	a := Unnamed(e.Actor)
	if !hasNames(tx) {
		return a, nil
	}
	names, err := tx.Host.Names()
	if err != nil {
		return a, err
	}
	a.Caller = names.Caller(e.Actor)
	a.Sender = names.Sender(e.Position)
	return a, nil
}

// authorOf returns who added a record.
func authorOf(tx *txn.Tx, r ledger.Record) (Actor, error) {
	if !hasNames(tx) {
		return Unnamed(r.Actor), nil
	}
	return actorOfFirst(tx, r, func(e ledger.Event) bool { return e.Op == ledger.OpAdd })
}

// askerOf returns who made one of a record's challenges, or a zero actor where no names are known.
func askerOf(tx *txn.Tx, r ledger.Record, c ledger.Challenge) (Actor, error) {
	if !hasNames(tx) {
		return Actor{}, nil
	}
	return actorOfFirst(tx, r, func(e ledger.Event) bool { return e.Hash == c.Event })
}

func actorOfFirst(tx *txn.Tx, r ledger.Record, matches func(ledger.Event) bool) (Actor, error) {
	history, err := tx.Store.History(r.ID)
	i := slices.IndexFunc(history, matches)
	if err != nil || i < 0 {
		return Actor{}, err
	}
	return ActorOf(tx, history[i])
}

func hasNames(tx *txn.Tx) bool { return tx.Host != nil && tx.Host.Names != nil }
