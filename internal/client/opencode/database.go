package opencode

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
)

// The client changes a message's rows in place until the message is over. So a
// cursor's Offset is the time of the first message that may still change, and its
// notes say the rest.
const (
	noteFrom = "from" // the id of that message
	noteDone = "done" // what is read for good since then: ids of messages, and "message/part"
	noteLast = "last" // the id of the last message seen, which goes if the user undoes any
)

// each calls fn after scanning each row of a query into dest.
func each(tx *sql.Tx, query string, args, dest []any, fn func()) error {
	rows, err := tx.Query(query, args...)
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

// Sessions returns those whose id starts with prefix and that changed after since.
func (format) Sessions(tx *sql.Tx, prefix string, since time.Time) ([]trail.Session, error) {
	var (
		list       []trail.Session
		i          info
		permission []byte
		last       int64
	)
	const query = `SELECT id, coalesce(parent_id, ''), directory, permission, max(time_updated, coalesce(
			(SELECT time_updated FROM message WHERE session_id = session.id
				ORDER BY time_created DESC LIMIT 1), 0)) AS last
		FROM session WHERE id >= ?1 AND id < ?1 || '~' AND last > ?2 ORDER BY last DESC`
	columns := []any{&i.ID, &i.ParentID, &i.Directory, &permission, &last}
	err := each(tx, query, []any{prefix, since.UnixMilli()}, columns, func() {
		s := trail.Session{Last: time.UnixMilli(last).UTC()}
		i.Permission = nil
		jsonl.Decode(permission, &i.Permission)
		i.describe(&s)
		list = append(list, s)
	})
	return list, err
}

// family starts a query with the table below, of session ?1 and those that descend from it.
const family = `WITH RECURSIVE below(id) AS
	(SELECT ?1 UNION SELECT session.id FROM session JOIN below ON parent_id = below.id)`

// Subagents returns the sessions that descend from one.
func (format) Subagents(tx *sql.Tx, id string) ([]string, error) {
	var ids []string
	err := each(tx, family+`
		SELECT id FROM below WHERE id != ?1`, []any{id}, []any{&id}, func() { ids = append(ids, id) })
	return ids, err
}

// Stamp sums up the last few messages of a session and of each of its subagents.
func (format) Stamp(tx *sql.Tx, id string) (stamp string, err error) {
	err = tx.QueryRow(family+`
		SELECT printf('%d %d %d %d', count(*), count(s.revert), sum(m.time_updated), sum(p.time_updated))
		FROM session s
		LEFT JOIN message m
			ON m.id IN (SELECT id FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 8)
		LEFT JOIN part p ON p.message_id = m.id
		WHERE s.id IN (SELECT id FROM below) HAVING count(*) > 0`, id).Scan(&stamp)
	return stamp, err
}

// Continues reports whether the user has undone or redone nothing that c has read.
func (format) Continues(tx *sql.Tx, id string, c *trail.Cursor) (bool, error) {
	session, err := sessionInfo(tx, id)
	if err != nil || c.Print != session.fingerprint() {
		return false, err
	}
	var there bool
	err = tx.QueryRow(`SELECT ?1 = '' OR EXISTS (SELECT 1 FROM message WHERE id = ?1)`, c.Notes[noteLast]).Scan(&there)
	return there, err
}

// fingerprint changes when the user undoes or redoes messages.
func (i info) fingerprint() string { return "database " + i.Revert.MessageID }

func sessionInfo(tx *sql.Tx, id string) (i info, err error) {
	var permission, revert []byte
	err = tx.QueryRow(`SELECT id, coalesce(parent_id, ''), directory, title, permission, revert
		FROM session WHERE id = ?`, id).Scan(&i.ID, &i.ParentID, &i.Directory, &i.Title, &permission, &revert)
	jsonl.Decode(permission, &i.Permission)
	jsonl.Decode(revert, &i.Revert)
	return i, err
}

// A row is a message that is not loaded yet.
type row struct {
	id      string
	created int64
}

// listFrom lists a session's messages from rec's cursor on, up to those that are undone.
func listFrom(tx *sql.Tx, id string, rec *trail.Recorder) ([]row, error) {
	session, err := sessionInfo(tx, id)
	if err != nil {
		return nil, err
	}
	c := rec.Cursor
	c.Print = session.fingerprint()
	if !rec.Helper {
		session.describe(rec.Session)
		session.recordTitle(rec)
	}
	var (
		rows []row
		r    row
	)
	const query = `SELECT id, time_created FROM message
		WHERE session_id = ? AND (time_created, id) >= (?, ?) ORDER BY time_created, id`
	args := []any{id, c.Offset, c.Notes[noteFrom]}
	err = each(tx, query, args, []any{&r.id, &r.created}, func() { rows = append(rows, r) })
	if i := slices.IndexFunc(rows, func(r row) bool { return r.id == session.Revert.MessageID }); i >= 0 {
		rows = rows[:i]
		rec.TakenBack()
	}
	return rows, err
}

// load returns a message, with the parts that are not among done.
func (r row) load(tx *sql.Tx, done []string) (m message, err error) {
	var data []byte
	if err := tx.QueryRow(`SELECT data FROM message WHERE id = ?`, r.id).Scan(&data); err != nil {
		return m, err
	}
	jsonl.Decode(data, &m.Info)
	var id string
	err = each(tx, `SELECT id, data FROM part WHERE message_id = ? AND instr(?, '/' || id || ' ') = 0 ORDER BY id`,
		[]any{r.id, strings.Join(done, " ") + " "}, []any{&id, &data}, func() {
			p := part{ID: id}
			jsonl.Decode(data, &p)
			m.Parts = append(m.Parts, p)
		})
	return m, err
}

// Continue records the parts that are new, or were unfinished.
func (format) Continue(ctx context.Context, tx *sql.Tx, id string, rec *trail.Recorder) error {
	rows, err := listFrom(tx, id, rec)
	if err != nil {
		return err
	}
	// A message that the client died on never ends, but a later answer shows that it is over.
	latest, err := latestAnswer(tx, id)
	if err != nil {
		return err
	}
	done := strings.Fields(rec.Cursor.Notes[noteDone])
	settled := true // no message so far can change any more
	for i, r := range rows {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // what is read so far is kept, and the caller checks ctx
		}
		m, err := r.load(tx, done)
		if err != nil {
			return err
		}
		over := m.Info.ended() || r.id != latest
		done = m.advance(rec, r.id, over, done)
		rec.Note(noteLast, r.id)
		// The last message stays in view: the user's parts are written after it.
		settled = settled && over && i+1 < len(rows)
		if settled {
			rec.Cursor.Offset = rows[i+1].created
			rec.Note(noteFrom, rows[i+1].id)
			done = slices.DeleteFunc(done, func(id string) bool { return strings.HasPrefix(id, r.id) })
		}
		rec.Note(noteDone, strings.Join(done, " "))
	}
	return nil
}

