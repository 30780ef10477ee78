package database

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/sys/filelock"
)

// A Damaged database is one that is being replaced. It is not migrated, so it may be of any earlier version.
type Damaged struct {
	Path string // of its file
	ctx  context.Context
	db   *sql.DB
}

// EachRow calls take with the rows of a query, up to the first that cannot be read.
func (d *Damaged) EachRow(query string, take func(row []any)) error {
	rows, err := d.db.QueryContext(d.ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	for rows.Next() {
		row := make([]any, len(columns))
		dest := make([]any, len(columns))
		for i := range row {
			dest[i] = &row[i]
		}
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		take(row)
	}
	return rows.Err()
}

// ReplaceIfDamaged replaces a database that is lost, or that SQLite finds damaged, with a new one that
// fill writes. It returns the folder in which it has kept the original files, or "" if the database was sound.
func ReplaceIfDamaged(ctx context.Context, dir string, fill func(*Tx, *Damaged) error) (original string, err error) {
	if !Exists(dir) {
		return "", nil
	}
	unlock, err := lock(ctx, dir)
	if err != nil {
		return "", ExplainWrite(dir, err)
	}
	defer unlock()

	gone := lost(dir)
	uri := fileURI(ctx, dir, readOnly)
	if gone {
		uri = inMemory // in which no query finds its table
	}
	db, err := sql.Open("sqlite", uri)
	if err != nil {
		return "", err
	}
	defer func() { _ = db.Close() }()
	if !gone {
		damaged, err := isDamaged(ctx, dir, db)
		if err != nil || !damaged {
			return "", explainRead(dir, err)
		}
	}
	old := &Damaged{Path: filepath.Join(dir, databaseFile), ctx: ctx, db: db}
	original, err = replace(ctx, dir, old, fill)
	return original, ExplainWrite(dir, err)
}

// isDamaged refuses a newer database, even a damaged one: this baton would leave out the tables that it does not know.
func isDamaged(ctx context.Context, dir string, db *sql.DB) (bool, error) {
	var version int
	err := db.QueryRowContext(ctx, `PRAGMA user_version`).Scan(&version)
	switch {
	case isCorrupt(err):
		return true, checkVersion(dir, versionInHeader(dir))
	case err != nil:
		return false, err
	case version < 0:
		return true, nil
	}
	if err := checkVersion(dir, version); err != nil {
		return false, err
	}

	var verdict string
	err = db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict)
	if err != nil && !isCorrupt(err) {
		return false, err
	}
	return verdict != "ok", nil
}

// versionInHeader reads the version from the start of a file that SQLite will not open, such as one that
// was cut short. It returns 0 if the header is damaged too.
func versionInHeader(dir string) int {
	const magic, versionAt = "SQLite format 3\x00", 60
	file, err := os.Open(filepath.Join(dir, databaseFile))
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	header := make([]byte, versionAt+4)
	if _, err := io.ReadFull(file, header); err != nil || string(header[:len(magic)]) != magic {
		return 0
	}
	return max(0, int(int32(binary.BigEndian.Uint32(header[versionAt:]))))
}

func replace(ctx context.Context, dir string, old *Damaged, fill func(*Tx, *Damaged) error) (string, error) {
	fresh := filepath.Join(dir, "salvage")
	defer func() { _ = os.RemoveAll(fresh) }()
	if err := os.RemoveAll(fresh); err != nil {
		return "", err
	}
	if err := Write(ctx, fresh, func(tx *Tx) error { return fill(tx, old) }); err != nil {
		return "", err
	}
	if err := old.db.Close(); err != nil {
		return "", err
	}
	waiting, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	unlock := filelock.LockFolder(waiting, dir) // see [opening]
	defer unlock()
	if err := waiting.Err(); err != nil {
		return "", err
	}
	return swap(dir, fresh)
}

// swap puts the database of fresh in the place of dir's, and returns the folder that has the old one.
// The old file is linked and then replaced, so that dir is never without one, which would read as an empty ledger.
func swap(dir, fresh string) (original string, err error) {
	original, err = os.MkdirTemp(dir, "damaged-")
	if err != nil {
		return "", err
	}
	steps := []struct {
		move           func(from, to string) error
		name, from, to string
	}{
		{os.Link, databaseFile, dir, original},
		{os.Rename, walFile, dir, original},
		{os.Rename, shmFile, dir, original},
		{os.Rename, databaseFile, fresh, dir},
		{os.Rename, walFile, fresh, dir},
		{os.Rename, shmFile, fresh, dir},
	}
	for _, step := range steps {
		err := step.move(filepath.Join(step.from, step.name), filepath.Join(step.to, step.name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return original, err
		}
	}
	syncFolder(dir)
	return original, nil
}

// syncFolder ignores errors, since not every system can flush a folder.
func syncFolder(dir string) {
	folder, err := os.Open(dir)
	if err != nil {
		return
	}
	_ = folder.Sync()
	_ = folder.Close()
}
