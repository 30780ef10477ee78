// Package trust stores what a person does, in the way that makes it count as far as it may.
package trust

import (
	"context"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/local/signer"
	"github.com/baton/baton/internal/local/store"
)

// A Writer stores the events of one caller, within one transaction.
type Writer struct {
	Ctx    context.Context
	Store  *store.Tx
	Person bool // the caller is one
	// ReviewerKey returns the key with which the caller would sign as a reviewer, or nil.
	ReviewerKey func() (signer.Signer, error)
	// Note makes a remark to the caller.
	Note func(format string, args ...any)
	// Keep stamps and stores keep events, under no task.
	Keep func([]ledger.Event) error
}

// Append stores stamped events, with what makes a person's count: a reviewer's signature, or else
// keep events, for this clone alone.
func (w Writer) Append(events []ledger.Event, bodies [][]byte) error {
	if !w.Person || !slices.ContainsFunc(events, func(e ledger.Event) bool { return !e.Private }) {
		return w.Store.Append(events, bodies...)
	}
	roster, err := w.Store.Roster()
	if err != nil {
		return err
	}
	if !roster.Listed() && events[0].Op != ledger.OpReviewers {
		_, err := w.appendAsAuthor(events, bodies)
		return err
	}
	key, err := w.ReviewerKey()
	if err != nil {
		return err
	}
	if key == nil || roster.Listed() && !roster.Has(key.Public()) {
		return w.appendUnlisted(roster, events, bodies)
	}
	return w.appendAsReviewer(roster, key, events, bodies)
}

// appendAsReviewer stores events with a reviewer's signature. If the key does not sign, as when it is on a device
// that is elsewhere, a redaction is still made as far as anybody may make it.
func (w Writer) appendAsReviewer(
	roster ledger.Roster, key signer.Signer, events []ledger.Event, bodies [][]byte,
) error {
	signed := slices.Clone(events)
	for i, e := range signed {
		if !e.Private { // else it never leaves the clone, so nobody checks a signature
			signed[i].Signer = key.Public()
		}
	}
	var signErr error
	sign := func(e ledger.Event) (sig []byte, _ error) {
		sig, signErr = key.Sign(w.Ctx, roster.Statement(e))
		return sig, signErr
	}
	_, err := w.Store.AppendSigned(signed, sign, bodies...)
	onlyErases := len(events) == 1 && events[0].Op == ledger.OpRedact // so nothing was stored before it failed
	if signErr == nil || !onlyErases {
		return err
	}
	w.Note("the redaction is not signed as a reviewer's: %v", signErr)
	return w.appendUnlisted(roster, events, bodies)
}

// appendAsAuthor stores events, and signs those that withdraw what this clone added with the key of that log.
func (w Writer) appendAsAuthor(events []ledger.Event, bodies [][]byte) ([]ledger.Event, error) {
	keys := map[pubkey.Key]signer.Key{}
	for i, e := range events {
		if e.Private || !e.Withdraws() {
			continue
		}
		key, isAuthor, err := w.authorsKey(e.Entry)
		if err != nil {
			return nil, err
		}
		if isAuthor {
			events[i].Signer = key.Public()
			keys[key.Public()] = key
		}
	}
	sign := func(e ledger.Event) ([]byte, error) { return keys[e.Signer].Sign(w.Ctx, ledger.AuthorsStatement(e)) }
	return w.Store.AppendSigned(events, sign, bodies...)
}

// authorsKey returns the key of the log in which an entry was shared, and whether this clone has it.
func (w Writer) authorsKey(entry ledger.Hash) (signer.Key, bool, error) {
	history, err := w.Store.History(entry)
	if err != nil {
		return signer.Key{}, false, err
	}
	return w.Store.LogKey(ledger.AuthorsLog(history))
}

// appendUnlisted stores the events of a person who is not among the reviewers. They count as an agent's, and those
// that only a reviewer can make are refused. But the person can still erase, and can change what this clone keeps.
func (w Writer) appendUnlisted(roster ledger.Roster, planned []ledger.Event, bodies [][]byte) error {
	const fix = "choose your listed key with baton key --ssh FILE, or ask a reviewer to list it"
	ownAffair, err := w.changesWhatIsKept(planned)
	if err != nil {
		return err
	}
	var events []ledger.Event
	for _, e := range planned {
		switch {
		case e.Private:
		case e.NeedsPerson():
			return ledger.Refusedf("this project lists reviewers, and only they can do that; %s", fix)
		case e.Op == ledger.OpRedact:
			erasure, err := w.planErasure(roster, e)
			if err != nil {
				return err
			}
			events = append(events, erasure...)
			continue
		case !ownAffair:
			e.Actor.Person = false
			w.Note("this project lists reviewers, so what you write counts as an agent's; %s", fix)
		}
		events = append(events, e)
	}
	stored, err := w.appendAsAuthor(events, bodies)
	if err != nil {
		return err
	}
	erasedHere := slices.ContainsFunc(stored, func(e ledger.Event) bool { return e.Private && e.Op == ledger.OpRedact })
	needsNoKeep := func(e ledger.Event) bool { return e.Private || !e.Actor.Person || erasedHere }
	return w.Keep(ledger.Keeps(slices.DeleteFunc(stored, needsNoKeep)))
}

// changesWhatIsKept reports whether events close, reopen or replace an entry that stands on a word which only this
// clone goes by, and touch none that a reviewer stands behind.
func (w Writer) changesWhatIsKept(events []ledger.Event) (bool, error) {
	var ids []ledger.Hash
	for _, e := range events {
		ids = append(ids, e.Entry)
		if e.Rel == ledger.Supersedes {
			ids = append(ids, e.Target)
		}
	}
	records, err := w.Store.Lookup(ids...)
	isKept := func(r ledger.Record) bool { return r.Unconfirmed != nil && r.Unconfirmed.Kept }
	isReviewers := func(r ledger.Record) bool { return r.Authority != ledger.ByAgent && !isKept(r) }
	return slices.ContainsFunc(records, isKept) && !slices.ContainsFunc(records, isReviewers), err
}

// planErasure returns the events for the redaction e by a person who is not listed. What this clone added is erased
// everywhere, unless a reviewer has had a say on it. Anything else is erased here, and the reviewers
// are asked to follow.
func (w Writer) planErasure(roster ledger.Roster, e ledger.Event) ([]ledger.Event, error) {
	history, err := w.Store.History(e.Entry)
	if err != nil {
		return nil, err
	}
	_, isAuthor, err := w.authorsKey(e.Entry)
	if err != nil || isAuthor && !roster.Reviewed(history) {
		return []ledger.Event{e}, err
	}
	w.Note("%s is erased in this clone, which never sends it again. Copies that have left it stay "+
		"until a reviewer agrees, and the next sync asks for that", e.Entry.Short())
	here, request := e, e
	here.Private = true
	// As a person's, it also keeps the text from being sent meanwhile. That is only for this clone's own words.
	request.Actor.Person, err = w.Store.BegunHere(e.Entry)
	return []ledger.Event{here, request}, err
}
