package crush

import (
	"database/sql"
	"fmt"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
)

// sessions returns those that meet a condition, the latest first.
func sessions(db sqliteread.Snapshot, where string, args ...any) ([]trail.Session, error) {
	if _, err := db.Table("messages", "parts"); err != nil {
		return nil, err
	}
	if _, err := db.Table("sessions", "message_count"); err != nil {
		return nil, err
	}
	query := `SELECT id, coalesce(parent_session_id, ''), updated_at FROM sessions
		WHERE ` + where + ` ORDER BY updated_at DESC, rowid DESC`
	var (
		list       []trail.Session
		id, parent string
		last       int64 // in seconds, whatever the schema's comments say
	)
	err := db.Each(query, args, []any{&id, &parent, &last}, func() {
		s := trail.Session{ID: id, Dir: folderOf(db.Path), Parent: parent, Last: time.Unix(last, 0).UTC()}
		if parent != "" {
			s.Role = trail.Delegated
		}
		list = append(list, s)
	})
	return list, err
}

// List returns the sessions with messages whose id starts with prefix and that changed after since.
func (format) List(db sqliteread.Snapshot, prefix string, since time.Time) ([]trail.Session, error) {
	return sessions(db, `id >= ?1 AND id < ?1 || '~' AND updated_at >= ?2 AND message_count > 0`, prefix, since.Unix())
}

// A session is what reading its messages needs to know of one.
type session struct {
	id     string
	tokens int // in its last request
}

// Open returns a session.
func (format) Open(db sqliteread.Snapshot, id string) (spec.Chat, error) {
	list, err := sessions(db, `id = ?`, id)
	if err != nil {
		return spec.Chat{}, err
	}
	if len(list) == 0 {
		return spec.Chat{}, sql.ErrNoRows
	}
	chat := spec.Chat{Session: list[0]}
	s := session{id: id}
	// An answer grows in place, and the results of its calls come after it.
	const query = `SELECT title, prompt_tokens, updated_at || ' ' || message_count || ' ' || (SELECT total(size) FROM
			(SELECT octet_length(parts) AS size FROM messages WHERE session_id = ?1 ORDER BY rowid DESC LIMIT 16))
		FROM sessions WHERE id = ?1`
	if err := db.Tx.QueryRow(query, id).Scan(&chat.Title, &s.tokens, &chat.Stamp); err != nil {
		return chat, err
	}
	if chat.Title == "New Session" || chat.Title == "Untitled Session" {
		chat.Title = ""
	}
	chat.Read = s.read
	chat.Messages = func() ([]spec.Message, error) { return messages(db, id) }
	var sub string
	err = db.Each(`SELECT id FROM sessions WHERE parent_session_id = ? ORDER BY rowid`, []any{id}, []any{&sub},
		func() { chat.Subagents = append(chat.Subagents, sub) })
	return chat, err
}

func messages(db sqliteread.Snapshot, session string) ([]spec.Message, error) {
	columns, err := db.Table("messages")
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf(`SELECT role, coalesce(model, ''), created_at, %s, parts FROM messages WHERE id = ?`,
		columns.Or("is_summary_message", "0"))
	var (
		list       []spec.Message
		id, role   string
		lastAnswer int
	)
	const listing = `SELECT id, role FROM messages WHERE session_id = ? ORDER BY rowid`
	err = db.Each(listing, []any{session}, []any{&id, &role}, func() {
		own, index := id, len(list)
		if role == "assistant" {
			lastAnswer = index
		}
		list = append(list, spec.Message{ID: own, Load: func() ([][]byte, bool, error) {
			var (
				m     message
				parts []byte
			)
			if err := db.Tx.QueryRow(query, own).Scan(&m.Role, &m.Model, &m.Created, &m.IsSummary, &parts); err != nil {
				return nil, false, err
			}
			// An answer that Crush died on never ends, but a later one shows that it is over.
			records, over := m.records(parts, index < lastAnswer)
			return records, over, nil
		}})
	})
	return list, err
}
