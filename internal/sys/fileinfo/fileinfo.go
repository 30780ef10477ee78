// Package fileinfo tells what [os.FileInfo] has in another form on each system: a file's owner and its age.
package fileinfo

import (
	"os"
	"time"
)

// Born returns when a file was created, which a rename does not change. Where the file system does
// not record that, it is the time of its last change. It is zero if there is no such file.
func Born(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	if t := birth(path, info); t.Unix() > 0 {
		return t
	}
	return info.ModTime()
}

// IsOwnFolder reports whether path is a folder, and no link, that belongs to this user.
func IsOwnFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && IsOwn(info)
}
