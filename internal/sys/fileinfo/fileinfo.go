// Package fileinfo tells what [os.FileInfo] has in another form on each system: a file's owner, age and identity.
package fileinfo

import (
	"fmt"
	"os"
	"time"
)

// Born returns when a file was created, which a rename does not change. Where the file system does
// not record that, it is the time of its last change. It is zero if there is no such file.
func Born(path string) time.Time {
	if t := Created(path); !t.IsZero() {
		return t
	}
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Created is [Born], but is zero where the file system does not record it.
func Created(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	if t := birth(path, info); t.Unix() > 0 {
		return t
	}
	return time.Time{}
}

// ID returns a name for a file that a rename does not change, and that a copy does not share.
// It is "" if there is no such file, or if the file system cannot tell it from a later one.
func ID(path string) string {
	info, err := os.Stat(path)
	created := Created(path)
	if err != nil || created.IsZero() {
		return ""
	}
	return fmt.Sprintf("%d-%d", inode(info), created.UnixNano())
}

// IsOwnFolder reports whether path is a folder, and no link, that belongs to this user.
func IsOwnFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && IsOwn(info)
}
