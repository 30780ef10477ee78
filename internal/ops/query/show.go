// Package query answers questions about a ledger: show, log, search, status and the data of the pages.
package query

import (
	"cmp"
	"context"
	"slices"
	"time"
	"unicode"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A Detail is an entry with all that is known of it.
type Detail struct {
	view.Entry
	History    []Event     `json:"history,omitempty"`
	Dependents []view.Link `json:"dependents,omitempty"` // the entries that rest on it
	// Brief is, for a handoff or a task, its brief with no budget.
	Brief string `json:"brief,omitempty"`
	// Exchanges is, for a session, its requests and replies in order.
	Exchanges []Exchange `json:"exchanges,omitempty"`
}

// An Event is something that happened to an entry.
type Event struct {
	// Action is add, approve, reject, close, reopen or redact; the name of a link:
	// supersedes, because or evidence; or an effect's outcome.
	Action string     `json:"action"`
	Target *view.Link `json:"target,omitempty"`
	Why    string     `json:"why,omitempty"`
	Actor  view.Actor `json:"actor"`
	Time   time.Time  `json:"time"`
	Commit string     `json:"commit,omitempty"`
	Signer string     `json:"signer,omitempty"` // the fingerprint of the reviewer's key that signed it
	// Unconfirmed says that it gives itself as a person's, in a project with reviewers, and none of those signed it.
	Unconfirmed bool `json:"unconfirmed,omitzero"`
}

// Show returns the entry, or the session or step of the trail, with the given id.
// The entry may be one for all projects.
func Show(ctx context.Context, l *txn.Ledger, id string) (d Detail, err error) {
	l, err = everywhere.LedgerOf(ctx, l, id)
	if err != nil {
		return d, err
	}
	err = l.Read(ctx, func(tx *txn.Tx) (err error) {
		d, err = show(tx, id)
		if err != nil {
			return err
		}
		return tx.Secrets.Known().MaskFields(&d) // its history too
	})
	return d, err
}

// Entries returns the entries of the project's ledger with the given ids, in their order.
func Entries(ctx context.Context, l *txn.Ledger, ids []string) (list []view.Entry, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		for _, id := range ids {
			r, err := resolveVisible(tx, id)
			if err != nil {
				return err
			}
			e, err := view.EntryOf(tx, r)
			if err != nil {
				return err
			}
			list = append(list, e)
		}
		return nil
	})
	return list, err
}

func show(tx *txn.Tx, id string) (Detail, error) {
	if n, seq, ok := trail.ParseStepRef(id); ok {
		step, client, err := tx.FindStep(n, seq)
		return Detail{Entry: view.StepEntry(step, client)}, err
	}
	if n, from, ok := trail.ParseSessionRef(id); ok {
		return showSession(tx, n, from)
	}
	if looksLikeTrailID(id) {
		return Detail{}, ledger.Invalidf("%q is no id of the trail; "+
			"give a session as t3, a step as t3.41, or the rest from a step on as t3.41-", id)
	}
	r, err := resolveVisible(tx, id)
	if err != nil {
		return Detail{}, err
	}
	return showEntry(tx, r)
}

func resolveVisible(tx *txn.Tx, id string) (ledger.Record, error) {
	r, err := tx.Store.Resolve(id)
	if err != nil {
		return r, err
	}
	if (r.Kind.IsAuthored() || r.Kind == ledger.Value) && !tx.MaySee(r) {
		return ledger.Record{}, ledger.Refusedf("%s is private, and subagents get no private entries", r.Ref)
	}
	return r, nil
}

func looksLikeTrailID(id string) bool {
	return len(id) > 1 && (id[0] == 't' || id[0] == 'T') && unicode.IsDigit(rune(id[1]))
}

func showEntry(tx *txn.Tx, r ledger.Record) (d Detail, err error) {
	d.Entry, err = view.EntryOf(tx, r)
	if err != nil {
		return d, err
	}
	dependents, err := tx.Store.Dependents(r.ID)
	if err != nil {
		return d, err
	}
	d.Dependents = view.LinksTo(tx.Visible(dependents))
	d.History, _, err = historyOf(tx, r)
	if err != nil {
		return d, err
	}
	if r.Kind.HasBrief() && r.Status != ledger.Redacted {
		d.Brief, err = briefing.Whole(tx, r)
	}
	return d, err
}

// historyOf returns what happened to an entry, and the same events as they are stored. An actor is a person
// only where that counts in this clone.
func historyOf(tx *txn.Tx, r ledger.Record) ([]Event, []ledger.Event, error) {
	roster, err := tx.Store.Roster()
	if err != nil {
		return nil, nil, err
	}
	stored, err := tx.Store.History(r.ID)
	if err != nil {
		return nil, nil, err
	}
	events, kept := ledger.SplitKeeps(stored)
	var history []Event
	for _, e := range events {
		event, err := eventOf(tx, e)
		if err != nil {
			return nil, nil, err
		}
		confirmed := roster.ByPerson(e)
		event.Unconfirmed = e.Actor.Person && !confirmed
		event.Actor.Person = confirmed || slices.Contains(kept, e.Hash)
		if confirmed && e.Signer != "" && !e.SignedAsAuthor() {
			event.Signer = e.Signer.Fingerprint()
		}
		history = append(history, event)
	}
	return history, events, nil
}

func eventOf(tx *txn.Tx, e ledger.Event) (Event, error) {
	why, err := tx.Store.Reason(e.Reason)
	if err != nil {
		return Event{}, err
	}
	target, found, err := tx.Store.Record(e.Target)
	if err != nil {
		return Event{}, err
	}
	actor, err := view.ActorOf(tx, e)
	if err != nil {
		return Event{}, err
	}
	event := Event{
		Action: cmp.Or(string(e.Rel), string(e.Outcome), string(e.Op)),
		Why:    why,
		Actor:  actor,
		Time:   e.Time,
		Commit: e.Commit,
	}
	if found {
		event.Target = new(linkTo(target))
	}
	return event, nil
}

func linkTo(r ledger.Record) view.Link { return view.LinksTo([]ledger.Record{r})[0] }
