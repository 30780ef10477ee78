package hooks

import (
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/local/config"
	"github.com/baton/baton/internal/ops/syncer"
)

// syncDue reports whether a hook should start a sync, and notes that it did. Every stop
// does, since it may be the last.
func (a *call) syncDue() bool {
	if a.settings.Sync != config.SyncAuto || a.Subagent != "" || a.Kind == OnSubagent && !a.Mute {
		return false
	}
	path, now := filepath.Join(a.StoreDir, syncer.AutoFile), time.Now()
	info, err := os.Stat(path)
	due := err == nil && (a.Kind == OnStop || (a.briefDue != "" || a.Kind == OnPrompt) && now.Sub(info.ModTime()).Abs() > time.Minute)
	return due && os.Chtimes(path, now, now) == nil
}
