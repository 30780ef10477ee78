// Package openai reads the SQLiteSession of the OpenAI Agents SDK.
package openai

import (
	"context"
	"database/sql"
	"strings"

	"github.com/baton/baton/internal/exchange/bridge"
	"github.com/baton/baton/internal/exchange/bridge/chat"
)

// Format is that of the session's database, with the items of Python or of JavaScript.
var Format = bridge.Format{Name: "openai", Looks: looks, Read: read}

// table returns the quoted name of the table of items, which a program may choose.
func table(ctx context.Context, tx *sql.Tx) (name string, err error) {
	err = tx.QueryRowContext(ctx, `
		SELECT name FROM sqlite_schema t
		WHERE type = 'table' AND sql LIKE '%message_data%' AND 4 = (
			SELECT count(*) FROM pragma_table_info(t.name)
			WHERE name IN ('id', 'session_id', 'message_data', 'created_at'))
		ORDER BY name != 'agent_messages', name`).Scan(&name)
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`, err
}

func looks(ctx context.Context, s *bridge.Source) bool {
	return s.IsDatabaseWith(func(tx *sql.Tx) bool {
		_, err := table(ctx, tx)
		return err == nil
	})
}

func read(ctx context.Context, s *bridge.Source, state *bridge.State) error {
	if !s.IsDatabase() {
		return s.Invalidf("it is not an SQLite database; name the file that SQLiteSession was given")
	}
	return s.Database(func(tx *sql.Tx) error {
		name, err := table(ctx, tx)
		if err != nil {
			return s.Invalidf("it has no table of a session's items, such as agent_messages")
		}
		// The session that was written to last comes last. Ids tell which: times are in whole seconds.
		rows, err := tx.QueryContext(ctx, `
			SELECT id, session_id, message_data, coalesce(CAST(created_at AS TEXT), '')
			FROM `+name+`
			JOIN (SELECT session_id, max(id) AS latest FROM `+name+` GROUP BY session_id) USING (session_id)
			ORDER BY latest, id`)
		if err != nil {
			return s.Invalidf("its items cannot be read: %v", err)
		}
		defer rows.Close()
		return readRows(rows, s, state)
	})
}

func readRows(rows *sql.Rows, s *bridge.Source, state *bridge.State) error {
	logs := map[string]*chat.Log{}
	encrypted := 0
	for rows.Next() {
		var id, session, data, created string
		var it item
		if rows.Scan(&id, &session, &data, &created) != nil || s.Decode(data, 1, &it) != nil {
			what := chat.Named("the message_data of the row with the id", id)
			return s.Invalidf("%s is not an item in JSON; fix or delete that row", what)
		}
		if it.Encrypted != nil {
			encrypted++
			continue
		}
		if logs[session] == nil {
			logs[session] = chat.New(state, session)
		}
		m := it.message(&state.Omitted)
		m.Time = state.Time(created)
		logs[session].Add(m)
	}
	if err := rows.Err(); err != nil {
		return s.Invalidf("its items cannot be read: %v", err)
	}
	state.Omit(encrypted, "encrypted items")
	if encrypted > 0 && len(logs) == 0 {
		return s.Invalidf("its items are encrypted; " +
			"read them with EncryptedSession.get_items and add them to a plain SQLiteSession")
	}
	return nil
}
