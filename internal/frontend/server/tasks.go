package server

import (
	"context"

	"github.com/baton/baton/internal/ops"
)

type (
	start struct {
		Name string `json:"name"`
	}
	finish struct {
		Force bool `json:"force,omitzero"`
	}
)

func listTasks(ctx context.Context, c *call, l *ops.Ledger, _ none) (page[ops.Task], error) {
	list, err := l.Tasks(ctx, 0)
	if err != nil {
		return page[ops.Task]{}, err
	}
	return pageOf(c, list, func(t ops.Task) string { return t.ID })
}

func startTask(ctx context.Context, _ *call, l *ops.Ledger, in start) (ops.Task, error) {
	t, _, err := l.StartTask(ctx, in.Name)
	return t, err
}

func finishTask(ctx context.Context, _ *call, l *ops.Ledger, in finish) (ops.Task, error) {
	return l.FinishTask(ctx, in.Force)
}
