package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// PassOptions say what to hand over, and to whom.
type PassOptions struct {
	BriefOptions
	// To is the agent that will take over: claude, codex, copilot, gemini or
	// opencode. It may be empty, for a brief that is delivered some other way.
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
	// Distill first does as [Ledger.Distill] with the model of To, since the sender's
	// may be spent. If that fails, the handoff goes on with what it has.
	Distill bool

	// Choose, if set, is asked for an index when several sessions are recent.
	Choose func([]Session) (int, error)
	// Edit, if set, may change the brief. Lines that it adds are kept as the
	// user's words. If it fails, no handoff is recorded.
	Edit func(brief string) (string, error)
}

// A Handoff is a brief that was recorded for a successor.
type Handoff struct {
	ID  string `json:"id"`
	Ref string `json:"ref"` // as in the brief's marker
	Brief
	From *Session `json:"from,omitempty"` // the session that is handed over, if there is one
	To   string   `json:"-"`              // the agent that takes over; with one, nothing is printed
	// Resumes is the session of To that is taken up again.
	Resumes *Session `json:"-"`

	ledger  *Ledger
	program string // the path of To
	dir     string // where to start it
}

// A pass is a handoff being made.
type pass struct {
	PassOptions
	Handoff
	source, target trail.Session
	task           ledger.Record
	entry          ledger.Entry
	repeat         bool // the ledger has the entry already
	aside          *trail.Recorder
}

// Pass finds the session that a person drove in this worktree, saves its trail,
// and records a handoff of it. [Handoff.Run] then starts the successor.
func (l *Ledger) Pass(ctx context.Context, opts PassOptions) (*Handoff, error) {
	p := &pass{PassOptions: opts, Handoff: Handoff{ledger: l, dir: l.opts.Dir}}
	if p.Budget == 0 && !p.Own {
		p.Budget = brief.PromptBudget
	}
	err := p.validate()
	if err == nil {
		p.source, err = l.chooseSession(ctx, p.PassOptions)
	}
	if err == nil && !p.Own && !p.Resume && p.PassOptions.From+p.Session+p.Transcript == "" {
		err = l.read(ctx, p.preferImport)
	}
	if err == nil && p.Resume {
		err = p.findTarget(ctx)
	}
	if err == nil {
		err = p.saveTrail(ctx)
	}
	if err == nil && p.Distill {
		p.distill(ctx)
	}
	if err == nil {
		err = l.read(ctx, p.compose)
	}
	if err == nil && p.Edit != nil {
		err = p.edit()
	}
	if err == nil && !p.repeat {
		err = l.write(ctx, p.record)
	}
	if errors.Is(err, store.ErrFull) || errors.Is(err, store.ErrReadOnly) {
		err = fmt.Errorf("%w. Meanwhile baton brief, which writes nothing, prints what is on record", err)
	}
	if err != nil {
		return nil, err
	}
	return &p.Handoff, nil
}

func (p *pass) validate() (err error) {
	o := &p.PassOptions
	if err := o.validate(); err != nil {
		return err
	}
	if o.From != "" && o.Session+o.Transcript != "" {
		return ledger.Invalidf("choose the session in one way: by its agent (--from), its id (--session) or its file (--transcript)")
	}
	if o.Say, err = ledger.NormalizeText("word to add", o.Say); err != nil {
		return err
	}
	resumable := func(c agent.Client) bool { return c.Resume != nil }
	from, _ := agent.Named(o.From)
	to, _ := agent.Named(o.To)
	switch {
	case o.From != "" && !readable(from):
		return ledger.Invalidf("baton cannot read the sessions of %q; it reads those of: %s", o.From, agent.Names(readable))
	case o.To != "" && to.Name == "":
		return ledger.Invalidf("unknown agent %q; name one of: %s; or name none, and paste the brief yourself", o.To, agent.Names(startable))
	case o.Distill && o.To == "":
		return ledger.Invalidf("--distill uses the model of the agent that takes over; name one, or run baton distill first")
	case o.Resume && o.To == "":
		return ledger.Invalidf("to resume, name an agent: %s", agent.Names(resumable))
	case o.Resume && !resumable(to):
		return ledger.Invalidf("baton cannot resume a session of %s, only those of: %s; leave out --resume", to.Title, agent.Names(resumable))
	case o.To != "" && !startable(to):
		return ledger.Invalidf("baton cannot start %s, only: %s; run baton pass --copy, and paste the brief there", to.Title, agent.Names(startable))
	}
	o.From, o.To, p.Handoff.To = from.Name, to.Name, to.Name
	if o.To != "" {
		p.program, err = to.Program(p.ledger.env)
	}
	return err
}

// preferImport drops the session if the task was imported since it last worked.
// Whoever imports a handoff means to go on with that.
func (p *pass) preferImport(o *op) error {
	task, err := o.currentTask()
	if err != nil || !task.Status.Live() {
		return err
	}
	handoffs, err := o.tx.Records(store.Query{Kinds: []ledger.Kind{ledger.Handoff}, Scopes: []ledger.Scope{ledger.TaskScope(task.ID)}, ChangedAfter: p.source.Last})
	if slices.ContainsFunc(handoffs, func(r ledger.Record) bool { return r.Origin != nil }) {
		p.source = trail.Session{}
	}
	return err
}

