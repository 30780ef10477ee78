package claude

import (
	"os"
	"strconv"
)

// SandboxTemp returns what TMPDIR is in Claude Code's sandbox, in its later and its earlier versions.
// The rest of /tmp is closed there, and hooks run with the user's own TMPDIR.
func SandboxTemp() []string {
	return []string{"/tmp/claude-" + strconv.Itoa(os.Getuid()), "/tmp/claude"}
}
