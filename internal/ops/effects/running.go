package effects

import (
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
	"github.com/baton/baton/internal/sys/procgroup"
)

// This file is about the processes of an attempt, which may outlive its command and baton itself.

func stillRunning(l *txn.Ledger, key string) error {
	where := "another process"
	if pids := procgroup.Holders(view.EffectLockPath(l, ledger.KeyHash(key))); len(pids) > 0 {
		where += " (pid " + strings.Trim(fmt.Sprint(pids), "[]") + ")"
	}
	return ledger.Runningf("the effect %s is running in %s; wait for that to end, and see baton effect list",
		shell.Line(key), where)
}

// Tether returns the path of a FIFO, or "" if there can be none. While a process has that open for
// reading, the effect is running. It is for the function of [OnceFunc], if that acts in another process.
func Tether(l *txn.Ledger, key string) string {
	return receipt.Tether(view.EffectLockPath(l, ledger.KeyHash(key)))
}

func outlivedKey(attempt ledger.Hash) string { return "outlived " + string(attempt) }

// noteOutlived keeps back the failure of a command whose processes run on. Other clones cannot see
// the lock, so an outcome in the ledger would let them retry beside those processes.
func noteOutlived(tx *txn.Tx, attempt ledger.Record) error {
	return tx.Store.SetLocalState(outlivedKey(attempt.ID), true)
}

// settleIfOutlived records the failure that [noteOutlived] kept back, if it did. The key's lock
// must show that the processes have ended.
func settleIfOutlived(tx *txn.Tx, attempt ledger.Record) (ledger.Record, error) {
	var outlived bool
	if err := tx.Store.LocalState(outlivedKey(attempt.ID), &outlived); err != nil || !outlived {
		return attempt, err
	}
	if err := settle(tx, attempt, ledger.Failed, true, ledger.Reason{}); err != nil {
		return attempt, err
	}
	return view.DecidingAttempt(tx, attempt.Key)
}