// saveTrail stores the trail of the sessions, and settles the task.
func (p *pass) saveTrail(ctx context.Context) error {
	l := p.ledger
	if p.Resume {
		if err := l.ingest(ctx, p.target, nil); err != nil {
			return err
		}
		if p.source.ID == "" {
			p.source = p.target
		}
	}
	if p.source.ID == "" {
		// The transcripts may be gone while the task's trail is not.
		if err := l.read(ctx, p.lastSessionOfTask); err != nil {
			return err
		}
	}
	if p.source.ID == "" {
		return l.write(ctx, func(o *op) (err error) {
			p.task, err = o.ensureTask("", l.tree.Branch)
			return err
		})
	}
	return l.ingest(ctx, p.source, func(o *op, s *session) (err error) {
		if o.namedTask() == "" {
			task, err := o.sessionTask(s.Session, func() []string { return markersOf(s.steps) })
			if o.own = &task; err != nil {
				return err
			}
		}
		if p.task, err = o.ensureTask("", cmp.Or(s.Branch, l.tree.Branch)); err != nil {
			return err
		}
		o.notes = nil // the brief's first line names the task
		return o.tx.Bind(s.Session, p.task.ID, s.Last)
	})
}

func (p *pass) distill(ctx context.Context) {
	if p.source.ID == "" {
		return
	}
	d, err := p.ledger.distilling(DistillOptions{With: p.Handoff.To})
	if err == nil {
		d.source, d.task = p.source, p.task
		err = d.run(ctx)
	}
	if err != nil {
		p.ledger.notify("distilling failed, so the brief goes with what was recorded: %v", err)
	}
}

func (p *pass) lastSessionOfTask(o *op) error {
	task, err := o.readTask()
	if err != nil || !task.Status.Live() {
		return err
	}
	sessions, err := o.tx.SessionsOf(task.ID)
	if i := slices.IndexFunc(sessions, func(s store.StoredSession) bool { return s.Revision > 0 && s.Role != trail.Delegated }); i >= 0 {
		p.source = sessions[i].Session
	}
	return err
}

// compose writes the brief, and the entry that will record it.
func (p *pass) compose(o *op) error {
	from := "the ledger"
	p.entry = ledger.Entry{Kind: ledger.Handoff, Scope: ledger.TaskScope(p.task.ID)}
	if p.source.ID != "" {
		s, err := o.session(p.source.Key())
		if err != nil {
			return err
		}
		described := describeSession(s.Session, s.steps)
		from, p.Handoff.From = agent.Title(s.Client), &described
		p.entry.Session, p.entry.Through = s.Key(), len(s.steps)
	}
	p.entry.Text = "From " + from + " to " + cmp.Or(agent.Title(p.Handoff.To), "whoever is given the brief")
	if err := p.drawNonce(o); err != nil {
		return err
	}
	p.ID, p.Ref = string(p.entry.ID()), p.entry.ID().Short()

	aside := &session{StoredSession: store.StoredSession{Session: asideOf(p.entry)}}
	p.aside = trail.NewRecorder(&aside.Session, nil)
	p.aside.Clock(o.now.Format(time.RFC3339Nano))
	p.say(p.Say)
	aside.steps, o.sessions[aside.Key()] = p.aside.Steps(), aside
	aside.label()

	b := briefing{BriefOptions: p.BriefOptions, task: p.task, id: p.Ref}
	origin, err := o.originOf(p.entry)
	if err != nil {
		return err
	}
	if b.steps, err = trail.Lineage(archive{o}, origin); err == nil && p.Resume {
		err = p.onlyWhatIsNew(o, &b)
	}
	if err == nil {
		p.Brief, err = o.brief(b)
	}
	return err
}

// drawNonce gives the handoff an id whose short form is unambiguous, or, for a
// retried request, the id that it had.
func (p *pass) drawNonce(o *op) error {
	if p.Own && p.Say == "" && p.Edit == nil {
		last, err := o.tx.Records(store.Query{Kinds: []ledger.Kind{ledger.Handoff}, Scopes: []ledger.Scope{p.entry.Scope}, Live: true, Limit: 1})
		if err != nil {
			return err
		}
		for _, r := range last {
			p.entry.Nonce = r.Entry.Nonce
			if p.repeat = p.entry.ID() == r.ID && r.Actor.Client == o.actor.Client; p.repeat {
				return nil
			}
		}
	}
	for {
		p.entry.Nonce = store.Nonce()
		if taken, err := o.tx.WithPrefix(p.entry.ID().Short()); err != nil || len(taken) == 0 {
			return err
		}
	}
}

func (p *pass) record(o *op) error {
	if steps := p.aside.Steps(); len(steps) > 0 {
		if _, err := o.tx.SaveTrail(store.StoredSession{Session: *p.aside.Session}, steps, len(steps)); err != nil {
			return err
		}
	}
	if p.Resume {
		if err := o.tx.Bind(p.target, p.task.ID, time.Time{}); err != nil {
			return err
		}
	}
	return o.append([]ledger.Event{p.entry.Add(true)}, p.task.ID, p.entry.Body())
}
