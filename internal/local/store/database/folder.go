package database

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/baton/baton/internal/sys/fileinfo"
	"github.com/baton/baton/internal/sys/filelock"
)

// This file is for moving a store's folder as a whole.

// Lock keeps writers out of dir, which must exist, until unlock is called.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	return filelock.Lock(ctx, filepath.Join(dir, lockFile))
}

// Born returns when the database in dir was created, or zero if there is none.
func Born(dir string) time.Time { return fileinfo.Born(filepath.Join(dir, databaseFile)) }

// LastAppend returns when this clone last appended an event in dir, or zero if it never has.
func LastAppend(dir string) time.Time {
	info, err := os.Stat(filepath.Join(dir, witnessFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// IsOwnFile reports whether a file of a store's folder is the database's, and has no meaning beside another.
func IsOwnFile(name string) bool {
	return slices.Contains([]string{databaseFile, walFile, shmFile, lockFile, witnessFile}, name)
}

// Delete removes a store's folder. The witness goes first, so that what a crash leaves is no lost database.
func Delete(dir string) error {
	if err := os.Remove(filepath.Join(dir, witnessFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(dir)
}
