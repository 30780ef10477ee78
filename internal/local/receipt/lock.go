package receipt

import (
	"os"
	"path/filepath"
	"time"
)

// A Lock says that a command is running. The kernel holds it, for baton and for
// the command, so it is free exactly when both have ended, even if they were killed.
type Lock struct{ file *os.File }

// Acquire takes the lock at path, or returns nil if a command holds it.
func Acquire(path string) (*Lock, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	// [Held] takes the lock for an instant, so one failure does not show that a command has it.
	for range 10 {
		var taken bool
		taken, err = tryLock(f, true)
		if taken {
			return &Lock{f}, nil
		}
		time.Sleep(5 * time.Millisecond)
	}
	_ = f.Close()
	return nil, err
}

// File returns the open file that has the lock, for another process to share.
func (l *Lock) File() *os.File { return l.file }

// Release lets go of this process's hold on the lock.
func (l *Lock) Release() { _ = l.file.Close() }

// Held reports whether a command holds the lock at path. It needs no write access.
func Held(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }()
	free, err := tryLock(f, false)
	if err != nil {
		return false
	}
	return !free
}
