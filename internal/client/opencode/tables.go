package opencode

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
)

// A schema is the tables in which one major version keeps its sessions. Its queries take a session's id as ?1.
type schema struct {
	sessionTable, messageTable string
	// position is the column that orders a session's messages, together with their id.
	position string
	// sessions selects every session, in the columns that [info.columns] names and then "last".
	sessions string
	// stamp follows [schema.family], and sums up the last few messages of each session in it.
	stamp string
	// isAnswer is the condition that a message is the agent's.
	isAnswer string
	// load returns a message, in which the parts that are among done may be missing.
	load func(db database, id string, done []string) (record, error)
}

// A record is a message of either version.
type record interface {
	// ended reports whether the client is done with it.
	ended() bool
	// advance records what is ready of it and is not among done, and adds to done what is final.
	// If it is over, it will not change even if it has not ended.
	advance(rec *trail.Recorder, over bool, done []string) []string
}

// family starts a query with the table below, of session ?1 and those that descend from it.
func (s *schema) family() string {
	return `WITH RECURSIVE below(id) AS
		(SELECT ?1 UNION SELECT s.id FROM ` + s.sessionTable + ` s JOIN below ON parent_id = below.id) `
}

// A database is a snapshot of opencode's, which has the tables of one version or of both.
type database struct {
	*sql.Tx
	tables  []string
	schemas []*schema     // the older first
	secrets *secret.Known // may be nil
}

// decode reads a row's JSON, with the known secrets masked while they are whole.
func (db database) decode(data []byte, v any) { jsonl.Decode(db.secrets.MaskJSON(data), v) }

func inspect(tx *sql.Tx) (database, error) {
	db := database{Tx: tx}
	var name string
	const query = `SELECT name FROM sqlite_master WHERE type = 'table'`
	err := db.each(query, nil, []any{&name}, func() { db.tables = append(db.tables, name) })
	if err != nil {
		return db, err
	}
	for _, s := range []*schema{&schema1, &schema2} {
		if db.has(s.sessionTable) {
			db.schemas = append(db.schemas, s)
		}
	}
	if len(db.schemas) == 0 {
		return db, errors.New("it has no table of sessions that baton knows")
	}
	return db, nil
}

func (db database) has(table string) bool { return slices.Contains(db.tables, table) }

// each calls fn after scanning each row of a query into dest.
func (db database) each(query string, args, dest []any, fn func()) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(dest...); err != nil {
			return err
		}
		fn()
	}
	return rows.Err()
}

// A stored session is one in a database, with the tables that hold it.
type stored struct {
	db database
	*schema
	info
	last int64 // when it was last written
}

// sessions returns those that meet a condition, the latest first.
//
// Version 2 copies the sessions of version 1 once, with their times, and then either version may go on
// with its own copy. The one that was written last counts. Of two that are the same it is the original,
// since the copy leaves some things out.
func (db database) sessions(condition string, args ...any) ([]stored, error) {
	var list []stored
	for _, tables := range db.schemas {
		s := stored{db: db, schema: tables}
		query := fmt.Sprintf(`SELECT * FROM (%s) WHERE %s`, tables.sessions, condition)
		err := db.each(query, args, append(s.columns(), &s.last), func() { list = append(list, s) })
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(list, func(a, b stored) int { return cmp.Compare(b.last, a.last) })
	seen := map[string]bool{}
	return slices.DeleteFunc(list, func(s stored) bool {
		again := seen[s.ID]
		seen[s.ID] = true
		return again
	}), nil
}

// find returns the session with an id, or else fails with [sql.ErrNoRows].
func find(tx *sql.Tx, id string) (stored, error) {
	db, err := inspect(tx)
	if err != nil {
		return stored{}, err
	}
	list, err := db.sessions(`id = ?1`, id)
	if err != nil {
		return stored{}, err
	}
	if len(list) == 0 {
		return stored{}, sql.ErrNoRows
	}
	return list[0], nil
}

// query fills a session's tables into a query.
func (s stored) query(template string) string {
	names := strings.NewReplacer("{session}", s.sessionTable, "{message}", s.messageTable, "{position}", s.position)
	return names.Replace(template)
}
