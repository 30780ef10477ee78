package hub

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

// ErrInProgress says that another transaction is carrying out the same request.
var ErrInProgress = errors.New("the same request is still being carried out")

// A Tx holds a project's lock, so it sees every earlier write and none comes between.
// It is not safe for concurrent use.
type Tx struct {
	hub     *Hub
	ctx     context.Context
	sql     *sql.Tx
	project Project
	request string
	state   State
	noted   []Note
	erased  bool
}

// Lock waits for a project's lock. The caller must call [Tx.Release].
//
// request, if not "", names what the caller is doing, for [Tx.Reply]. On PostgreSQL, a
// second caller with that name fails at once with [ErrInProgress]; on SQLite it waits.
func (h *Hub) Lock(ctx context.Context, p Project, request string) (*Tx, error) {
	sqlTx, err := h.begin(ctx)
	if err != nil {
		return nil, err
	}
	tx := &Tx{hub: h, ctx: ctx, sql: sqlTx, project: p, request: request}
	if err := tx.lockProject(); err != nil {
		tx.Release()
		return nil, err
	}
	return tx, nil
}

// lockProject locks the project's row and reads its state. On SQLite, the transaction has locked the whole database.
func (tx *Tx) lockProject() (err error) {
	if tx.hub.postgres {
		if err := tx.claimRequest(); err != nil {
			return err
		}
		// A statement that has waited for this lock still sees other tables as they were, so it reads nothing.
		if err := tx.exec(`SELECT FROM projects WHERE id = $1 FOR NO KEY UPDATE`); err != nil {
			return err
		}
	}
	tx.state, err = tx.hub.state(tx.ctx, tx.sql, tx.project)
	return err
}

// claimRequest takes an advisory lock on the request, if there is one. It also has PostgreSQL end the
// transaction if this process freezes or is cut off, which would otherwise keep the project locked.
func (tx *Tx) claimRequest() error {
	const query = `SELECT CASE WHEN $1 THEN pg_try_advisory_xact_lock($2) ELSE true END,
		set_config('idle_in_transaction_session_timeout', '30s', true)`
	sum := sha256.Sum256([]byte(tx.project.ID + tx.request))
	lockNumber := int64(binary.BigEndian.Uint64(sum[:]))
	var claimed bool
	var timeout string
	if err := tx.sql.QueryRowContext(tx.ctx, query, tx.request != "", lockNumber).Scan(&claimed, &timeout); err != nil {
		return err
	}
	if !claimed {
		return ErrInProgress
	}
	return nil
}

// End returns the place of the project's latest event.
func (tx *Tx) End() store.Cursor { return tx.state.End }

// State is [Hub.State] within the transaction.
func (tx *Tx) State() State { return tx.state }

// After is [Hub.After] within the transaction.
func (tx *Tx) After(seq int64, chain ledger.Hash) (store.Cursor, error) {
	return cursorAfter(tx.ctx, tx.sql, tx.project, seq, chain)
}

// Since is [Hub.Since] within the transaction.
func (tx *Tx) Since(after store.Cursor, limit int) (Page, error) {
	return since(tx.ctx, tx.sql, tx.project, after, limit)
}

// Commit makes the transaction durable. After an error it may or may not be.
func (tx *Tx) Commit() error {
	if err := tx.sql.Commit(); err != nil {
		return err
	}
	if tx.erased && !tx.hub.postgres {
		// Old pages still hold the text. If a reader keeps them now, later writes overwrite them.
		_, _ = tx.hub.writer.ExecContext(tx.ctx, `PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return nil
}

// Release frees the lock, and undoes what was not committed.
func (tx *Tx) Release() { _ = tx.sql.Rollback() }

// exec runs a statement whose first argument is the project.
func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.sql.ExecContext(tx.ctx, query, append([]any{tx.project.ID}, args...)...)
	return err
}
