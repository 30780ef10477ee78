package receipt

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/sys/procgroup"
)

// A Lock says that a command is running. The kernel holds it, for baton, the command and every
// process that the command started. So it is free only when all have ended, even if some were killed.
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
		if taken && !heldWithoutFile(path) {
			return &Lock{f}, nil
		}
		time.Sleep(5 * time.Millisecond)
	}
	_ = f.Close()
	return nil, err
}

// AcquireWithin keeps trying to take a lock. It returns nil if the lock is still held after wait.
func AcquireWithin(ctx context.Context, path string, wait time.Duration) (*Lock, error) {
	deadline := time.Now().Add(wait)
	for time.Now().Before(deadline) {
		lock, err := Acquire(path)
		if lock != nil || err != nil {
			return lock, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// File returns the open file that has the lock, for another process to share. It is nil for a nil lock.
func (l *Lock) File() *os.File {
	if l == nil {
		return nil
	}
	return l.file
}

// Release lets go of this process's hold on the lock.
func (l *Lock) Release() {
	if tether := l.file.Name() + tetherSuffix; !tethered(tether) {
		_ = os.Remove(tether) // a FIFO would block whatever reads all the files of the folder
	}
	_ = l.file.Close()
}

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
	return !free || heldWithoutFile(path)
}

// heldWithoutFile reports whether a process that lacks the locked file still counts as its holder.
func heldWithoutFile(path string) bool {
	return tethered(path+tetherSuffix) || len(procgroup.Holders(path)) > 0
}

const tetherSuffix = ".tether"

// Tether is for a program that cannot lock a file. It returns the path of a FIFO: the lock at path counts
// as held while any process has that open for reading. It returns "" where no FIFO can be made.
func Tether(path string) string {
	if !makeTether(path + tetherSuffix) {
		return ""
	}
	return path + tetherSuffix
}
