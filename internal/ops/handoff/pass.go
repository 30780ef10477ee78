// Package handoff hands a session over: it records the handoff, and starts the successor.
package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/distilling"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// PassOptions say what to hand over, and to whom.
type PassOptions struct {
	briefing.BriefOptions
// To is the agent that will take over, one of [source.StartableAgents].
// It may be empty, for a brief that is delivered some other way.
	To string
	// From, Session or Transcript says which session to hand over: by its agent,
	// by its id or by its file. Session also chooses among those of one file.
	From, Session, Transcript string
	// Own hands over the caller's own session instead, or only its task if baton
	// cannot read that session. A repeat with nothing new records nothing.
	Own bool
	// Say is the user's word to add.
	Say string
	// Resume goes back to the earlier session of To, with only what happened since.
	Resume bool
	// Distill first does as [distilling.Distill] with the model of To, since the sender's
	// may be spent. If that fails, the handoff goes on with what it has.
	Distill bool

	// Choose, if set, is asked for an index when several sessions are recent.
	Choose func([]source.Session) (int, error)
	// Edit, if set, may change the brief. Lines that it adds are kept as the
	// user's words. If it fails, no handoff is recorded.
	Edit func(brief string) (string, error)
}

// A Handoff is a brief that was recorded for a successor.
type Handoff struct {
	ID  string `json:"id"`
	Ref string `json:"ref"` // as in the brief's marker
	briefing.Brief
	From *source.Session `json:"from,omitempty"` // the session that is handed over, if there is one
	To   string          `json:"-"`              // the agent that takes over; with one, nothing is printed
	// Resumes is the session of To that is taken up again.
	Resumes *source.Session `json:"-"`

	ledger  *txn.Ledger
	program string // the path of To
	dir     string // where to start it
}

// A pass is a handoff being made.
type pass struct {
	PassOptions
	Handoff
	choice         source.Choice
	source, target trail.Session
	task           ledger.Record
	entry          ledger.Entry
	repeat         bool // the ledger has the entry already
	aside          *trail.Recorder
	leg            *brief.Leg // if it is for a leg of a relay
}

// Pass finds the session that a person drove in this worktree, saves its trail,
// and records a handoff of it. [Handoff.Run] then starts the successor.
func Pass(ctx context.Context, l *txn.Ledger, opts PassOptions) (*Handoff, error) {
	p := &pass{PassOptions: opts, Handoff: Handoff{ledger: l, dir: l.Opts.Dir}}
	if p.Budget == 0 && !p.Own {
		p.Budget = brief.PromptBudget
	}
	err := p.run(ctx)
	if errors.Is(err, store.ErrFull) || errors.Is(err, store.ErrReadOnly) {
		err = fmt.Errorf("%w. Meanwhile baton brief, which writes nothing, prints what is on record", err)
	}
	if err != nil {
		return nil, err
	}
	return &p.Handoff, nil
}

func (p *pass) run(ctx context.Context) error {
	if err := p.validate(); err != nil {
		return err
	}
	if err := p.findSessions(ctx); err != nil {
		return err
	}
	if err := p.saveTrail(ctx); err != nil {
		return err
	}
	if p.Distill {
		p.distill(ctx)
	}
	if err := p.ledger.Read(ctx, p.compose); err != nil {
		return err
	}
	if p.Edit != nil {
		if err := p.edit(); err != nil {
			return err
		}
	}
	if p.repeat {
		return nil
	}
	return p.ledger.Write(ctx, p.record)
}

func (p *pass) validate() (err error) {
	o := &p.PassOptions
	if err := o.Validate(); err != nil {
		return err
	}
	p.choice = source.Choice{From: o.From, Session: o.Session, Transcript: o.Transcript, Own: o.Own, Choose: o.Choose}
	if err := p.choice.Validate(); err != nil {
		return err
	}
	if o.Say, err = ledger.NormalizeText("word to add", o.Say); err != nil {
		return err
	}
	resumable := agent.Client.Resumable
	to, _ := agent.Named(o.To)
	switch {
	case o.To != "" && to.Name == "":
		return ledger.Invalidf("unknown agent %q; name one of: %s; or name none, and paste the brief yourself", o.To, agent.Names(agent.Client.Startable))
	case o.Distill && o.To == "":
		return ledger.Invalidf("--distill uses the model of the agent that takes over; name one, or run baton distill first")
	case o.Resume && o.To == "":
		return ledger.Invalidf("to resume, name an agent: %s", agent.Names(resumable))
	case o.Resume && !resumable(to):
		return ledger.Invalidf("baton cannot resume a session of %s, only those of: %s; leave out --resume", to.Title, agent.Names(resumable))
	case o.To != "" && !to.Startable():
		return ledger.Invalidf("baton cannot start %s, only: %s; run baton pass --copy, and paste the brief there", to.Title, agent.Names(agent.Client.Startable))
	}
	o.To, p.Handoff.To = to.Name, to.Name
	if o.To != "" {
		p.program, err = to.Program(p.ledger.Env.Get)
	}
	return err
}

