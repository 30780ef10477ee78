package opencode

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/trail"
)

// schema2 has a row for each message, and an inbox for those that the agent has not been given yet.
var schema2 = schema{
	sessionTable: "session_v2",
	messageTable: "session_message",
	position:     "seq",
	sessions: `SELECT id, coalesce(parent_id, ''), coalesce(fork_session_id, ''), directory, coalesce(title, ''),
			NULL, revert,
			max(time_updated, coalesce((SELECT time_updated FROM session_message WHERE session_id = session_v2.id
				ORDER BY seq DESC LIMIT 1), 0)) AS last
		FROM session_v2`,
	stamp: `SELECT printf('%d %d %d %d', count(*), sum(m.seq), sum(m.time_updated), sum(octet_length(m.data)))
		FROM session_v2 s
		LEFT JOIN session_message m
			ON m.id IN (SELECT id FROM session_message WHERE session_id = s.id ORDER BY seq DESC LIMIT 8)
		WHERE s.id IN (SELECT id FROM below)`,
	isAnswer: `type = 'assistant'`,
	load:     loadEntry,
}

func loadEntry(db database, id string, _ []string) (record, error) {
	e := entry{ID: id}
	var data []byte
	row := db.QueryRow(`SELECT type, data FROM session_message WHERE id = ?`, id)
	if err := row.Scan(&e.Type, &data); err != nil {
		return nil, err
	}
	db.decode(data, &e)
	if e.Type != "assistant" || len(e.Content) > 0 || !db.has("session_part") {
		return e, nil
	}
	// The client also takes an answer's content from rows of its own.
	const query = `SELECT data FROM session_part WHERE message_id = ? ORDER BY ordinal`
	err := db.each(query, []any{id}, []any{&data}, func() {
		var c content
		db.decode(data, &c)
		e.Content = append(e.Content, c)
	})
	return e, err
}

// folderAt returns the folder that a session was in at a position. It may have been moved since.
func (s stored) folderAt(position int64) (string, error) {
	dir := s.Directory
	if s.schema != &schema2 {
		return dir, nil
	}
	const query = `SELECT coalesce(data ->> '$.previous.location.directory', ?3) FROM session_message
		WHERE session_id = ?1 AND type = 'location-switched' AND seq >= ?2 ORDER BY seq LIMIT 1`
	err := s.db.each(query, []any{s.ID, position, dir}, []any{&dir}, func() {})
	return dir, err
}

// queued returns the ids of the prompts that wait for the agent to be free.
func (s stored) queued() (ids []string, err error) {
	if s.schema != &schema2 || !s.db.has("session_inbox") {
		return nil, nil
	}
	var id string
	const query = `SELECT id FROM session_inbox WHERE session_id = ? AND type = 'user' ORDER BY enqueued_seq`
	err = s.db.each(query, []any{s.ID}, []any{&id}, func() { ids = append(ids, id) })
	return ids, err
}

// noteQueued holds the ids of the waiting prompts that are recorded. Each is the key of its turn.
const noteQueued = "queued"

// dropDequeued retracts the prompts that no longer wait. The user has taken them back, or else
// they have become messages, which are read as such.
func dropDequeued(rec *trail.Recorder, queued []string) {
	for id := range strings.FieldsSeq(rec.Cursor.Notes[noteQueued]) {
		if !slices.Contains(queued, id) {
			rec.Retract(id)
		}
	}
}

// recordQueued records the waiting prompts, which a limit or a crash may keep from the agent for good.
func (s stored) recordQueued(rec *trail.Recorder, queued []string) error {
	known := strings.Fields(rec.Cursor.Notes[noteQueued])
	before := rec.Last()
	for _, id := range queued {
		if slices.Contains(known, id) {
			continue
		}
		var (
			e    entry
			data []byte
		)
		const query = `SELECT time_created, payload FROM session_inbox WHERE id = ?`
		if err := s.db.QueryRow(query, id).Scan(&e.Time.Created, &data); err != nil {
			return err
		}
		s.db.decode(data, &e)
		rec.ClockMilli(e.Time.Created)
		e.prompt(rec, trail.Step{Key: id, MidTurn: true})
	}
	if before.Outcome == trail.Limit && rec.Last().Kind != trail.Stop {
		// The limit still stands, so it stays the last step.
		rec.Retract(before.Key)
		rec.Add(before)
	}
	if len(known)+len(queued) > 0 {
		rec.Note(noteQueued, strings.Join(queued, " "))
	}
	return nil
}
