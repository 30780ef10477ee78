package opencode

import (
	"strings"
)

// schema1 has a row for each message, and one for each of its parts.
var schema1 = schema{
	sessionTable: "session",
	messageTable: "message",
	position:     "time_created",
	sessions: `SELECT id, coalesce(parent_id, ''), '', directory, title, permission, revert,
			max(time_updated, coalesce((SELECT time_updated FROM message WHERE session_id = session.id
				ORDER BY time_created DESC LIMIT 1), 0)) AS last
		FROM session`,
	stamp: `SELECT printf('%d %d %d %d', count(*), count(s.revert), sum(m.time_updated), sum(p.time_updated))
		FROM session s
		LEFT JOIN message m
			ON m.id IN (SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 8)
		LEFT JOIN part p ON p.message_id = m.id
		WHERE s.id IN (SELECT id FROM below)`,
	isAnswer: `data ->> 'role' = 'assistant'`,
	load:     loadMessage,
}

func loadMessage(db database, id string, done []string) (record, error) {
	var (
		m      message
		partID string
		data   []byte
	)
	row := db.QueryRow(`SELECT data FROM message WHERE id = ?`, id)
	if err := row.Scan(&data); err != nil {
		return nil, err
	}
	db.decode(data, &m.Info)
	m.Info.ID = id
	const query = `SELECT id, data FROM part WHERE message_id = ? AND instr(?, '/' || id || ' ') = 0 ORDER BY id`
	err := db.each(query, []any{id, strings.Join(done, " ") + " "}, []any{&partID, &data}, func() {
		p := part{ID: partID}
		db.decode(data, &p)
		m.Parts = append(m.Parts, p)
	})
	return m, err
}
