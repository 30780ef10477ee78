//go:build unix

package fileinfo

import (
	"os"
	"syscall"
)

// IsOwn reports whether a file belongs to this user.
func IsOwn(info os.FileInfo) bool { return int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() }

func inode(info os.FileInfo) uint64 { return info.Sys().(*syscall.Stat_t).Ino }
