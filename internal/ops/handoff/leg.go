package handoff

import (
	"context"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/txn"
)

// LegOptions say what a relay hands to its next leg.
type LegOptions struct {
	Task ledger.Record
	Leg  brief.Leg
	To   string // the agent
	Say  string // the caller's word to add
}

// PassToLeg records a handoff of the task's latest session that has a trail.
func PassToLeg(ctx context.Context, l *txn.Ledger, opts LegOptions) (*Handoff, error) {
	p := &pass{
		PassOptions: PassOptions{Say: opts.Say, Options: briefing.Options{Budget: brief.PromptBudget}},
		Handoff:     Handoff{ledger: l, dir: l.Tree.Root, To: opts.To},
		task:        opts.Task,
		leg:         &opts.Leg,
	}
	err := l.Read(ctx, func(tx *txn.Tx) (err error) {
		p.source, err = latestWithSteps(tx, opts.Task)
		if err != nil {
			return err
		}
		return p.compose(tx)
	})
	if err != nil {
		return &p.Handoff, err
	}
	return &p.Handoff, l.Write(ctx, p.record)
}

// latestWithSteps returns the task's latest session that has steps and is no subagent's, or a zero one.
func latestWithSteps(tx *txn.Tx, task ledger.Record) (trail.Session, error) {
	sessions, err := tx.Store.SessionsOf(task.ID)
	if err != nil {
		return trail.Session{}, err
	}
	for _, s := range sessions {
		steps, err := tx.Store.SomeSteps(s.N, 1)
		if err != nil {
			return trail.Session{}, err
		}
		if len(steps) > 0 && s.Role != trail.Delegated {
			return s.Session, nil
		}
	}
	return trail.Session{}, nil
}
