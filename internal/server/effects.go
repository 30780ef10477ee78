package server

import (
	"context"

	"github.com/baton/baton"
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
		Outcome string `json:"outcome"`
		Why     string `json:"why,omitempty"`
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

func beginEffect(ctx context.Context, _ *call, l *baton.Ledger, in intent) (baton.Effect, error) {
	return l.BeginEffect(ctx, baton.Intent(in))
}

func settleEffect(ctx context.Context, c *call, l *baton.Ledger, in settlement) (baton.Effect, error) {
	return l.SettleEffect(ctx, c.r.PathValue("key"), in.Outcome, in.Why)
}
