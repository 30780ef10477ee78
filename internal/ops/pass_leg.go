package ops

import (
	"context"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
)

// LegOptions say what a relay hands to its next leg.
type LegOptions struct {
	Task ledger.Record
	Leg  brief.Leg
	To   string // the agent
	Say  string // the caller's word to add
}

// passToLeg records a handoff of the task's latest session that has a trail.
func (l *Ledger) passToLeg(ctx context.Context, opts LegOptions) (*Handoff, error) {
	p := &pass{
		PassOptions: PassOptions{Say: opts.Say, BriefOptions: BriefOptions{Budget: brief.PromptBudget}},
		Handoff:     Handoff{ledger: l, dir: l.tree.Root, To: opts.To},
		task:        opts.Task,
		leg:         &opts.Leg,
	}
	err := l.read(ctx, func(o *op) (err error) {
		p.source, err = o.latestWithSteps(opts.Task)
		if err != nil {
			return err
		}
		return p.compose(o)
	})
	if err != nil {
		return &p.Handoff, err
	}
	return &p.Handoff, l.write(ctx, p.record)
}

// latestWithSteps returns the task's latest session that has steps and is no subagent's, or a zero one.
func (o *op) latestWithSteps(task ledger.Record) (trail.Session, error) {
	sessions, err := o.tx.SessionsOf(task.ID)
	if err != nil {
		return trail.Session{}, err
	}
	for _, s := range sessions {
		steps, err := o.tx.SomeSteps(s.N, 1)
		if err != nil {
			return trail.Session{}, err
		}
		if len(steps) > 0 && s.Role != trail.Delegated {
			return s.Session, nil
		}
	}
	return trail.Session{}, nil
}
