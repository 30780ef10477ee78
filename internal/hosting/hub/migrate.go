package hub

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"
)

// migrations holds N.sql for each version N of the schema. One that was released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrationLock is the number of the advisory lock: "baton" in ASCII.
const migrationLock int64 = 0x6261746f6e

// migrate applies the missing versions, all or none. Processes that start together take turns.
func (h *Hub) migrate(ctx context.Context) error {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	return h.transact(ctx, func(tx *sql.Tx) error {
		if h.postgres {
			if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
				return err
			}
		}
		if _, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)`); err != nil {
			return err
		}
		var version int
		if err := tx.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM migrations`).Scan(&version); err != nil {
			return err
		}
		if version > len(files) {
			return fmt.Errorf("its schema has version %d, and this baton knows up to %d; upgrade baton", version, len(files))
		}
		for version++; version <= len(files); version++ {
			script, err := migrations.ReadFile(fmt.Sprintf("migrations/%d.sql", version))
			if err == nil {
				_, err = tx.ExecContext(ctx, fmt.Sprintf("%sINSERT INTO migrations VALUES (%d)", script, version))
			}
			if err != nil {
				return fmt.Errorf("migration %d failed, and nothing was changed: %w", version, err)
			}
		}
		return nil
	})
}

// prepareFile makes an SQLite file private and puts it in WAL mode. SQLite does not
// wait for its turn to do that, so processes take turns by a lock beside it.
func (h *Hub) prepareFile(ctx context.Context, path string) error {
	turn := flock.New(path+".lock", flock.SetPermissions(0o600))
	if _, err := turn.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer func() { _ = turn.Close() }()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			return err
		}
	}
	_, err := h.writer.ExecContext(ctx, `PRAGMA journal_mode = wal`)
	return err
}
