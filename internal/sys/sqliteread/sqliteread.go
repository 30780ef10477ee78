// Package sqliteread reads another program's SQLite database, which that may go on writing.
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
	Tx *sql.Tx
	db *sql.DB
}

// Open never writes to the database at path.
func Open(path string) (Snapshot, error) {
	s, err := begin(path, "mode=ro")
	if _, logErr := os.Stat(path + "-wal"); err != nil && errors.Is(logErr, fs.ErrNotExist) {
		// Even a reader makes files beside a database, which a sandbox may forbid.
		// With no log there is no writer, so it can do without them.
		s, err = begin(path, "mode=ro&immutable=1")
	}
	if err != nil {
		return s, fmt.Errorf("cannot read the database %s: %w", path, err)
	}
	return s, nil
}

func begin(path, mode string) (s Snapshot, err error) {
	if path, err = filepath.Abs(path); err != nil {
		return s, err
	}
	path = "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // also before a drive letter
	uri := url.URL{Scheme: "file", Path: path, RawQuery: mode + "&_pragma=busy_timeout(2000)&_pragma=temp_store(memory)&_pragma=trusted_schema(off)"}
	if s.db, err = sql.Open("sqlite", uri.String()); err != nil {
		return s, err
	}
	if s.Tx, err = s.db.Begin(); err == nil {
		_, err = s.Tx.Exec(`PRAGMA schema_version`) // the first read fixes the moment
	}
	if err != nil {
		s.Close()
	}
	return s, err
}

// Close lets the database go.
func (s Snapshot) Close() {
	if s.Tx != nil {
		_ = s.Tx.Rollback()
	}
	_ = s.db.Close()
}
