// Package langgraph reads the SQLite checkpoints and the SQLite store of LangGraph.
package langgraph

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// Format is that of SqliteSaver in JavaScript and Python, and of Python's SqliteStore.
var Format = bridge.Format{Name: "langgraph", Looks: looks, Read: read}

// A reader is an import in progress.
type reader struct {
	ctx    context.Context
	tx     *sql.Tx
	source *bridge.Source
	*bridge.State
}

// has reports whether a table is there, with a column that shows it to be LangGraph's.
func (r reader) has(table, column string) bool {
	return r.tx.QueryRowContext(r.ctx, `SELECT 1 FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name = ? AND c.name = ?`, table, column).Scan(new(int)) == nil
}

func (r reader) hasCheckpoints() bool { return r.has("checkpoints", "checkpoint_ns") }
func (r reader) hasStore() bool       { return r.has("store", "prefix") }

func looks(ctx context.Context, s *bridge.Source) (found bool) {
	return s.IsDatabase() && s.Database(func(tx *sql.Tx) error {
		r := reader{ctx: ctx, tx: tx}
		found = r.hasCheckpoints() || r.hasStore()
		return nil
	}) == nil && found
}

func read(ctx context.Context, s *bridge.Source, state *bridge.State) error {
	if !s.IsDatabase() {
		return s.Invalidf("it is not an SQLite database; name the file that SqliteSaver was given")
	}
	return s.Database(func(tx *sql.Tx) (err error) {
		r := reader{ctx, tx, s, state}
		if !r.hasCheckpoints() && !r.hasStore() {
			return s.Invalidf("it has neither LangGraph's table of checkpoints nor that of its store")
		}
		if r.hasStore() {
			err = r.store()
		}
		if err == nil && r.hasCheckpoints() {
			err = r.threads()
		}
		return err
	})
}

// each calls fn for each row of a query, once that is in columns.
func (r reader) each(query string, args, columns []any, fn func() error) error {
	rows, err := r.tx.QueryContext(r.ctx, query, args...)
	if err != nil {
		return r.source.Invalidf("its tables cannot be read: %v", err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return r.source.Invalidf("its tables cannot be read: %v", err)
		}
		if err := fn(); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return r.source.Invalidf("its tables cannot be read: %v", err)
	}
	return nil
}

// threads reads each from its latest checkpoint, the newest first. It counts those that are sealed, unless all are.
func (r reader) threads() error {
	var all []thread
	var t thread
	var space string
	err := r.each(`SELECT thread_id, checkpoint_ns, max(checkpoint_id) AS latest FROM checkpoints GROUP BY 1, 2 ORDER BY latest, 1`,
		nil, []any{&t.id, &space, &t.latest}, func() error {
			if t.reader = r; space == "" {
				all = append(all, t)
			} else {
				r.Leave(1, "subgraphs' own states")
			}
			return nil
		})
	var why sealed
	for i := len(all) - 1; i >= 0 && err == nil; i-- {
		if err = all[i].read(len(r.Conversations) == 0); errors.As(err, &why) {
			r.Leave(1, "threads with a row that is "+string(why))
			err = nil
		}
	}
	slices.Reverse(r.Conversations)
	if err == nil && why != "" && len(r.Conversations)+len(r.Items) == 0 {
		return r.source.Invalidf("its checkpoints are %s, and baton decodes only plain data; "+
			"load the state in your own program, and save it with LangGraph's default serializer", why)
	}
	return err
}

// store makes a note of each item. A store holds what agents remember of people, so they are private.
func (r reader) store() error {
	var space, key, value, updated string
	return r.each(`SELECT prefix, key, value, coalesce(CAST(updated_at AS TEXT), '') FROM store ORDER BY 4, 1, 2`,
		nil, []any{&space, &key, &value, &updated}, func() error {
			var fields map[string]any
			if r.source.Decode(value, 1, &fields) != nil {
				r.Leave(1, "items of the store that are not JSON objects")
				return nil //nolint:nilerr // it is counted, and the rest is still worth having
			}
			var lines []string
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				lines = append(lines, name+": "+words(fields[name]))
			}
			note := ledger.Entry{Kind: ledger.Note, Text: space + "/" + key + ": " + strings.Join(lines, "; ")}
			r.Add(bridge.Item{Key: space + "/" + key, Private: true, Time: r.Time(updated), Entry: note})
			return nil
		})
}

// words returns a string as it is, and any other value as JSON.
func words(v any) string {
	if s, ok := v.(string); ok {
		return s
	}
	return string(chat.JSON(v))
}
