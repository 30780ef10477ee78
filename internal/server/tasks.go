package server

import (
	"context"

	"github.com/baton/baton"
)

type (
	start struct {
		Name string `json:"name"`
	}
	finish struct {
		Force bool `json:"force,omitzero"`
	}
)

func listTasks(ctx context.Context, c *call, l *baton.Ledger, _ none) (page[baton.Task], error) {
	list, err := l.Tasks(ctx, 0)
	if err != nil {
		return page[baton.Task]{}, err
	}
	return pageOf(c, list, func(t baton.Task) string { return t.ID })
}

func startTask(ctx context.Context, _ *call, l *baton.Ledger, in start) (baton.Task, error) {
	t, _, err := l.StartTask(ctx, in.Name)
	return t, err
}

func finishTask(ctx context.Context, _ *call, l *baton.Ledger, in finish) (baton.Task, error) {
	return l.FinishTask(ctx, in.Force)
}
