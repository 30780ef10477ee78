package handoff

import (
	"cmp"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/story"
	"github.com/baton/baton/internal/ops/txn"
)

// compose writes the brief, and prepares the entry that will record the handoff.
func (p *pass) compose(tx *txn.Tx) error {
	if err := p.prepareEntry(tx); err != nil {
		return err
	}
	p.startNote(tx)
	steps, err := briefing.HandoffSteps(tx, p.task, p.entry, time.Time{})
	if err != nil {
		return err
	}
	req := briefing.Request{Options: p.Options, Task: p.task, ID: p.Ref, Steps: steps, Leg: p.leg}
	if p.Resume {
		if err := p.onlyWhatIsNew(tx, &req); err != nil {
			return err
		}
	}
	p.Brief, err = briefing.Write(tx, req)
	return err
}

// composeUnrecorded writes the brief of a project that has no ledger and no session.
func (p *pass) composeUnrecorded(tx *txn.Tx) (err error) {
	p.Brief, err = briefing.ForFreshSession(tx, briefing.Request{Options: p.Options})
	return err
}

// prepareEntry makes the handoff's entry, and so settles the id that the brief's marker shows.
func (p *pass) prepareEntry(tx *txn.Tx) error {
	from := "the ledger"
	p.entry = ledger.Entry{Kind: ledger.Handoff, Scope: ledger.TaskScope(p.task.ID)}
	if p.source.ID != "" {
		s, err := tx.LoadSession(p.source.Key())
		if err != nil {
			return err
		}
		s.Roots = p.source.Roots
		from = agent.Title(s.Client)
		p.Handoff.From = new(source.Describe(s.Session, s.Steps))
		p.entry.Session = s.Key()
		p.entry.Through = len(s.Steps)
	}
	p.entry.Text = "From " + from + " to " + cmp.Or(agent.Title(p.Handoff.To), "whoever is given the brief")
	if err := p.chooseNonce(tx); err != nil {
		return err
	}
	p.ID = string(p.entry.ID())
	p.Ref = p.entry.ID().Short()
	return nil
}

// chooseNonce gives the handoff an id whose short form is unambiguous. An agent that hands
// over its own session again, with nothing new, gets the id of its last handoff.
func (p *pass) chooseNonce(tx *txn.Tx) error {
	if p.Own && p.Say == "" && p.Edit == nil {
		last, err := tx.Store.Handoffs(p.entry.Scope, 1)
		if err != nil {
			return err
		}
		if len(last) > 0 {
			p.entry.Nonce = last[0].Entry.Nonce
			p.repeat = p.entry.ID() == last[0].ID && last[0].Actor.Client == tx.Actor.Client
		}
		if p.repeat {
			return nil
		}
	}
	for {
		p.entry.Nonce = store.Nonce()
		taken, err := tx.Store.WithPrefix(p.entry.ID().Short())
		if err != nil {
			return err
		}
		if len(taken) == 0 {
			return nil
		}
	}
}

// startNote begins the session that holds the words added to the handoff. It is put among
// the sessions that tx has loaded, so that the brief has those words before they are stored.
func (p *pass) startNote(tx *txn.Tx) {
	note := &txn.Session{StoredSession: store.StoredSession{Session: story.NoteSession(p.entry)}}
	p.note = trail.NewRecorder(&note.Session, nil)
	p.note.Clock(tx.Now.Format(time.RFC3339Nano))
	p.say(p.Say)
	note.Steps = p.note.Steps()
	note.LabelSteps()
	tx.Loaded[note.Key()] = note
}

// record stores the handoff as a private entry, with the words that were added to it.
func (p *pass) record(tx *txn.Tx) error {
	if steps := p.note.Steps(); len(steps) > 0 {
		if _, err := tx.Store.SaveTrail(store.StoredSession{Session: *p.note.Session}, steps, len(steps)); err != nil {
			return err
		}
	}
	if p.Resume {
		if err := tx.Store.Bind(p.target, p.task.ID, time.Time{}); err != nil {
			return err
		}
	}
	if err := tx.RememberRoots(p.source, p.task.ID); err != nil {
		return err
	}
	return tx.Append([]ledger.Event{p.entry.Add(true)}, p.task.ID, p.entry.Body())
}
