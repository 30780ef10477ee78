package hooks

import (
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/ops/syncer"
)

// syncDue reports whether a hook should start a sync, and notes that it did in the time of
// [syncer.AutoFile]. A brief or a prompt starts one at most once a minute. Every stop starts one,
// since it may be the last.
func (a *call) syncDue() bool {
	if a.settings.Sync != config.SyncAuto || a.Subagent != "" || a.Kind == OnSubagent && !a.Mute {
		return false
	}
	path := filepath.Join(a.StoreDir, syncer.AutoFile)
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	now := time.Now()
	wanted := a.briefDue != "" || a.Kind == OnPrompt
	due := a.Kind == OnStop || wanted && now.Sub(info.ModTime()).Abs() > time.Minute
	if !due {
		return false
	}
	return os.Chtimes(path, now, now) == nil
}
