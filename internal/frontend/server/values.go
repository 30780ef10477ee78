package server

import (
	"context"

	"github.com/baton/baton/internal/ops"
)

type (
	valueBatch struct {
		Operations []ops.ValueOp `json:"operations"`
	}
	valueResults struct {
		Results []ops.ValueResult `json:"results"`
	}
)

func useValues(ctx context.Context, _ *call, l *ops.Ledger, in valueBatch) (valueResults, error) {
	results, err := l.Values(ctx, in.Operations)
	return valueResults{results}, err
}

func useMemory(ctx context.Context, _ *call, l *ops.Ledger, in ops.MemoryCommand) (ops.MemoryReply, error) {
	return l.Memory(ctx, in)
}
