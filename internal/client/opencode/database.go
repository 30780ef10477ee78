package opencode

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
)

// The client changes a message's rows in place until the message is over. So a
// cursor's Offset is the position of the first message that may still change, and its
// notes say the rest.
const (
	noteFrom = "from" // the id of that message
	noteDone = "done" // what is read for good since then: ids of messages, and "message/part"
	noteLast = "last" // the id of the last message seen, which goes if the user undoes any
)

// Sessions returns those whose id starts with prefix and that changed after since.
func (Format) Sessions(tx *sql.Tx, prefix string, since time.Time) ([]trail.Session, error) {
	db, err := inspect(tx)
	if err != nil {
		return nil, err
	}
	found, err := db.sessions(`id >= ?1 AND id < ?1 || '~' AND last > ?2`, prefix, since.UnixMilli())
	var list []trail.Session
	for _, s := range found {
		session := trail.Session{Last: time.UnixMilli(s.last).UTC()}
		s.describe(&session)
		list = append(list, session)
	}
	return list, err
}

// Subagents returns the sessions that descend from one.
func (Format) Subagents(tx *sql.Tx, id string) ([]string, error) {
	s, err := find(tx, id)
	if err != nil {
		return nil, err
	}
	var ids []string
	query := s.family() + `SELECT id FROM below WHERE id != ?1`
	err = s.db.each(query, []any{s.ID}, []any{&id}, func() { ids = append(ids, id) })
	return ids, err
}

// Stamp sums up a session's own row, and the last few messages of it and of each of its subagents.
func (Format) Stamp(tx *sql.Tx, id string) (string, error) {
	s, err := find(tx, id)
	if err != nil {
		return "", err
	}
	var messages string
	if err := tx.QueryRow(s.family()+s.stamp, id).Scan(&messages); err != nil {
		return "", err
	}
	queued, err := s.queued()
	return fmt.Sprint(messages, " ", s.fingerprint(), " ", trail.Fingerprint(s.Title+s.Directory), queued), err
}

// Continues reports whether the user has undone or redone nothing that c has read.
func (Format) Continues(tx *sql.Tx, id string, c *trail.Cursor) (bool, error) {
	s, err := find(tx, id)
	if err != nil || c.Print != s.fingerprint() {
		return false, err
	}
	var there bool
	query := s.query(`SELECT ?1 = '' OR EXISTS (SELECT 1 FROM {message} WHERE id = ?1)`)
	err = tx.QueryRow(query, c.Notes[noteLast]).Scan(&there)
	return there, err
}

// fingerprint changes when the user undoes or redoes messages, or goes on with the other version.
func (s stored) fingerprint() string {
	if s.schema == &schema2 {
		return "database2 " + s.Revert.MessageID
	}
	return "database " + s.Revert.MessageID
}

// A row is a message that is not loaded yet.
type row struct {
	id       string
	position int64
}

// begin describes the session to rec, and lists its messages from rec's cursor on, up to those that are undone.
func (s stored) begin(rec *trail.Recorder) ([]row, error) {
	c := rec.Cursor
	c.Print = s.fingerprint()
	if !rec.Helper {
		if c.Notes[noteFrom] == "" && s.Fork.SessionID == "" {
			s.Fork.SessionID = s.copiedFrom()
		}
		s.describe(rec.Session)
		s.recordTitle(rec)
	}
	dir, err := s.folderAt(c.Offset)
	if err != nil {
		return nil, err
	}
	moveTo(rec, dir)

	var (
		rows []row
		r    row
	)
	query := s.query(`SELECT id, {position} FROM {message}
		WHERE session_id = ? AND ({position}, id) >= (?, ?) ORDER BY {position}, id`)
	args := []any{s.ID, c.Offset, c.Notes[noteFrom]}
	err = s.db.each(query, args, []any{&r.id, &r.position}, func() { rows = append(rows, r) })
	if i := slices.IndexFunc(rows, func(r row) bool { return r.id == s.Revert.MessageID }); i >= 0 {
		rows = rows[:i]
		rec.TakenBack()
	}
	return rows, err
}

