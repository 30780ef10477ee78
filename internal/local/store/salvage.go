package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

// localTables are copied as far as they can be read. The logs' heads are not: each log may
// have lost its end, so the clone starts new ones. Nor is what remotes have, so that the
// next sync fetches everything, and with it what was lost.
var localTables = []string{"signatures", "sessions", "steps", "erased", "watches", "worktrees", "runs", "proofs", "manifests", "leaves", "spooled"}

// Salvaged says what [Salvage] did.
type Salvaged struct {
	Original string // the folder that has the damaged files; "" if the database was sound
	Events   int
	Partial  bool // some of the trail, or of what ran here, could not be read
}

// Salvage replaces a database that is lost, or that SQLite finds damaged, with one that has every event and
// body which can still be read from it, and keeps the original in a folder beside it.
func Salvage(ctx context.Context, dir string) (s Salvaged, err error) {
	if !Exists(dir) {
		return s, nil
	}
	unlock, err := lock(ctx, dir)
	if err != nil {
		return s, Explain(dir, err)
	}
	defer unlock()
	uri, gone := fileURI(ctx, dir, "mode=ro"), lost(dir)
	if gone {
		uri = memory // in which no query finds its table
	}
	old, err := sql.Open("sqlite", uri)
	if err != nil {
		return s, err
	}
	defer func() { _ = old.Close() }()
	var verdict string
	if err := old.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); verdict == "ok" && !gone || err != nil && !isCorrupt(err) {
		return s, explain(dir, "read", err)
	}
	fresh := filepath.Join(dir, "salvage")
	defer func() { _ = os.RemoveAll(fresh) }()
	if err = os.RemoveAll(fresh); err == nil {
		err = Write(ctx, fresh, func(tx *Tx) error { return s.fill(tx, old, filepath.Join(dir, databaseFile)) })
	}
	if err = cmp.Or(err, old.Close()); err == nil {
		s.Original, err = swap(dir, fresh)
	}
	return s, Explain(dir, err)
}

func (s *Salvaged) fill(tx *Tx, old *sql.DB, path string) error {
	found := map[ledger.Hash][]byte{}
	take := func(data []byte) { found[ledger.Sum(data)] = data }
	// SQLite knows what is in the journal, and the pages know what SQLite cannot reach.
	for _, table := range []string{"events", "bodies"} {
		_ = eachRow(tx.ctx, old, `SELECT hash, data FROM `+table, func(row []any) {
			if data, _ := row[1].(string); row[0] == string(ledger.Sum([]byte(data))) {
				take([]byte(data))
			}
		})
	}
	err := carveFiles(path, take)
	if err != nil {
		return err
	}

	var events []ledger.Event
	for _, data := range found {
		if e, err := ledger.ParseEvent(data); err == nil {
			events = append(events, e)
		}
	}
	slices.SortFunc(events, ledger.Compare)
	for i := 0; i < len(events) && err == nil; i++ {
		err = tx.insert(events[i])
		for _, hash := range ledger.BodiesOf(events[i : i+1]) {
			if body := found[hash]; body != nil && err == nil {
				err = tx.exec(`INSERT OR IGNORE INTO bodies VALUES (?, ?)`, hash, string(body))
			}
		}
	}
	if s.Events = len(events); err != nil {
		return err
	}
	return cmp.Or(s.copyLocal(tx, old), tx.Reindex())
}

func (s *Salvaged) copyLocal(tx *Tx, old *sql.DB) error {
	for _, table := range localTables {
		err := eachRow(tx.ctx, old, `SELECT * FROM `+table, func(row []any) {
			s.Partial = tx.exec(`INSERT INTO `+table+` VALUES `+placeholders(len(row)), row...) != nil || s.Partial
		})
		s.Partial = s.Partial || err != nil
	}
	err := cmp.Or(tx.exec(`DELETE FROM sessions WHERE NOT json_valid(data)`), tx.exec(`DELETE FROM watches WHERE NOT json_valid(data)`),
		tx.exec(`DELETE FROM steps WHERE session NOT IN (SELECT n FROM sessions)`))
	if err != nil || !s.Partial {
		return err
	}
	// Transcripts are read again from their start, for the steps that were lost. And a claim
	// must not be verified by an earlier run, if the one that refuted it is gone.
	return cmp.Or(tx.exec(`UPDATE sessions SET data = json_remove(data, '$.cursors')`), tx.exec(`DELETE FROM proofs`))
}

// eachRow calls take with the rows of a query, up to the first that cannot be read.
func eachRow(ctx context.Context, db *sql.DB, query string, take func(row []any)) error {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return err
	}
	defer rows.Close()
	names, err := rows.Columns()
	for err == nil && rows.Next() {
		row, into := make([]any, len(names)), make([]any, len(names))
		for i := range row {
			into[i] = &row[i]
		}
		if err = rows.Scan(into...); err == nil {
			take(row)
		}
	}
	return cmp.Or(err, rows.Err())
}

// swap puts the database of fresh in the place of dir's. At no moment has dir none,
// which would read as an empty ledger.
func swap(dir, fresh string) (original string, err error) {
	if original, err = os.MkdirTemp(dir, "damaged-"); err != nil {
		return "", err
	}
	const journal, shared = databaseFile + "-wal", databaseFile + "-shm"
	for _, step := range []struct {
		move           func(from, to string) error
		name, from, to string
	}{
		{os.Link, databaseFile, dir, original}, {os.Rename, journal, dir, original}, {os.Rename, shared, dir, original},
		{os.Rename, databaseFile, fresh, dir}, {os.Rename, journal, fresh, dir}, {os.Rename, shared, fresh, dir},
	} {
		if err := step.move(filepath.Join(step.from, step.name), filepath.Join(step.to, step.name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return original, err
		}
	}
	if folder, err := os.Open(dir); err == nil { // not every system can flush a folder
		_, _ = folder.Sync(), folder.Close()
	}
	return original, nil
}
