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

func looks(ctx context.Context, s *bridge.Source) bool {
	return s.IsDatabaseWith(func(tx *sql.Tx) bool {
		r := reader{ctx: ctx, tx: tx}
		return r.hasCheckpoints() || r.hasStore()
	})
}

func read(ctx context.Context, s *bridge.Source, state *bridge.State) error {
	if !s.IsDatabase() {
		return s.Invalidf("it is not an SQLite database; name the file that SqliteSaver was given")
	}
	return s.Database(func(tx *sql.Tx) error {
		r := reader{ctx: ctx, tx: tx, source: s, State: state}
		if !r.hasCheckpoints() && !r.hasStore() {
			return s.Invalidf("it has neither LangGraph's table of checkpoints nor that of its store")
		}
		if r.hasStore() {
			if err := r.store(); err != nil {
				return err
			}
		}
		if !r.hasCheckpoints() {
			return nil
		}
		return r.threads()
	})
}

// each scans each row of a query into columns, and then calls fn.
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

// listThreads returns the threads of the top graph, the oldest first.
func (r reader) listThreads() (all []thread, err error) {
	const query = `SELECT thread_id, checkpoint_ns, max(checkpoint_id) AS latest
		FROM checkpoints GROUP BY 1, 2 ORDER BY latest, 1`
	var id, namespace, latest string
	err = r.each(query, nil, []any{&id, &namespace, &latest}, func() error {
		if namespace == "" {
			all = append(all, thread{reader: r, id: id, latest: latest})
		} else {
			r.Omit(1, "subgraphs' own states")
		}
		return nil
	})
	return all, err
}

// threads reads each thread from its latest checkpoint. One with an [opaque] row is counted as left,
// and is an error only if there is nothing else to import.
func (r reader) threads() error {
	all, err := r.listThreads()
	if err != nil {
		return err
	}
	var why opaque
	// The newest come first, since the newest one that can be read is the task's.
	for _, t := range slices.Backward(all) {
		err := t.read(len(r.Conversations) == 0)
		if errors.As(err, &why) {
			r.Omit(1, "threads with a row that is "+string(why))
			continue
		}
		if err != nil {
			return err
		}
	}
	slices.Reverse(r.Conversations)
	if why != "" && len(r.Conversations)+len(r.Items) == 0 {
		return r.source.Invalidf("its checkpoints are %s, and baton decodes only plain data; "+
			"load the state in your own program, and save it with LangGraph's default serializer", why)
	}
	return nil
}

// store makes a note of each item. A store holds what agents remember of people, so they are private.
func (r reader) store() error {
	const query = `SELECT prefix, key, value, coalesce(CAST(updated_at AS TEXT), '') FROM store ORDER BY 4, 1, 2`
	var space, key, value, updated string
	return r.each(query, nil, []any{&space, &key, &value, &updated}, func() error {
		var fields map[string]any
		if r.source.Decode(value, 1, &fields) != nil {
			r.Omit(1, "items of the store that are not JSON objects")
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
