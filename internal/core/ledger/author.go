package ledger

import (
	"fmt"
	"slices"

	"github.com/baton/baton/internal/core/pubkey"
)

// This file lets a clone show that an entry is its own, so that a person there can withdraw it without a reviewer.

// LogOf returns the id of the log that belongs to a key. So only that key's holder can show that the log is theirs.
func LogOf(key pubkey.Key) string { return string(Sum([]byte(key)))[:32] }

// Withdraws reports whether e is a person's word that an author can sign: a close, a rejection or a redaction.
func (e Event) Withdraws() bool {
	return e.Actor.Person && (e.Op == OpClose || e.Op == OpReject || e.Op == OpRedact)
}

// AuthorsStatement returns the bytes that the key of a log signs, to withdraw what was added in that log.
func AuthorsStatement(e Event) []byte { return fmt.Appendf(nil, "baton author v1\n%s\n", unsigned(e)) }

// SignedAsAuthor reports whether e has a valid signature of its [AuthorsStatement].
func (e Event) SignedAsAuthor() bool { return e.Signer.Verifies(AuthorsStatement(e), e.Sig) }

// AuthorsLog returns the log in which an entry was shared, given its history. It is "" if there are several.
func AuthorsLog(history []Event) string {
	log := ""
	for _, e := range history {
		if e.Op != OpAdd || e.Private {
			continue
		}
		if log != "" && log != e.Log {
			return ""
		}
		log = e.Log
	}
	return log
}

// Reviewed reports whether an entry, given its history, is no longer its author's alone.
func (r Roster) Reviewed(history []Event) bool { return reviewed(history, r.ByPerson) }

// reviewed reports whether a history has a confirmed event that a reviewer signed, or that is not the author's.
func reviewed(history []Event, isConfirmed func(Event) bool) bool {
	author := AuthorsLog(history)
	return slices.ContainsFunc(history, func(e Event) bool {
		isAuthors := e.Log == author && (e.Signer == "" || LogOf(e.Signer) == author)
		return !e.Private && !isAuthors && isConfirmed(e)
	})
}

func (h *history) all() []Event {
	events := make([]Event, len(h.events))
	for i, e := range h.events {
		events[i] = *e
	}
	return events
}

func (h *history) isReviewed() bool {
	return reviewed(h.all(), func(e Event) bool { return e.trust == confirmed })
}

// isByAuthor reports whether e is a person's word that the key of the entry's log has signed, on an entry that
// is still its author's alone.
func (h *history) isByAuthor(e *Event) bool {
	if e.Signer == "" || !e.Withdraws() {
		return false
	}
	return LogOf(e.Signer) == AuthorsLog(h.all()) && !h.isReviewed() && e.SignedAsAuthor()
}

// erasesTwin reports whether the redaction e comes from a clone that had added, by itself, the same words
// that a reviewer stands behind elsewhere. It was about that clone's copy.
func (h *history) erasesTwin(e *Event) bool {
	addedToo := slices.ContainsFunc(h.events, func(add *Event) bool { return add.Op == OpAdd && add.Log == e.Log })
	return h.trustOf(e) < confirmed && addedToo && AuthorsLog(h.all()) == "" && h.isReviewed()
}
