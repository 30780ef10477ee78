// Package sqliteread reads another program's SQLite database, which that program may go on writing.
package sqliteread

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	_ "modernc.org/sqlite" // the driver
)

// A Snapshot is a database at one moment.
type Snapshot struct {
	Path string // as it was given
	Tx   *sql.Tx
	db   *sql.DB
}

// pragmas make a reader wait for a writer's lock, write no temporary files, and distrust the schema.
const pragmas = "&_pragma=busy_timeout(2000)&_pragma=temp_store(memory)&_pragma=trusted_schema(off)"

// Open returns a snapshot of the database at path, to which it never writes.
func Open(path string) (Snapshot, error) {
	s, err := begin(path, "mode=ro")
	if err != nil && lacksLog(path) {
		// Even a reader makes files beside a database, which a sandbox may forbid.
		// With no log there is no writer, so it can do without them.
		s, err = begin(path, "mode=ro&immutable=1")
	}
	if err != nil {
		return s, fmt.Errorf("cannot read the database %s: %w", path, err)
	}
	return s, nil
}

// lacksLog reports whether there is no write-ahead log beside a database.
func lacksLog(path string) bool {
	_, err := os.Stat(path + "-wal")
	return errors.Is(err, fs.ErrNotExist)
}

func begin(path, mode string) (Snapshot, error) {
	abs, err := filepath.Abs(path)
	if err != nil {
		return Snapshot{}, err
	}
	uri := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/"), // a drive letter needs the slash too
		RawQuery: mode + pragmas,
	}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return Snapshot{}, err
	}
	s := Snapshot{Path: path, db: db}
	s.Tx, err = db.Begin()
	if err != nil {
		s.Close()
		return s, err
	}
	// A transaction sees the database as it is at the first read.
	if _, err := s.Tx.Exec(`PRAGMA schema_version`); err != nil {
		s.Close()
		return s, err
	}
	return s, nil
}

// Close ends the snapshot and closes the database.
func (s Snapshot) Close() {
	if s.Tx != nil {
		_ = s.Tx.Rollback()
	}
	_ = s.db.Close()
}
