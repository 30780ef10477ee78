package transfer

import (
	"cmp"
	"slices"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/txn"
)

// This file records an imported envelope or bundle as a handoff, with its trail.

// handoff returns the entry that records this import.
func (in *envelopeImport) handoff(c envelope.Contents) ledger.Entry {
	e := ledger.Entry{
		Kind: ledger.Handoff, Scope: ledger.TaskScope(in.task.ID), Nonce: ledger.Derive("import", string(in.Digest)),
		Text: "Imported from a bundle, which nobody signed",
	}
	if in.Signer != "" {
		e.Text = "Imported from an envelope that " + txn.Identifier(in.Signer) + " signed"
	}
	if c.Trail != nil {
		e.Session = in.sessionOf(c, e).Key()
	}
	return e
}

func (in *envelopeImport) sessionOf(c envelope.Contents, handoff ledger.Entry) trail.Session {
	client, _ := agent.Named(c.Trail.Client)
	return trail.Session{
		Client: cmp.Or(client.Name, "agent"),
		ID:     "import-" + handoff.Nonce,
		Role:   trail.Imported,
		First:  c.Time,
		Last:   c.Time,
	}
}

// record stores the handoff, and the trail as a session of the task.
func (in *envelopeImport) record(handoff ledger.Entry, c envelope.Contents) error {
	if c.Trail != nil {
		if err := in.saveTrail(in.sessionOf(c, handoff), c); err != nil {
			return err
		}
	}
	add := handoff.Add(true)
	add.Origin = in.origin(envelope.Item{Actor: c.Actor, Time: c.Time})
	return in.Append([]ledger.Event{add}, in.task.ID, handoff.Body())
}

func (in *envelopeImport) saveTrail(s trail.Session, c envelope.Contents) error {
	steps := c.Trail.Local(in.Now)
	if n := len(steps); n > 0 && !steps[0].At.IsZero() {
		s.First, s.Last = steps[0].At, steps[n-1].At
	}
	if s.Last.IsZero() || s.Last.After(in.Now) {
		s.First, s.Last = in.Now, in.Now
	}
	// What was redacted here must not come back as a copy in somebody's trail.
	for _, it := range c.Items {
		r, _, err := in.Store.Record(it.ID)
		if err != nil {
			return err
		}
		if e, _ := it.Entry(); r.Status == ledger.Redacted {
			for i := range steps {
				steps[i] = steps[i].Without(e.DistinctTexts())
			}
		}
	}
	// A trail that was exported from here, with nothing added, says nothing new.
	sessions, err := in.Store.SessionsOf(in.task.ID)
	if err != nil {
		return err
	}
	if _, err := in.Store.SaveTrail(store.StoredSession{Session: s}, steps, len(steps)); err != nil {
		return err
	}
	if slices.ContainsFunc(sessions, func(had store.StoredSession) bool {
		return had.Revision > 0 && had.Last.Equal(s.Last) && had.Role != trail.Imported
	}) {
		return nil
	}
	in.result.Sessions, in.result.Steps = min(len(steps), 1), len(steps)
	return in.Store.Bind(s, in.task.ID, in.Now)
}

func (in *envelopeImport) join(c envelope.Contents) error {
	if c.Finished() && in.task.Status.Live() {
		in.Note("the sender had finished the task; baton task --done finishes it here")
	}
	return joinImported(in.Tx, in.task)
}
