package replica

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pubkey"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/local/store"
)

// redo makes true again the facts that journals have put back after a restore.
//
// It writes new events, since the lost ones cannot be stored without all that came before them in
// their logs. They name the same entries, so they merge with any that clones send again.
func (t *Turn) redo(ctx context.Context, p hub.Project) error {
	notes, err := t.Hub.TakeRedo()
	if err != nil || len(notes) == 0 {
		return err
	}
	facts, err := latestFacts(notes)
	if err != nil {
		return err
	}
	t.replica.log.Warn("the database has lost writes, as after a restore; writing again those that a journal has",
		"project", p.Name, "notes", len(notes))
	for page := range slices.Chunk(facts, pageSize) {
		if err := t.redoFacts(ctx, page); err != nil {
			return err
		}
	}
	return nil
}

// latestFacts returns the facts that no later one replaces, in the order in which they were first noted.
func latestFacts(notes []hub.Note) ([]fact, error) {
	var facts []fact
	places := map[string]int{}
	for _, n := range notes {
		if n.Data == "" {
			continue
		}
		var f fact
		if err := json.Unmarshal([]byte(n.Data), &f); err != nil {
			return nil, fmt.Errorf("a note from a journal is damaged: %w", err)
		}
		subject := string(f.Op) + " " + f.Of
		i, known := places[subject]
		switch {
		case !known:
			places[subject] = len(facts)
			facts = append(facts, f)
		case f.Clock >= facts[i].Clock:
			facts[i] = f
		}
	}
	return facts, nil
}

// redoFacts writes the events of some facts, in a new log. Their clocks are above those of the
// lost events, so that a clone which sends only the older of those undoes nothing.
func (t *Turn) redoFacts(ctx context.Context, facts []fact) error {
	clock, err := t.cache.Clock()
	if err != nil {
		return err
	}
	roster, err := t.cache.Roster()
	if err != nil {
		return err
	}
	head := ledger.Head{Log: store.Nonce()}
	var events []ledger.Event
	var rest hub.Batch
	for _, f := range facts {
		planned, err := planRedo(t.cache, f, t.replica.reviewer.Public())
		if err != nil {
			return err
		}
		for _, e := range planned {
			e.Redone = true
			clock = max(clock, f.Clock) + 1
			e, err = t.replica.appendTo(ctx, &head, e, clock, roster)
			if err != nil {
				return err
			}
			events = append(events, e)
		}
		if f.Op == ledger.OpRedact {
			rest.Erase = append(rest.Erase, f.Event.Entry) // even if the project has no such entry yet
		}
	}
	if len(events) == 0 {
		return nil
	}
	if err := t.Transact(ctx, func(tx *store.Tx) error { return tx.Merge(events) }); err != nil {
		return err
	}
	if err := t.replica.signHead(ctx, &rest, head); err != nil {
		return err
	}
	return t.Hub.Append(rest)
}

// planRedo returns the event that makes a fact true, or none if it is true already.
func planRedo(tx *store.Tx, f fact, reviewer pubkey.Key) ([]ledger.Event, error) {
	if f.Event == nil {
		return nil, nil
	}
	e := *f.Event
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	if f.Signed {
		e.Signer = reviewer
	}
	r, found, err := tx.Record(e.Entry)
	switch {
	case err != nil:
		return nil, err
	case f.Op == ledger.OpAdd && found,
		f.Op == ledger.OpRedact && r.Status == ledger.Redacted,
		f.Op == ledger.OpReject && r.Status == ledger.Rejected,
		f.Op == ledger.OpSettle && r.Outcome == e.Outcome:
		return nil, nil
	case f.Op == ledger.OpSettle && r.Outcome == ledger.Done:
		return planOverrule(tx, r, f, reviewer)
	case f.Op == ledger.OpSettle:
		// As a person's, it could overrule a done that a clone has still to send.
		e.Actor.Person = false
		e.Probed = e.Probed || e.Outcome == ledger.NotDone
	}
	return []ledger.Event{e}, nil
}

// planOverrule plans another outcome for an attempt that is done, but only if a person gave that
// outcome in spite of every event that says done.
func planOverrule(tx *store.Tx, r ledger.Record, f fact, reviewer pubkey.Key) ([]ledger.Event, error) {
	history, err := tx.History(r.ID)
	if err != nil {
		return nil, err
	}
	stands := func(e ledger.Event) bool { return saysDone(e) && !slices.Contains(f.Overrules, e.Hash) }
	if slices.ContainsFunc(history, stands) {
		return nil, nil
	}
	e := ledger.PlanSettle(r, f.Event.Outcome, false)[0]
	e.Time = f.Event.Time
	e.Reason = f.Event.Reason
	e.Actor = ledger.Actor{Person: true, Session: f.Event.Actor.Session} // nobody else's word could have taken effect
	e.Signer = reviewer
	return []ledger.Event{e}, nil
}
