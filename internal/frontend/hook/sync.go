package hook

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/baton/baton/internal/local/hooklog"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// A hook syncs through "baton hook baton sync": a process of its own, with no terminal and
// none of the hook's pipes, which a client would wait for.
const (
	selfClient   = "baton"
	syncEvent    = "sync"
	syncDeadline = 5 * time.Minute
)

func startSync(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "hook", selfClient, syncEvent)
	cmd.Dir, cmd.SysProcAttr = dir, detached()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start a sync: %w", err)
	}
	return cmd.Process.Release()
}

// sync has nobody to tell, so its faults go to the log, where baton doctor finds them.
func (c *call) sync() {
	ctx, cancel := context.WithTimeout(context.Background(), syncDeadline)
	defer cancel()
	l, err := ops.Open(ctx, txn.Options{})
	if err != nil {
		c.fault(err)
		return
	}
	c.log.Store(hooklog.Log(l.StoreDir))
	c.secrets.Store(l.Secrets)
	synced, err := syncer.Sync(ctx, l, syncer.Options{Auto: true})
	if err != nil {
		c.fault(err)
	}
	for _, log := range synced.SetAside {
		c.fault(fmt.Errorf("the log %q is set aside: %s; %s", log.Log, log.Reason, log.Fix))
	}
}
