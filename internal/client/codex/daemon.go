package codex

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/baton/baton/internal/sys/userdirs"
)

// daemonInstalls are the folders from which the daemon may run, each with the file that it writes
// when it starts and removes when it stops.
var daemonInstalls = []struct{ folder, pidFile string }{
	{"/packages/app-server-daemon/", "daemon.pid"},
	{"/packages/standalone/", "app-server.pid"},
}

// daemon is [spec.Client.Daemon]. No variable names the daemon, and a sandbox hides a command's
// parents. But Codex puts folders of its own on the PATH, which show where it runs from.
func daemon(env userdirs.Env) (started time.Time, shared bool) {
	path := filepath.ToSlash(userdirs.Path(env))
	telling := strings.Contains(path, "/codex-path")
	for _, install := range daemonInstalls {
		if telling && !strings.Contains(path, install.folder) {
			continue
		}
		info, err := os.Stat(filepath.Join(home.Path(env), "app-server-daemon", install.pidFile))
		if err == nil {
			return info.ModTime(), true
		}
	}
	return time.Time{}, !telling
}