// findSessions finds the session to hand over, and the one to resume.
func (p *pass) findSessions(ctx context.Context) (err error) {
	if p.Resume {
		p.choice.Except = p.Handoff.To
	}
	p.source, err = source.Choose(ctx, p.ledger, p.choice)
	switch {
	case err != nil:
		return err
	case p.Resume:
		return p.findTarget(ctx)
	case p.choice.IsOpen():
		p.source, err = source.UnlessImported(ctx, p.ledger, p.source)
	}
	return err
}

// saveTrail stores the trail of the sessions, and settles the task.
func (p *pass) saveTrail(ctx context.Context) (err error) {
	l := p.ledger
	if p.Resume {
		if err := l.Ingest(ctx, p.target, nil); err != nil {
			return err
		}
		if p.source.ID == "" {
			p.source = p.target
		}
	}
	p.source, err = source.OrStored(ctx, l, p.source)
	if err != nil {
		return err
	}
	p.task, err = source.Save(ctx, l, p.source)
	return err
}

func (p *pass) distill(ctx context.Context) {
	if p.source.ID == "" {
		return
	}
	if err := distilling.DistillSaved(ctx, p.ledger, p.Handoff.To, p.source, p.task); err != nil {
		p.ledger.Notify("distilling failed, so the brief goes with what was recorded: %v", err)
	}
}

// compose writes the brief, and the entry that will record it.
func (p *pass) compose(tx *txn.Tx) error {
	from := "the ledger"
	p.entry = ledger.Entry{Kind: ledger.Handoff, Scope: ledger.TaskScope(p.task.ID)}
	if p.source.ID != "" {
		s, err := tx.LoadSession(p.source.Key())
		if err != nil {
			return err
		}
		described := source.Describe(s.Session, s.Steps)
		from, p.Handoff.From = agent.Title(s.Client), &described
		p.entry.Session, p.entry.Through = s.Key(), len(s.Steps)
	}
	p.entry.Text = "From " + from + " to " + cmp.Or(agent.Title(p.Handoff.To), "whoever is given the brief")
	if err := p.drawNonce(tx); err != nil {
		return err
	}
	p.ID, p.Ref = string(p.entry.ID()), p.entry.ID().Short()

	aside := &txn.Session{StoredSession: store.StoredSession{Session: txn.NoteSession(p.entry)}}
	p.aside = trail.NewRecorder(&aside.Session, nil)
	p.aside.Clock(tx.Now.Format(time.RFC3339Nano))
	p.say(p.Say)
	aside.Steps, tx.Loaded[aside.Key()] = p.aside.Steps(), aside
	aside.Label()

	b := briefing.Request{BriefOptions: p.BriefOptions, Task: p.task, ID: p.Ref, Leg: p.leg}
	origin, err := tx.OriginOf(p.entry)
	if err != nil {
		return err
	}
	if b.Steps, err = trail.Lineage(txn.Archive{Tx: tx}, origin); err == nil && p.Resume {
		err = p.onlyWhatIsNew(tx, &b)
	}
	if err == nil {
		p.Brief, err = briefing.Write(tx, b)
	}
	return err
}

// drawNonce gives the handoff an id whose short form is unambiguous, or, for a
// retried request, the id that it had.
func (p *pass) drawNonce(tx *txn.Tx) error {
	if p.Own && p.Say == "" && p.Edit == nil {
		last, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Handoff}, Scopes: []ledger.Scope{p.entry.Scope}, Live: true, Limit: 1})
		if err != nil {
			return err
		}
		for _, r := range last {
			p.entry.Nonce = r.Entry.Nonce
			if p.repeat = p.entry.ID() == r.ID && r.Actor.Client == tx.Actor.Client; p.repeat {
				return nil
			}
		}
	}
	for {
		p.entry.Nonce = store.Nonce()
		if taken, err := tx.Store.WithPrefix(p.entry.ID().Short()); err != nil || len(taken) == 0 {
			return err
		}
	}
}

func (p *pass) record(tx *txn.Tx) error {
	if steps := p.aside.Steps(); len(steps) > 0 {
		if _, err := tx.Store.SaveTrail(store.StoredSession{Session: *p.aside.Session}, steps, len(steps)); err != nil {
			return err
		}
	}
	if p.Resume {
		if err := tx.Store.Bind(p.target, p.task.ID, time.Time{}); err != nil {
			return err
		}
	}
	return tx.Append([]ledger.Event{p.entry.Add(true)}, p.task.ID, p.entry.Body())
}
