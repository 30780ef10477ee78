package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/ledger"
)

// A Tx is one transaction. It is valid only during the call that it was
// passed to, and is not safe for concurrent use.
type Tx struct {
	*connection
	ctx  context.Context
	seen map[int64]*ledger.Record // see recordsAt

	witness witness // read at the first append, and saved after the commit
	erased  bool    // text was erased, so the WAL must be truncated
	// If both hold, the commit is followed by moving the new events into the database's own file.
	durable, grown bool
}

// Once calls fn unless a call with the same id has succeeded before. If fn fails,
// what it did is undone and the transaction can go on.
func (tx *Tx) Once(id string, fn func() error) error {
	if done, err := one[bool](tx, `SELECT 1 FROM spooled WHERE id = ?`, id); err != nil || done {
		return err
	}
	if err := tx.exec(`SAVEPOINT once`); err != nil {
		return err
	}
	witness := maps.Clone(tx.witness)
	if err := fn(); err != nil {
		tx.witness = witness
		return cmp.Or(tx.exec(`ROLLBACK TO once`), tx.exec(`RELEASE once`), err)
	}
	return cmp.Or(tx.exec(`INSERT INTO spooled VALUES (?)`, id), tx.exec(`RELEASE once`))
}

// prepare is where a transaction notices that its context has ended. Statements run
// without that, which would cost a goroutine each.
func (tx *Tx) prepare(query string) (*sql.Stmt, error) {
	if err := tx.ctx.Err(); err != nil {
		return nil, err
	}
	if stmt := tx.prepared[query]; stmt != nil {
		return stmt, nil
	}
	stmt, err := tx.conn.PrepareContext(tx.ctx, query)
	if err == nil {
		tx.prepared[query] = stmt
	}
	return stmt, err
}

func (tx *Tx) exec(query string, args ...any) error {
	clear(tx.seen)
	stmt, err := tx.prepare(query)
	if err == nil {
		_, err = stmt.Exec(args...)
	}
	return err
}

// each calls scan for every row. scan must not run the same query.
func (tx *Tx) each(query string, args []any, scan func(*sql.Rows) error) error {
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

// row scans the first row into dest, and reports whether there was one.
func (tx *Tx) row(query string, args []any, dest ...any) (bool, error) {
	stmt, err := tx.prepare(query)
	if err != nil {
		return false, err
	}
	if err = stmt.QueryRow(args...).Scan(dest...); errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// one returns the single value of a query, or zero if it has no row.
func one[T any](tx *Tx, query string, args ...any) (T, error) {
	var v T
	_, err := tx.row(query, args, &v)
	return v, err
}

// column returns the first column of every row.
func column[T any](tx *Tx, query string, args ...any) ([]T, error) {
	var list []T
	err := tx.each(query, args, func(rows *sql.Rows) error {
		var v T
		err := rows.Scan(&v)
		list = append(list, v)
		return err
	})
	return list, err
}

// encode returns v as JSON. It is given only plain data, so it cannot fail.
func encode(v any) string {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(fmt.Sprintf("store: cannot encode %T: %v", v, err))
	}
	return string(data)
}

func decode(data []byte, v any) error {
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	return nil
}
