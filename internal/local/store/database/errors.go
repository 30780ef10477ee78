package database

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/go-json-experiment/json"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

var (
	// ErrDamaged marks a row that does not decode.
	ErrDamaged = errors.New("a stored row is damaged")
	// ErrReadOnly marks the failure of a write to a store that the process may not write.
	ErrReadOnly = errors.New("it is read-only or closed to this user")
	// ErrFull marks a failure for want of space, or of a sound disk.
	ErrFull = errors.New("the disk is full")
	// ErrLost marks a store whose database is missing or empty, though it was written to.
	ErrLost = errors.New(databaseFile + " is missing or empty, though this clone has written to it")
)

// ExplainWrite turns a fault of the disk or the database, met while writing in dir, into an error
// that says what to do. Other errors, such as those of a transaction's own function, pass through.
func ExplainWrite(dir string, err error) error {
	advice := adviceFor(err)
	if advice == nil {
		return err
	}
	return fmt.Errorf("cannot write to the ledger in %s: nothing was changed: %w (%w)", dir, advice, err)
}

// explainRead is [ExplainWrite] for a read.
func explainRead(dir string, err error) error {
	advice := adviceFor(err)
	if advice == nil {
		return err
	}
	return fmt.Errorf("cannot read the ledger in %s: %w (%w)", dir, advice, err)
}

// adviceFor returns what the user can do about err, or nil if there is nothing to add.
func adviceFor(err error) error {
	code := sqliteCode(err)
	switch {
	case errors.Is(err, ErrReadOnly): // it is explained already
		return nil
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("%w; free some space and try again", ErrFull)
	case code == sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%w or failing; free some space and try again", ErrFull)
	case code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN, code == sqlite3.SQLITE_PERM,
		errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("%w; check its permissions, or set BATON_DIR to another folder", ErrReadOnly)
	case errors.Is(err, syscall.ENOTDIR):
		return errors.New("that path is not a folder; set BATON_DIR to one")
	case code == sqlite3.SQLITE_BUSY, errors.Is(err, context.DeadlineExceeded):
		return errors.New("another process has held it for too long; try again")
	case errors.Is(err, ErrLost):
		return errors.New("put a copy back, or run baton fsck --repair to go on with what is left")
	case isCorrupt(err):
		return errors.New("the database file is damaged; " +
			"baton fsck --repair salvages what can be read, and keeps the original")
	case code != 0, errors.Is(err, ErrDamaged):
		return errors.New("it may be damaged; run baton fsck")
	}
	return nil
}

// sqliteCode returns the primary result code of an error of SQLite's, and 0 for any other.
func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return 0
}

func isCorrupt(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB
}

// Decode reads a stored JSON value into v. That it does not decode is damage.
func Decode(data []byte, v any) error {
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}
