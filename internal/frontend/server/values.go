package server

import (
	"context"

	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/values"
)

type (
	valueBatch struct {
		Operations []values.ValueOp `json:"operations"`
	}
	valueResults struct {
		Results []values.ValueResult `json:"results"`
	}
)

func useValues(ctx context.Context, _ *call, l *txn.Ledger, in valueBatch) (valueResults, error) {
	results, err := values.Apply(ctx, l, in.Operations)
	return valueResults{results}, err
}

func useMemory(ctx context.Context, _ *call, l *txn.Ledger, in values.MemoryCommand) (values.MemoryReply, error) {
	return values.Memory(ctx, l, in)
}
