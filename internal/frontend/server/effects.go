package server

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

type (
	intent struct {
		Key    string `json:"key"`
		Text   string `json:"text,omitempty"`
		Target string `json:"target,omitempty"`
		Again  bool   `json:"again,omitzero"`
		Retry  bool   `json:"retry,omitzero"`
	}
	settlement struct {
		Outcome string  `json:"outcome"`
		Why     string  `json:"why,omitempty"`
		Attempt string  `json:"attempt,omitempty"`
		Ticket  string  `json:"ticket,omitempty"`
		Force   bool    `json:"force,omitzero"`
		Probed  bool    `json:"probed,omitzero"`
		Result  *string `json:"result,omitzero"`
	}
)

func listEffects(ctx context.Context, c *call, l *txn.Ledger, _ none) (page[view.Effect], error) {
	list, err := effects.List(ctx, l)
	if err != nil {
		return page[view.Effect]{}, err
	}
	return pageOf(c, list, func(e view.Effect) string { return e.ID })
}

func getEffect(ctx context.Context, _ *call, l *txn.Ledger, _ none) (view.Effect, error) {
	list, err := effects.List(ctx, l)
	if err != nil {
		return view.Effect{}, err
	}
	if len(list) == 0 {
		return view.Effect{}, notFound("no effect has that key, so nobody has begun it")
	}
	return list[0], nil
}

func beginEffect(ctx context.Context, c *call, l *txn.Ledger, in intent) (view.Effect, error) {
	e, err := effects.Begin(ctx, l, effects.Intent(in))
	if errors.Is(err, ops.ErrRefused) && e.ID != "" {
		return e, effectProblem{c.problemOf(err), &e}
	}
	return e, err
}

func settleEffect(ctx context.Context, c *call, l *txn.Ledger, in settlement) (view.Effect, error) {
	report := effects.WorkerReport{
		Force: in.Force, Ticket: in.Ticket, Attempt: in.Attempt, Probed: in.Probed, Result: in.Result,
	}
	return effects.SettleReported(ctx, l, c.r.PathValue("key"), in.Outcome, in.Why, report)
}
