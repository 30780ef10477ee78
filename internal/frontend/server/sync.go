package server

import (
	"context"
	"errors"

	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
)

func pullEvents(ctx context.Context, c *call, _ none) (snapshot.Pull, error) {
	pull, err := c.replica.Pull(ctx, c.caller.project, c.query("after"))
	if errors.Is(err, hub.ErrDiverged) {
		return pull, conflict("diverged",
			"the project's events before that cursor have changed, perhaps in a restore; start again without it")
	}
	return pull, err
}

func pushEvents(ctx context.Context, c *call, in snapshot.Push) (snapshot.Pushed, error) {
	pushed, err := c.turn.Push(ctx, in, c.caller.account())
	if errors.Is(err, replica.ErrStale) {
		return pushed, conflict("stale",
			"the project has newer events for that effect's key, so nothing was stored; pull, and decide again")
	}
	return pushed, err
}

type reviewer struct {
	Key string `json:"key"`
}

func listReviewers(ctx context.Context, _ *call, l *txn.Ledger, _ none) (page[entries.Key], error) {
	keys, err := entries.Reviewers(ctx, l)
	return page[entries.Key]{Items: keys}, err
}

func addReviewer(ctx context.Context, c *call, l *txn.Ledger, in reviewer) (page[entries.Key], error) {
	if err := entries.AddReviewer(ctx, l, in.Key); err != nil {
		return page[entries.Key]{}, err
	}
	return listReviewers(ctx, c, l, none{})
}

func removeReviewer(ctx context.Context, c *call, l *txn.Ledger, in reviewer) (page[entries.Key], error) {
	if err := entries.RemoveReviewer(ctx, l, in.Key); err != nil {
		return page[entries.Key]{}, err
	}
	return listReviewers(ctx, c, l, none{})
}
