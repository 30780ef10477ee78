package server

import (
	"context"

	"github.com/baton/baton"
)

type (
	valueBatch struct {
		Operations []baton.ValueOp `json:"operations"`
	}
	valueResults struct {
		Results []baton.ValueResult `json:"results"`
	}
)

func useValues(ctx context.Context, _ *call, l *baton.Ledger, in valueBatch) (valueResults, error) {
	results, err := l.Values(ctx, in.Operations)
	return valueResults{results}, err
}

func useMemory(ctx context.Context, _ *call, l *baton.Ledger, in baton.MemoryCommand) (baton.MemoryReply, error) {
	return l.Memory(ctx, in)
}
