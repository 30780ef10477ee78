//go:build unix

package worktree

import (
	"os"
	"syscall"
)

// ownFolders reports whether paths are folders of the user's on one file system, as git asks of a checkout.
func ownFolders(paths ...string) bool {
	var first syscall.Stat_t
	for i, path := range paths {
		var st syscall.Stat_t
		if err := syscall.Lstat(path, &st); err != nil {
			return false
		}
		if st.Mode&syscall.S_IFMT != syscall.S_IFDIR || int(st.Uid) != os.Geteuid() {
			return false
		}
		if i == 0 {
			first = st
		} else if st.Dev != first.Dev {
			return false
		}
	}
	return true
}
