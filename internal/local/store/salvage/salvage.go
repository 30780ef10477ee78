// Package salvage makes a sound store from what can still be read of a damaged one.
package salvage

import (
	"context"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/local/store/archive"
	"github.com/baton/baton/internal/local/store/carve"
	"github.com/baton/baton/internal/local/store/database"
)

// localTables are copied as far as they can be read. The logs' heads are not: each log may
// have lost its end, so the clone starts new ones. Nor is what remotes have, so that the
// next sync fetches everything, and with it what was lost.
var localTables = []string{
	"signatures", "sessions", "steps", "archive", "erased", "watches", "worktrees",
	"runs", "proofs", "manifests", "leaves", "spooled",
}

// Result says what [Database] did.
type Result struct {
	Original string // the folder that has the damaged files; "" if the database was sound
	Events   int
	Partial  bool // some of the trail, or of what ran here, could not be read
}

// Database replaces a database that is lost, or that SQLite finds damaged, with one that has every event and
// body which can still be read from it, and keeps the original in a folder beside it.
func Database(ctx context.Context, dir string) (Result, error) {
	var s Result
	original, err := database.ReplaceIfDamaged(ctx, dir, s.fill)
	s.Original = original
	return s, err
}

func (s *Result) fill(db *database.Tx, old *database.Damaged) error {
	found, err := readRecord(old)
	if err != nil {
		return err
	}
	tx := store.Within(db)
	s.Events, err = tx.InsertRecord(found)
	if err != nil {
		return err
	}
	complete := copyLocalTables(db, old)
	dropped, err := archive.DropDamaged(db)
	if err != nil {
		return err
	}
	s.Partial = !complete || dropped
	if err := tidyLocalTables(db, s.Partial); err != nil {
		return err
	}
	return tx.Reindex()
}

// readRecord returns, by hash, every event and body that is still intact. It asks SQLite, which knows
// what is in the WAL, and also reads the pages themselves, which have what SQLite cannot reach.
func readRecord(old *database.Damaged) (map[ledger.Hash][]byte, error) {
	found := map[ledger.Hash][]byte{}
	take := func(data []byte) { found[ledger.Sum(data)] = data }
	for _, table := range []string{"events", "bodies"} {
		// An error is to be expected here, and only ends the rows early.
		_ = old.EachRow(`SELECT hash, data FROM `+table, func(row []any) {
			data, _ := row[1].(string)
			if row[0] == string(ledger.Sum([]byte(data))) {
				take([]byte(data))
			}
		})
	}
	return found, carve.Database(old.Path, take)
}

// copyLocalTables copies each row that it can, and reports whether that was all of them.
func copyLocalTables(db *database.Tx, old *database.Damaged) (complete bool) {
	complete = true
	for _, table := range localTables {
		err := old.EachRow(`SELECT * FROM `+table, func(row []any) {
			insert := `INSERT INTO ` + table + ` VALUES (?` + strings.Repeat(`,?`, len(row)-1) + `)`
			if err := db.Exec(insert, row...); err != nil {
				complete = false
			}
		})
		isOlder := err != nil && table == "archive" && strings.Contains(err.Error(), "no such table") // than version 4
		if err != nil && !isOlder {
			complete = false
		}
	}
	return complete
}

// tidyLocalTables drops the copied rows that are damaged, or that would mislead without the ones that were lost.
func tidyLocalTables(db *database.Tx, partial bool) error {
	script := `DELETE FROM sessions WHERE NOT json_valid(data);
		DELETE FROM watches WHERE NOT json_valid(data);
		DELETE FROM steps WHERE session NOT IN (SELECT n FROM sessions);
		DELETE FROM archive WHERE session NOT IN (SELECT n FROM sessions);`
	if partial {
		// Transcripts are read again from their start, for the steps that were lost. And a claim
		// must not be verified by an earlier run, if the one that refuted it is gone.
		script += `UPDATE sessions SET data = json_remove(data, '$.cursors'); DELETE FROM proofs;
			DELETE FROM watches WHERE key = '` + store.SettledKey + `';`
	}
	return db.Script(script)
}
