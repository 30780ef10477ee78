package evidence

import (
	"context"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/local/receipt"
	"github.com/baton/baton/internal/ops/txn"
)

// windDown is ample time for the processes of a killed baton's command to be ended.
const windDown = 15 * time.Second

// takeTurn waits until no earlier rerun of the command in its folder has a process left, and
// gives the command the lock that keeps the next one waiting.
func (c *checkRun) takeTurn(ctx context.Context, l *txn.Ledger) (release func(), _ error) {
	line := shell.Line(c.command.Argv...)
	path := filepath.Join(l.StoreDir, "checks", string(ledger.Sum([]byte(c.command.Dir+"\x00"+line))))
	if receipt.Held(path) {
		l.Notify("waiting for an earlier run of %s to end", line)
	}
	lock, err := receipt.AcquireWithin(ctx, path, c.command.Timeout+windDown)
	switch {
	case lock != nil:
		c.command.Lock = lock
		return lock.Release, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return func() {}, nil //nolint:nilerr // a sandbox may forbid the lock, and still allow the command
	}
	return nil, ledger.Refusedf("an earlier run of %s has not ended; wait for it, or stop it first", line)
}
