// Package handoff hands a session over: it records the handoff, and starts the successor.
package handoff

import (
	"context"
	"errors"
	"fmt"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/distilling"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/txn"
)

// PassOptions say what to hand over, and to whom.
type PassOptions struct {
	briefing.Options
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
	// ResumeID names that session, if the caller knows it.
	ResumeID string
	// OnTrial leaves it to [Handoff.Run] to record the handoff, if To takes it. See [MayRefuse].
	OnTrial bool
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
	// pending records the handoff, if that has been put off.
	pending func(*txn.Tx) error
}

// A pass holds the state of one handoff while it is made.
type pass struct {
	PassOptions
	Handoff

	choice source.Choice
	source trail.Session // the session that is handed over, if there is one
	target trail.Session // the session that is resumed, if one is
	task   ledger.Record
	leg    *brief.Leg // set if the handoff is to a leg of a relay

	entry  ledger.Entry    // what records the handoff
	repeat bool            // the ledger has that entry already
	note   *trail.Recorder // the words that are added to the handoff, kept as a session of their own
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
	if err := p.goToWork(ctx); err != nil {
		return err
	}
	if err := p.saveTrail(ctx); err != nil {
		return err
	}
	if p.task.ID == "" {
		return p.ledger.Read(ctx, p.composeUnrecorded)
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
	if p.OnTrial {
		p.pending = p.record
		return nil
	}
	return p.ledger.Write(ctx, p.record)
}

// validate checks and normalizes the options, and finds the successor's program.
func (p *pass) validate() (err error) {
	opts := &p.PassOptions
	if err := opts.Validate(); err != nil {
		return err
	}
	p.choice = source.Choice{
		From:       opts.From,
		Session:    opts.Session,
		Transcript: opts.Transcript,
		Own:        opts.Own,
		Choose:     p.preferOwn(opts.Choose),
	}
	if err := p.choice.Validate(); err != nil {
		return err
	}
	opts.Say, err = ledger.NormalizeText("word to add", opts.Say)
	if err != nil {
		return err
	}
	to, err := opts.successor()
	if err != nil {
		return err
	}
	opts.To = to.Name
	p.Handoff.To = to.Name
	if to.Name == "" {
		return nil
	}
	p.program, err = to.Program(p.ledger.Env.Get)
	return err
}

// successor returns the agent that To names, or a zero one if To is empty. It fails if the
// options ask for what that agent cannot do.
func (opts PassOptions) successor() (agent.Client, error) {
	resumable := agent.Client.Resumable
	to, _ := agent.Named(opts.To)
	switch {
	case opts.To != "" && to.Name == "":
		return to, ledger.Invalidf("unknown agent %q; name one of: %s; or name none, and paste the brief yourself",
			opts.To, agent.Names(agent.Client.Startable))
	case opts.Distill && opts.To == "":
		return to, ledger.Invalidf("--distill uses the model of the agent that takes over; " +
			"name one, or run baton distill first")
	case opts.Resume && opts.To == "":
		return to, ledger.Invalidf("to resume, name an agent: %s", agent.Names(resumable))
	case opts.Resume && !resumable(to):
		return to, ledger.Invalidf("baton cannot resume a session of %s, only those of: %s; leave out --resume",
			to.Title, agent.Names(resumable))
	case opts.To != "" && !to.Startable():
		return to, ledger.Invalidf("baton cannot start %s, only: %s; run baton pass --copy, and paste the brief there",
			to.Title, agent.Names(agent.Client.Startable))
	}
	return to, nil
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

// goToWork moves the handoff to the worktree that holds the session's work.
func (p *pass) goToWork(ctx context.Context) (err error) {
	p.ledger, err = source.WhereItWorked(ctx, p.ledger, p.choice, p.source)
	if err != nil {
		return err
	}
	p.dir = p.ledger.Opts.Dir
	return nil
}

// saveTrail stores the trail of the sessions, and finds or starts their task. With nothing
// to save it starts no ledger, and leaves the task zero.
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
	if p.source.ID == "" && p.Say == "" && p.Edit == nil {
		empty, err := isEmpty(ctx, l)
		if err != nil || empty {
			return err
		}
	}
	p.task, err = source.Save(ctx, l, p.source)
	if err != nil {
		return err
	}
	if p.Query != "" {
		return history.Update(ctx, l)
	}
	return history.CatchUp(ctx, l, l.LoadSettings(), false) // for the standing rules
}

// isEmpty reports whether a clone's ledger has no entry, and the caller names no task to start.
func isEmpty(ctx context.Context, l *txn.Ledger) (empty bool, err error) {
	err = l.Read(ctx, func(tx *txn.Tx) error {
		records, err := tx.Store.Records(store.Query{Live: true, Limit: 1})
		empty = len(records) == 0 && tx.NamedTask() == "" && l.Host == nil
		return err
	})
	return empty, err
}

// distill has the successor's model read the trail. A failure does not stop the handoff.
func (p *pass) distill(ctx context.Context) {
	if p.source.ID == "" {
		return
	}
	if err := distilling.Saved(ctx, p.ledger, p.Handoff.To, p.source, p.task); err != nil {
		p.ledger.Notify("distilling failed, so the brief goes with what was recorded: %v", err)
	}
}
