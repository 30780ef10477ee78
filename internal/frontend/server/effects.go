package server

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/ops"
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
		Probed  bool    `json:"probed,omitzero"`
		Result  *string `json:"result,omitzero"`
	}
)

func listEffects(ctx context.Context, c *call, l *ops.Ledger, _ none) (page[ops.Effect], error) {
	list, err := l.Effects(ctx)
	if err != nil {
		return page[ops.Effect]{}, err
	}
	return pageOf(c, list, func(e ops.Effect) string { return e.ID })
}

func getEffect(ctx context.Context, _ *call, l *ops.Ledger, _ none) (ops.Effect, error) {
	list, err := l.Effects(ctx)
	if err != nil {
		return ops.Effect{}, err
	}
	if len(list) == 0 {
		return ops.Effect{}, notFound("no effect has that key, so nobody has begun it")
	}
	return list[0], nil
}

func beginEffect(ctx context.Context, c *call, l *ops.Ledger, in intent) (ops.Effect, error) {
	e, err := l.BeginEffect(ctx, ops.Intent(in))
	if errors.Is(err, ops.ErrRefused) && e.ID != "" {
		return e, effectProblem{c.problemOf(err), &e}
	}
	return e, err
}

func settleEffect(ctx context.Context, c *call, l *ops.Ledger, in settlement) (ops.Effect, error) {
	report := ops.WorkerReport{Attempt: in.Attempt, Probed: in.Probed, Result: in.Result}
	return l.SettleReported(ctx, c.r.PathValue("key"), in.Outcome, in.Why, report)
}
