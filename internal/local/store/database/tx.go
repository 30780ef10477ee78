package database

import (
	"context"
	"database/sql"
	"errors"
	"maps"
)

// A Tx is one transaction. It is valid only during the call that it was
// passed to, and is not safe for concurrent use.
type Tx struct {
	*connection
	ctx context.Context

	// Witness is saved after the commit, unless it is empty.
	Witness Witness
	// MigratedFrom is the version from which this transaction has migrated the schema, or 0.
	MigratedFrom int
	// IsNew says that this transaction has set the database up.
	IsNew bool

	durable     bool // the commit waits for the disk
	erasedText  bool
	addedEvents bool
}

// Dir returns the store's folder.
func (tx *Tx) Dir() string { return tx.dir }

// MarkErased says that the transaction erased text, so the WAL must be emptied after the commit.
func (tx *Tx) MarkErased() { tx.erasedText = true }

// MarkEventsAdded says that the transaction added events. After a durable commit they
// are moved from the WAL into the database's own file.
func (tx *Tx) MarkEventsAdded() { tx.addedEvents = true }

func (tx *Tx) commit() error {
	if err := tx.Exec(`COMMIT`); err != nil {
		return err
	}
	tx.savingWitness.Go(func() { tx.Witness.save(tx.dir) })
	if tx.erasedText {
		return tx.truncateWAL()
	}
	if tx.durable && tx.addedEvents {
		// Closing does this too, but not while a hook holds the store. If it fails, they are safe in the WAL.
		_ = tx.Exec(`PRAGMA wal_checkpoint(PASSIVE)`)
	}
	return nil
}

// rollback does nothing after a commit.
func (tx *Tx) rollback() {
	_, _ = tx.conn.ExecContext(context.WithoutCancel(tx.ctx), `ROLLBACK`)
}

// truncateWAL drops the old page images, which still hold erased text.
func (tx *Tx) truncateWAL() error {
	var busy, frames, moved int
	err := tx.conn.QueryRowContext(tx.ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames, &moved)
	if err != nil || busy != 0 {
		return errors.New("the redaction is recorded, but the text may still be in the database's journal; " +
			"free some disk space or let other baton processes end, then run the command again")
	}
	return nil
}

// Try calls fn. If that fails, what it did is undone and the transaction can go on.
func (tx *Tx) Try(fn func() error) error {
	if err := tx.Exec(`SAVEPOINT try`); err != nil {
		return err
	}
	witness := maps.Clone(tx.Witness)
	failure := fn()
	if failure != nil {
		tx.Witness = witness
		if err := tx.Exec(`ROLLBACK TO try`); err != nil {
			return err
		}
	}
	if err := tx.Exec(`RELEASE try`); err != nil {
		return err
	}
	return failure
}

// prepare is where a transaction notices that its context has ended. Statements run
// without the context, which would cost a goroutine each.
func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if err := tx.ctx.Err(); err != nil {
		return nil, err
	}
	if stmt := tx.prepared[query]; stmt != nil {
		return stmt, nil
	}
	stmt, err := tx.conn.PrepareContext(tx.ctx, query)
	if err != nil {
		return nil, err
	}
	tx.prepared[query] = stmt
	return stmt, nil
}

// Exec runs one statement.
func (tx *Tx) Exec(query string, args ...any) error {
	stmt, err := tx.prepare(query)
	if err != nil {
		return err
	}
	_, err = stmt.Exec(args...)
	return err
}

// Script runs several statements that take no arguments.
func (tx *Tx) Script(statements string) error {
	_, err := tx.conn.ExecContext(tx.ctx, statements)
	return err
}

// Each calls scan for every row. scan must not run the same query.
func (tx *Tx) Each(query string, args []any, scan func(*sql.Rows) error) error {
	stmt, err := tx.prepare(query)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Row scans the first row into dest, and reports whether there was one.
func (tx *Tx) Row(query string, args []any, dest ...any) (found bool, err error) {
	stmt, err := tx.prepare(query)
	if err != nil {
		return false, err
	}
	err = stmt.QueryRow(args...).Scan(dest...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}
