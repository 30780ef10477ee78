// Package filelock lets processes take turns by locking a file.
//
// A lock is exclusive, also between the goroutines of one process. The kernel holds it, so it ends with
// its process however that ends, and child processes do not inherit it. The file is created empty, with
// mode 0600, in a folder that must exist. It is never removed, since two processes could then each lock
// a different file of the same name.
package filelock

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// ErrHeld says that someone else has the lock.
var ErrHeld = errors.New("the lock is held")

// retryInterval is short because most locks are held for only a few milliseconds.
const retryInterval = 2 * time.Millisecond

// Lock waits for the lock on the file at path. If ctx ends first, it returns the error of ctx.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	file := lockFile(path)
	if _, err := file.TryLockContext(ctx, retryInterval); err != nil {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}

// TryLock takes the lock on the file at path if it is free, and returns [ErrHeld] if it is not.
func TryLock(path string) (unlock func(), err error) {
	file := lockFile(path)
	taken, err := file.TryLock()
	if err != nil {
		return nil, err
	}
	if !taken {
		return nil, ErrHeld
	}
	return func() { _ = file.Close() }, nil
}

// ShareFolder waits until nobody has [LockFolder] on a folder. It needs no write access. Not every system
// can lock a folder, so both go on without the lock if they cannot have it. unlock may be called twice.
func ShareFolder(ctx context.Context, dir string) (unlock func()) {
	folder := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_, _ = folder.TryRLockContext(ctx, retryInterval)
	return func() { _ = folder.Close() }
}

// LockFolder waits until nobody has [ShareFolder] on a folder, and keeps them out.
func LockFolder(ctx context.Context, dir string) (unlock func()) {
	folder := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_, _ = folder.TryLockContext(ctx, retryInterval)
	return func() { _ = folder.Close() }
}

// lockFile opens for writing, so that a process which may only read fails here, before it starts its work.
func lockFile(path string) *flock.Flock {
	return flock.New(path, flock.SetPermissions(0o600), flock.SetFlag(os.O_CREATE|os.O_RDWR))
}
