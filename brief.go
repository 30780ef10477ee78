package baton

import (
	"context"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/briefing"
)

// A Brief is what the next agent is told.
type Brief struct {
	Text       string // Markdown, most important first
	Tokens     int    // an estimate
	OverBudget bool   // what is never cut did not fit
	Task       string // its name, or "" for a brief of the project
}

// BriefOptions shape a brief.
type BriefOptions struct {
	// Budget is in estimated tokens, 2,000 by default. A recorded goal, current constraints,
	// the next step and effects in doubt are never cut, and may exceed it.
	Budget int
	// Query puts what matches these words first.
	Query string
}

// Brief returns the brief of the caller's task or, if it has none, of the project.
// It writes nothing.
func (l *Ledger) Brief(ctx context.Context, opts BriefOptions) (Brief, error) {
	opened, err := ops.Open(ctx, l.opts)
	if err != nil {
		return Brief{}, err
	}
	b, err := briefing.Current(ctx, opened, briefing.Options{Budget: opts.Budget, Query: opts.Query})
	return Brief{Text: b.Text, Tokens: b.Tokens, OverBudget: b.OverBudget, Task: b.Task}, err
}
