// Package hub is the server's durable store, in SQLite or PostgreSQL.
//
// It keeps each project's events in the order of their arrival, with their bodies
// and signed heads, and the server's tokens, replies and keys. It folds nothing and
// knows no rule of the ledger. Any number of processes may share one.
//
// What a restore of the hub must not undo is also a [Note], of which each [Journal] has a copy.
package hub

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/baton/baton/internal/core/ledger"
)

// maxConnections is how many one process opens at most.
const maxConnections = 16

// A Hub is an open store. It is safe for concurrent use.
type Hub struct {
	db *sql.DB
	// writer is db on PostgreSQL. On SQLite it has one connection, for which this
	// process's writers queue.
	writer   *sql.DB
	postgres bool
}

// Open connects to a postgres:// URL, or to the SQLite file at a path, which it
// creates if need be. It brings the schema up to date.
func Open(ctx context.Context, where string) (*Hub, error) {
	var open func(context.Context, string) (*Hub, error)
	scheme, _, isURL := strings.Cut(where, "://")
	switch {
	case scheme == "postgres", scheme == "postgresql":
		open = openPostgres
	case isURL, where == "":
		return nil, ledger.Invalidf("a database is a postgres:// URL, or the path of an SQLite file")
	default:
		open = openSQLite
	}
	h, err := open(ctx, where)
	if err != nil {
		return nil, fmt.Errorf("cannot open the database: %w", err)
	}
	h.db.SetMaxOpenConns(maxConnections)
	h.db.SetMaxIdleConns(maxConnections)
	if err := h.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database: %w", err), h.Close())
	}
	return h, nil
}

func openPostgres(_ context.Context, where string) (*Hub, error) {
	config, err := pgx.ParseConfig(where)
	if err != nil { // it is not passed on, since it may quote a password
		return nil, ledger.Invalidf("its URL is malformed; the form is postgres://USER@HOST:PORT/NAME")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	db := stdlib.OpenDB(*config)
	return &Hub{db: db, writer: db, postgres: true}, nil
}

// Close ends the connections.
func (h *Hub) Close() error { return errors.Join(h.db.Close(), h.writer.Close()) }

// Ping reports whether the database answers.
func (h *Hub) Ping(ctx context.Context) error {
	var version int
	return h.db.QueryRowContext(ctx, `SELECT max(version) FROM migrations`).Scan(&version)
}

// transact commits if fn returns nil.
func (h *Hub) transact(ctx context.Context, fn func(*sql.Tx) error) error {
	tx, err := h.begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := fn(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// begin starts a transaction in which what is read after a lock is taken includes all
// that was committed before, whatever the database's default.
func (h *Hub) begin(ctx context.Context) (*sql.Tx, error) {
	if h.postgres {
		return h.writer.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	}
	return h.writer.BeginTx(ctx, nil)
}

// A querier is the database, or a transaction on it.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// A scanner reads the current row into a value.
type scanner[T any] = func(*sql.Rows, *T) error

// list returns what scan makes of each row.
func list[T any](ctx context.Context, q querier, scan scanner[T], query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var v T
		if err := scan(rows, &v); err != nil {
			return nil, err
		}
		all = append(all, v)
	}
	return all, rows.Err()
}

// changed reports whether a statement touched a row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}
