package query

import (
	"context"

	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// LogEverywhere is [Log] for the entries that apply to all the user's projects.
func LogEverywhere(ctx context.Context, l *txn.Ledger, f view.Filter) ([]view.Entry, error) {
	own, err := everywhere.Open(ctx, l)
	if err != nil {
		return nil, err
	}
	return Log(ctx, own, f)
}
