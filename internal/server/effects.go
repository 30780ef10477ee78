package server

import (
	"context"
	"errors"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/hosted"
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

func listEffects(ctx context.Context, c *call, l *baton.Ledger, _ none) (page[baton.Effect], error) {
	list, err := l.Effects(ctx)
	if err != nil {
		return page[baton.Effect]{}, err
	}
	return pageOf(c, list, func(e baton.Effect) string { return e.ID })
}

func getEffect(ctx context.Context, _ *call, l *baton.Ledger, _ none) (baton.Effect, error) {
	list, err := l.Effects(ctx)
	if err != nil {
		return baton.Effect{}, err
	}
	if len(list) == 0 {
		return baton.Effect{}, notFound("no effect has that key, so nobody has begun it")
	}
	return list[0], nil
}

func beginEffect(ctx context.Context, c *call, l *baton.Ledger, in intent) (baton.Effect, error) {
	e, err := l.BeginEffect(ctx, baton.Intent(in))
	if errors.Is(err, baton.ErrRefused) && e.ID != "" {
		return e, effectProblem{c.problemOf(err), &e}
	}
	return e, err
}

func settleEffect(ctx context.Context, c *call, l *baton.Ledger, in settlement) (baton.Effect, error) {
	ctx = hosted.WithReport(ctx, hosted.Report{Attempt: in.Attempt, Probed: in.Probed, Result: in.Result})
	return l.SettleEffect(ctx, c.r.PathValue("key"), in.Outcome, in.Why)
}
