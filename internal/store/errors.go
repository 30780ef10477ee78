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

// explain turns a fault of the disk or the database into an error that says
// what to do. The errors of a transaction's own function pass through.
func explain(dir, verb string, err error) error {
	code := 0
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		code = e.Code() & 0xff
	}
	var advice string
	switch {
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		advice = "the disk is full; free some space and try again"
	case code == sqlite3.SQLITE_IOERR:
		advice = "the disk is full or failing; free some space and try again"
	case code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN, code == sqlite3.SQLITE_PERM,
		errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		advice = "it is read-only or closed to this user; check its permissions, or set BATON_DIR to another folder"
	case errors.Is(err, syscall.ENOTDIR):
		advice = "that path is not a folder; set BATON_DIR to one"
	case code == sqlite3.SQLITE_BUSY, errors.Is(err, context.DeadlineExceeded):
		advice = "another process has held it for too long; try again"
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		advice = "the database file is damaged; keep a copy of the folder, and restore it from a backup"
	case code != 0, errors.Is(err, errDamaged):
		advice = "it may be damaged; run baton fsck"
	default:
		return err
	}
	if verb != "read" {
		advice = "nothing was changed: " + advice
	}
	return fmt.Errorf("cannot %s the ledger in %s: %s (%w)", verb, dir, advice, err)
}
