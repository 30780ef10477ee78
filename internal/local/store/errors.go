package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// errDamaged marks a row that does not decode.
var errDamaged = errors.New("a stored row is damaged")

// ErrReadOnly marks the failure of a write to a store that the process may not write.
var ErrReadOnly = errors.New("it is read-only or closed to this user")

// ErrFull marks a failure for want of space, or of a sound disk.
var ErrFull = errors.New("the disk is full")

// ErrLost marks a store whose database is missing or empty, though it was written to.
var ErrLost = errors.New(databaseFile + " is missing or empty, though this clone has written to it")

// Explain says what to do about a failure to write a file in a store's folder.
func Explain(dir string, err error) error { return explain(dir, "write to", err) }

func codeOf(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func isCorrupt(err error) bool {
	return codeOf(err) == sqlite3.SQLITE_CORRUPT || codeOf(err) == sqlite3.SQLITE_NOTADB
}

// explain turns a fault of the disk or the database into an error that says
// what to do. The errors of a transaction's own function pass through.
func explain(dir, verb string, err error) error {
	code := codeOf(err)
	var advice error
	switch {
	case errors.Is(err, ErrReadOnly):
		return err
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		advice = fmt.Errorf("%w; free some space and try again", ErrFull)
	case code == sqlite3.SQLITE_IOERR:
		advice = fmt.Errorf("%w or failing; free some space and try again", ErrFull)
	case code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN, code == sqlite3.SQLITE_PERM,
		errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		advice = fmt.Errorf("%w; check its permissions, or set BATON_DIR to another folder", ErrReadOnly)
	case errors.Is(err, syscall.ENOTDIR):
		advice = errors.New("that path is not a folder; set BATON_DIR to one")
	case code == sqlite3.SQLITE_BUSY, errors.Is(err, context.DeadlineExceeded):
		advice = errors.New("another process has held it for too long; try again")
	case errors.Is(err, ErrLost):
		advice = errors.New("put a copy back, or run baton fsck --repair to go on with what is left")
	case isCorrupt(err):
		advice = errors.New("the database file is damaged; baton fsck --repair salvages what can be read, and keeps the original")
	case code != 0, errors.Is(err, errDamaged):
		advice = errors.New("it may be damaged; run baton fsck")
	default:
		return err
	}
	if verb != "read" {
		advice = fmt.Errorf("nothing was changed: %w", advice)
	}
	return fmt.Errorf("cannot %s the ledger in %s: %w (%w)", verb, dir, advice, err)
}
