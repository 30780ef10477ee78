package server

import (
	"context"
	"errors"
	"net/http"

	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/hosting/replica"
	"github.com/baton/baton/internal/ops"
)

func pullEvents(ctx context.Context, c *call, _ none) (snapshot.Pull, error) {
	pull, err := c.replica.Pull(ctx, c.caller.project, c.query("after"))
	if errors.Is(err, hub.ErrDiverged) {
		err = problem{http.StatusConflict, "diverged", "the project's events no longer lead through that cursor, as after a restore; start again without it"}
	}
	return pull, err
}

func pushEvents(ctx context.Context, c *call, in snapshot.Push) (snapshot.Pushed, error) {
	pushed, err := c.turn.Push(ctx, in)
	if errors.Is(err, replica.ErrStale) {
		err = problem{http.StatusConflict, "stale", "the project knows more of that effect's key, and took nothing; pull, and decide again"}
	}
	return pushed, err
}

type reviewer struct {
	Key string `json:"key"`
}

func listReviewers(ctx context.Context, _ *call, l *ops.Ledger, _ none) (page[ops.Key], error) {
	keys, err := l.Reviewers(ctx)
	return page[ops.Key]{Items: keys}, err
}

func addReviewer(ctx context.Context, c *call, l *ops.Ledger, in reviewer) (page[ops.Key], error) {
	if err := l.AddReviewer(ctx, in.Key); err != nil {
		return page[ops.Key]{}, err
	}
	return listReviewers(ctx, c, l, none{})
}

func removeReviewer(ctx context.Context, c *call, l *ops.Ledger, in reviewer) (page[ops.Key], error) {
	if err := l.RemoveReviewer(ctx, in.Key); err != nil {
		return page[ops.Key]{}, err
	}
	return listReviewers(ctx, c, l, none{})
}
