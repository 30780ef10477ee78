package fileinfo

import (
	"os"
	"syscall"
	"time"
)

func birth(_ string, info os.FileInfo) time.Time {
	return time.Unix(0, info.Sys().(*syscall.Win32FileAttributeData).CreationTime.Nanoseconds())
}

// IsOwn leaves it to the access lists, by which a user's folders are closed to others.
func IsOwn(os.FileInfo) bool { return true }

// inode is not in what Stat returns here, so the time of creation has to do.
func inode(os.FileInfo) uint64 { return 0 }
