package server

import (
	"context"

	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

type (
	start struct {
		Name string `json:"name"`
	}
	finish struct {
		Force bool `json:"force,omitzero"`
	}
)

func listTasks(ctx context.Context, c *call, l *txn.Ledger, _ none) (page[view.Task], error) {
	list, err := entries.Tasks(ctx, l, 0)
	if err != nil {
		return page[view.Task]{}, err
	}
	return pageOf(c, list, func(t view.Task) string { return t.ID })
}

func startTask(ctx context.Context, _ *call, l *txn.Ledger, in start) (view.Task, error) {
	t, _, err := entries.StartTask(ctx, l, in.Name, true)
	return t, err
}

func finishTask(ctx context.Context, _ *call, l *txn.Ledger, in finish) (view.Task, error) {
	return entries.FinishTask(ctx, l, in.Force)
}
