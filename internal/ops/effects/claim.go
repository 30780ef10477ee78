package effects

import (
	"cmp"
	"context"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// refreshToSettle keeps a key from being freed by somebody who has not seen how it ended
// elsewhere. Any other outcome can be recorded offline.
func refreshToSettle(ctx context.Context, l *txn.Ledger, s *SettleChange) error {
	x, _ := syncer.EffectServer(l) // a clone that has not joined settles only for itself
	if x == nil {
		return nil
	}
	if s.Outcome != ledger.NotDone {
		_ = x.Pull(ctx) // shareOutcome reports a server that is down
		return nil
	}
	var before, after ledger.Record
	look := func(r *ledger.Record) error {
		return l.Read(ctx, func(tx *txn.Tx) (err error) {
			*r, err = view.DecidingAttempt(tx, ledger.KeyHash(s.Key))
			return err
		})
	}
	if err := cmp.Or(look(&before), x.Unreachable(x.Pull(ctx)), look(&after)); err != nil {
		return err
	}
	if after.Outcome == ledger.Done && before.Outcome != ledger.Done || before.ID != "" && after.ID != before.ID {
		return ledger.Refusedf("another clone has meanwhile settled or tried that effect; see baton effect list, and say so again if you still mean it")
	}
	return nil
}
