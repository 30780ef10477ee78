package hook

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/baton/baton/internal/local/hooklog"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/syncer"
	"github.com/baton/baton/internal/ops/txn"
)

// A hook syncs through "baton hook baton sync", and has past sessions read through "baton hook baton history".
// Each is a process of its own, with no terminal and none of the hook's pipes, which a client would wait for.
const (
	selfClient         = "baton"
	syncEvent          = "sync"
	historyEvent       = "history"
	backgroundDeadline = 5 * time.Minute
)

func startInBackground(event, dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(self, "hook", selfClient, event)
	cmd.Dir, cmd.SysProcAttr = dir, detached()
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start baton hook %s %s: %w", selfClient, event, err)
	}
	return cmd.Process.Release()
}

// inBackground has nobody to tell, so its faults go to the log, where baton doctor finds them.
func (c *call) inBackground() {
	ctx, cancel := context.WithTimeout(context.Background(), backgroundDeadline)
	defer cancel()
	l, err := ops.Open(ctx, txn.Options{})
	if err != nil {
		c.fault(err)
		return
	}
	c.log.Store(hooklog.Log(l.StoreDir))
	c.secrets.Store(l.Secrets)
	var synced syncer.Synced
	if c.event == historyEvent {
		err = history.Update(ctx, l)
	} else {
		synced, err = syncer.Sync(ctx, l, syncer.Options{Auto: true})
	}
	if err != nil {
		c.fault(err)
	}
	for _, log := range synced.SetAside {
		c.fault(fmt.Errorf("the log %q is set aside: %s; %s", log.Log, log.Reason, log.Fix))
	}
}