// copiedFrom returns the session that version 1 forked s from, which it does not note, or "". The copied
// messages keep their times, so they are older than s. The last of them was first written in the oldest
// session that has a message of that time.
func (s stored) copiedFrom() (id string) {
	query := s.query(`WITH copied(at) AS (SELECT max(time_created) FROM {message}
			WHERE session_id = ?1 AND time_created < (SELECT time_created FROM {session} WHERE id = ?1))
		SELECT s.id FROM copied JOIN {session} s ON s.time_created <= at
		WHERE EXISTS (SELECT 1 FROM {message} WHERE session_id = s.id AND time_created = at)
		ORDER BY s.time_created LIMIT 1`)
	_ = s.db.QueryRow(query, s.ID).Scan(&id) // most sessions are no forks, and a fork is whole without its origin
	return id
}

// Continue records what is new, or was unfinished.
func (Format) Continue(ctx context.Context, tx *sql.Tx, id string, rec *trail.Recorder, secrets *secret.Known) error {
	s, err := find(tx, id)
	if err != nil {
		return err
	}
	s.db.secrets = secrets
	queued, err := s.queued()
	if err != nil {
		return err
	}
	dropDequeued(rec, queued)
	if err := s.readMessages(ctx, rec); err != nil || ctx.Err() != nil {
		return err
	}
	return s.recordQueued(rec, queued)
}

func (s stored) readMessages(ctx context.Context, rec *trail.Recorder) error {
	rows, err := s.begin(rec)
	if err != nil {
		return err
	}
	latest, err := s.latestAnswer()
	if err != nil {
		return err
	}
	done := strings.Fields(rec.Cursor.Notes[noteDone])
	settled := true // no message so far can change any more
	for i, r := range rows {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // what is read so far is kept, and the caller checks ctx
		}
		m, err := s.load(s.db, r.id, done)
		if err != nil {
			return err
		}
		// A message that the client died on never ends, but a later answer shows that it is over.
		over := m.ended() || r.isBefore(latest)
		done = m.advance(rec, over, done)
		rec.Note(noteLast, r.id)
		// The last message stays in view: version 1 writes the user's parts after it.
		settled = settled && over && i+1 < len(rows)
		if settled {
			rec.Cursor.Offset = rows[i+1].position
			rec.Note(noteFrom, rows[i+1].id)
			done = slices.DeleteFunc(done, func(id string) bool { return strings.HasPrefix(id+"/", r.id+"/") })
		}
		rec.Note(noteDone, strings.Join(done, " "))
	}
	return nil
}

func (r row) isBefore(other row) bool {
	return cmp.Or(cmp.Compare(r.position, other.position), cmp.Compare(r.id, other.id)) < 0
}

// latestAnswer returns the agent's last message, or a zero row.
func (s stored) latestAnswer() (r row, err error) {
	query := s.query(`SELECT id, {position} FROM {message} WHERE session_id = ? AND ` + s.isAnswer + `
		ORDER BY {position} DESC, id DESC LIMIT 1`)
	err = s.db.each(query, []any{s.ID}, []any{&r.id, &r.position}, func() {})
	return r, err
}

// Ends records the first and the last few messages.
func (Format) Ends(tx *sql.Tx, id string, rec *trail.Recorder) error {
	const first, last = 6, 30
	s, err := find(tx, id)
	if err != nil {
		return err
	}
	rows, err := s.begin(rec)
	if err != nil {
		return err
	}
	if len(rows) > first+last {
		rows = slices.Delete(rows, first, len(rows)-last)
	}
	for _, r := range rows {
		m, err := s.load(s.db, r.id, nil)
		if err != nil {
			return err
		}
		m.advance(rec, true, nil)
	}
	return nil
}
