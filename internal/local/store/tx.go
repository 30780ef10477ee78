package store

import (
	"database/sql"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/erasure"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/local/store/database"
)

// A Tx is one transaction. It is valid only during the call that it was
// passed to, and is not safe for concurrent use.
type Tx struct {
	db *database.Tx
	// secrets is nil, or what [Tx.Conceal] was given.
	secrets func() *secret.Known
	// cached has the entries that were read since the last write, by row. See [Tx.recordsAt].
	cached map[int64]*ledger.Record
	// rejections is nil, or what [Tx.RejectedLike] has read since the last write.
	rejections []rejection
	// erased is what [Tx.Erased] returns, if erasedRead, and keptOut is what [Tx.KeptOut] does.
	erased     *erasure.Set
	erasedRead bool
	keptOut    int
	// unindexed says that words were taken out of the index of past sessions, which may keep traces of them.
	unindexed bool
}

// forget drops what was read before a write.
func (tx *Tx) forget() {
	clear(tx.cached)
	tx.rejections = nil
}

// Within returns the store as a transaction of its database sees it.
func Within(db *database.Tx) *Tx { return &Tx{db: db, cached: map[int64]*ledger.Record{}} }

// withTx adapts fn to package database.
func withTx(fn func(*Tx) error) func(*database.Tx) error {
	return func(db *database.Tx) error {
		tx := Within(db)
		if err := fn(tx); err != nil || !tx.unindexed {
			return err
		}
		return tx.Past().Scrub()
	}
}

// Try calls fn. If that fails, what it did is undone and the transaction can go on.
func (tx *Tx) Try(fn func(*Tx) error) error {
	defer tx.forget()
	defer func() { tx.erasedRead = false }()
	return tx.db.Try(func() error { return fn(tx) })
}

// Once is like [Tx.Try], but does nothing if a call with the same id has succeeded before.
func (tx *Tx) Once(id string, fn func() error) error {
	done, err := one[bool](tx, `SELECT 1 FROM spooled WHERE id = ?`, id)
	if err != nil || done {
		return err
	}
	if err := tx.Try(func(*Tx) error { return fn() }); err != nil {
		return err
	}
	return tx.exec(`INSERT INTO spooled VALUES (?)`, id)
}

// exec runs a statement that writes.
func (tx *Tx) exec(query string, args ...any) error {
	tx.forget()
	return tx.db.Exec(query, args...)
}

// one returns the single value of a query, or zero if it has no row.
func one[T any](tx *Tx, query string, args ...any) (T, error) {
	var v T
	_, err := tx.db.Row(query, args, &v)
	return v, err
}

// collect returns what scan makes of each row.
func collect[T any](tx *Tx, query string, args []any, scan func(*sql.Rows, *T) error) ([]T, error) {
	var list []T
	err := tx.db.Each(query, args, func(rows *sql.Rows) error {
		var zero T
		list = append(list, zero)
		return scan(rows, &list[len(list)-1])
	})
	return list, err
}

// column returns the first column of every row.
func column[T any](tx *Tx, query string, args ...any) ([]T, error) {
	return collect(tx, query, args, func(rows *sql.Rows, v *T) error { return rows.Scan(v) })
}

// first returns the first of a query's results, and whether there is one.
func first[T any](list []T, err error) (T, bool, error) {
	if len(list) == 0 {
		var zero T
		return zero, false, err
	}
	return list[0], true, err
}

// placeholders returns a list of n parameters, such as "(?,?,?)".
func placeholders(n int) string { return "(" + strings.TrimPrefix(strings.Repeat(",?", n), ",") + ")" }

// sqlLimit returns the LIMIT for a limit in which 0 stands for none.
func sqlLimit(limit int) int {
	if limit <= 0 {
		return -1
	}
	return limit
}

// limited cuts a list to a limit in which 0 stands for none.
func limited[T any](list []T, limit int) []T {
	if limit <= 0 {
		return list
	}
	return list[:min(limit, len(list))]
}

// asArgs returns a list as the arguments of a query.
func asArgs[T any](list []T) []any {
	args := make([]any, len(list))
	for i, v := range list {
		args[i] = v
	}
	return args
}

// encode returns v as JSON. It is given only plain data, so it cannot fail.
func encode(v any) string {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(fmt.Sprintf("store: cannot encode %T: %v", v, err))
	}
	return string(data)
}

// decodeRow reads into v the JSON that a query selects. If there is no row, v stays as it is.
func (tx *Tx) decodeRow(v any, query string, args ...any) error {
	data, err := one[[]byte](tx, query, args...)
	if err != nil || data == nil {
		return err
	}
	return database.Decode(data, v)
}

// IsNew reports whether the store was empty until this transaction, which may then write even if it only reads.
func (tx *Tx) IsNew() bool { return tx.db.IsNew }