// latestAnswer returns the id of the agent's last message in a session, or "".
func latestAnswer(tx *sql.Tx, session string) (id string, err error) {
	err = tx.QueryRow(`SELECT id FROM message WHERE session_id = ? AND data ->> 'role' = 'assistant'
		ORDER BY time_created DESC, id DESC LIMIT 1`, session).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return id, err
}

func (i info) ended() bool { return i.Time.Completed != 0 || i.Error.Name != "" }

// advance records what is ready of a message, and adds to done what is final.
func (m message) advance(rec *trail.Recorder, id string, over bool, done []string) []string {
	if !over && m.Info.isSummary() {
		return done
	}
	// Text is streamed, and what follows it must not overtake it.
	streaming := func(p part) bool { return p.Type == "text" && p.Time.End == 0 }
	if i := slices.IndexFunc(m.Parts, streaming); i >= 0 && !over {
		m.Parts = m.Parts[:i]
	}
	m.read(rec)
	for _, p := range m.Parts {
		if p.Type != "tool" || p.State.ended() {
			done = append(done, id+"/"+p.ID)
		}
	}
	if m.Info.ended() && !slices.Contains(done, id) {
		m.end(rec)
		done = append(done, id)
	}
	return done
}

// Ends records the first and the last few messages.
func (format) Ends(tx *sql.Tx, id string, rec *trail.Recorder) error {
	const first, last = 6, 30
	rows, err := listFrom(tx, id, rec)
	if err != nil {
		return err
	}
	if len(rows) > first+last {
		rows = slices.Delete(rows, first, len(rows)-last)
	}
	for _, r := range rows {
		m, err := r.load(tx, nil)
		if err != nil {
			return err
		}
		m.read(rec)
		m.end(rec)
	}
	return nil
}
