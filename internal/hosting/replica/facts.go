package replica

import (
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/store"
)

// A fact is what a [hub.Note] says of the ledger: that an entry is redacted or rejected, that an
// effect was begun or settled, or that a reviewer was removed. Journals keep its JSON for good.
type fact struct {
	// Op and Of say what it is about: an entry's id, or a reviewer's key.
	Op ledger.Op `json:"op"`
	Of string    `json:"of"`
	// Clock is the highest among the events that it follows from. Of two facts about the same, the later holds.
	Clock int64 `json:"clock,omitzero"`
	// Event makes it true again. It is nil if the rejection or the removal was taken back.
	Event *ledger.Event `json:"event,omitzero"`
	// Signed says that the server is to sign Event, since it counted as a reviewer's.
	Signed bool `json:"signed,omitzero"`
	// Overrules lists, for an outcome other than done, the events that had said done.
	Overrules []ledger.Hash `json:"overrules,omitempty"`
}

func (f fact) note() (hub.Note, error) {
	data, err := json.Marshal(f, json.Deterministic(true))
	return hub.Note{Data: string(data)}, err
}

// unplaced returns a copy of an event that can be written again.
func unplaced(e ledger.Event) *ledger.Event {
	e.Position = ledger.Position{}
	e.Signer = ""
	e.Sig = nil
	return &e
}

// notesOf returns the notes for new events, given the entries that those may have changed.
func notesOf(tx *store.Tx, events []ledger.Event, changed []ledger.Record) ([]hub.Note, error) {
	facts, err := reviewerFacts(tx, events)
	if err != nil {
		return nil, err
	}
	for _, r := range changed {
		more, err := entryFacts(tx, r)
		if err != nil {
			return nil, err
		}
		facts = append(facts, more...)
	}
	notes := make([]hub.Note, len(facts))
	for i, f := range facts {
		notes[i], err = f.note()
		if err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// reviewerFacts returns a fact for each key that events have listed or removed.
func reviewerFacts(tx *store.Tx, events []ledger.Event) ([]fact, error) {
	if !slices.ContainsFunc(events, isListing) {
		return nil, nil
	}
	roster, err := tx.Roster()
	if err != nil {
		return nil, err
	}
	var facts []fact
	for _, e := range events {
		if !slices.Contains(roster.Listings, e.Hash) {
			continue
		}
		for _, key := range e.List {
			facts = append(facts, fact{Op: e.Op, Of: string(key), Clock: e.Clock})
		}
		for i, key := range e.Unlist {
			removal := unplaced(e)
			removal.List = nil
			removal.Unlist = e.Unlist[i : i+1]
			facts = append(facts, fact{Op: e.Op, Of: string(key), Clock: e.Clock, Event: removal, Signed: true})
		}
	}
	return facts, nil
}

func isListing(e ledger.Event) bool { return e.Op == ledger.OpReviewers }

// entryFacts goes by an entry's state, so that only what has taken effect is noted.
func entryFacts(tx *store.Tx, r ledger.Record) ([]fact, error) {
	history, err := tx.History(r.ID)
	if err != nil {
		return nil, err
	}
	var facts []fact
	if r.Kind == ledger.Effect {
		facts = attemptFacts(r, history)
	}
	if r.Status == ledger.Redacted {
		actor := ledger.Actor{Person: true, Session: "journal"}
		redaction := &ledger.Event{Op: ledger.OpRedact, Entry: r.ID, Kind: r.Kind, Actor: actor}
		return append(facts, fact{Op: ledger.OpRedact, Of: string(r.ID), Event: redaction, Signed: true}), nil
	}
	rejects := func(e ledger.Event) bool { return e.Op == ledger.OpReject && e.Actor.Person && len(e.Refs) == 0 }
	if !slices.ContainsFunc(history, rejects) {
		return facts, nil
	}
	roster, err := tx.Roster()
	if err != nil {
		return nil, err
	}
	verdict := fact{Op: ledger.OpReject, Of: string(r.ID), Clock: history[len(history)-1].Clock}
	for _, e := range history {
		if r.Status == ledger.Rejected && rejects(e) && (!verdict.Signed || roster.ByPerson(e)) {
			verdict.Event = unplaced(e)
			verdict.Signed = roster.ByPerson(e)
		}
	}
	return append(facts, verdict), nil
}

// attemptFacts returns that an attempt was begun and, if it has ended, how.
func attemptFacts(r ledger.Record, history []ledger.Event) []fact {
	begun := fact{Op: ledger.OpAdd, Of: string(r.ID)}
	ended := fact{Op: ledger.OpSettle, Of: string(r.ID)}
	for _, e := range history {
		ended.Clock = e.Clock
		switch {
		case e.Op == ledger.OpAdd && begun.Event == nil:
			begun.Clock = e.Clock
			begun.Event = unplaced(e)
			begun.Event.Actor.Person = false // who began it decides nothing
		case e.Op == ledger.OpSettle && e.Outcome == r.Outcome:
			ended.Event = unplaced(e)
			ended.Event.Reason = r.Reason
		case saysDone(e):
			ended.Overrules = append(ended.Overrules, e.Hash)
		}
	}
	if ended.Event == nil {
		return []fact{begun}
	}
	return []fact{begun, ended}
}

func saysDone(e ledger.Event) bool { return e.Op == ledger.OpSettle && e.Outcome == ledger.Done }
