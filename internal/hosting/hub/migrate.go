package hub

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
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
		version, err := schemaVersion(ctx, tx)
		if err != nil {
			return err
		}
		latest := len(files)
		if version > latest {
			return fmt.Errorf("its schema has version %d, and this baton knows up to %d; upgrade baton",
				version, latest)
		}
		for next := version + 1; next <= latest; next++ {
			if err := applyMigration(ctx, tx, next); err != nil {
				return fmt.Errorf("migration %d failed, and nothing was changed: %w", next, err)
			}
		}
		return nil
	})
}

// schemaVersion returns the last migration that was applied, or 0 for a new database.
func schemaVersion(ctx context.Context, tx *sql.Tx) (int, error) {
	_, err := tx.ExecContext(ctx, `CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)`)
	if err != nil {
		return 0, err
	}
	var version int
	err = tx.QueryRowContext(ctx, `SELECT coalesce(max(version), 0) FROM migrations`).Scan(&version)
	return version, err
}

func applyMigration(ctx context.Context, tx *sql.Tx, version int) error {
	script, err := migrations.ReadFile(fmt.Sprintf("migrations/%d.sql", version))
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, fmt.Sprintf("%sINSERT INTO migrations VALUES (%d)", script, version))
	return err
}
