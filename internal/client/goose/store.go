package goose

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
	"github.com/baton/baton/internal/sys/userdirs"
)

// format is Goose's: one SQLite database for all sessions.
type format struct{ spec.NoFiles }

// Transcripts returns where the database may be.
func (format) Transcripts(env userdirs.Env, _ string) []string {
	const file = "sessions/sessions.db"
	if root := env("GOOSE_PATH_ROOT"); root != "" {
		return []string{filepath.Join(root, "data", file)}
	}
	return []string{
		filepath.Join(userdirs.XDGData.Path(env), "goose", file), // on macOS too
		filepath.Join(userdirs.WindowsApps.Path(env), "Block", "goose", "data", file),
	}
}

// Locate returns the same.
func (f format) Locate(env userdirs.Env, _ string) []string { return f.Transcripts(env, "") }

// sessions returns those that meet a condition, the latest first.
func sessions(db sqliteread.Snapshot, columns sqliteread.Columns, where string, args ...any) ([]trail.Session, error) {
	query := fmt.Sprintf(`SELECT id, working_dir, %s, %s,
			coalesce(unixepoch(created_at), 0), coalesce(unixepoch(updated_at), 0) AS last
		FROM sessions s WHERE %s ORDER BY last DESC, rowid DESC`,
		columns.Or("session_type", "''"), columns.Or("parent_session_id", "''"), where)
	var (
		list                  []trail.Session
		id, dir, kind, parent string
		first, last           int64
	)
	err := db.Each(query, args, []any{&id, &dir, &kind, &parent, &first, &last}, func() {
		s := trail.Session{ID: id, Dir: dir, First: time.Unix(first, 0).UTC(), Last: time.Unix(last, 0).UTC()}
		switch kind {
		case "sub_agent", "hidden":
			s.Role, s.Parent = trail.Delegated, parent
		case "scheduled":
			s.Role = trail.Headless
		}
		list = append(list, s)
	})
	return list, err
}

func inspect(db sqliteread.Snapshot) (sqliteread.Columns, error) {
	if _, err := db.Table("messages", "content_json"); err != nil {
		return nil, err
	}
	return db.Table("sessions", "working_dir")
}

// List returns the sessions with messages whose id starts with prefix and that changed after since.
func (format) List(db sqliteread.Snapshot, prefix string, since time.Time) ([]trail.Session, error) {
	columns, err := inspect(db)
	if err != nil {
		return nil, err
	}
	const where = `id >= ?1 AND id < ?1 || '~' AND last >= ?2
		AND EXISTS (SELECT 1 FROM messages WHERE session_id = s.id)`
	return sessions(db, columns, where, prefix, since.Unix())
}

// A session is what reading its messages needs to know of one.
type session struct {
	id     string
	kind   string
	recipe struct {
		Prompt string `json:"prompt"`
	}
}

// Open returns a session.
func (format) Open(db sqliteread.Snapshot, id string) (spec.Chat, error) {
	columns, err := inspect(db)
	if err != nil {
		return spec.Chat{}, err
	}
	list, err := sessions(db, columns, `id = ?`, id)
	if err != nil {
		return spec.Chat{}, err
	}
	if len(list) == 0 {
		return spec.Chat{}, sql.ErrNoRows
	}
	chat := spec.Chat{Session: list[0], Clears: true}
	query := fmt.Sprintf(`SELECT %s, %s, %s, %s, %s,
			(SELECT count(*) || ' ' || coalesce(max(id), 0) FROM messages WHERE session_id = ?1)
		FROM sessions WHERE id = ?1`, columns.Or("name", "''"), columns.Or("user_set_name", "0"),
		columns.Or("model_config_json", "''"), columns.Or("recipe_json", "''"), columns.Or("session_type", "''"))
	var (
		s             = session{id: id}
		namedByHand   bool
		model, recipe []byte
	)
	err = db.Tx.QueryRow(query, id).Scan(&chat.Title, &namedByHand, &model, &recipe, &s.kind, &chat.Stamp)
	if err != nil {
		return chat, err
	}
	if namedByHand {
		chat.TitleSource = trail.ByHand
	} else if chat.Title == "CLI Session" || chat.Title == "New Chat" { // until a model has made one
		chat.Title = ""
	}
	var config struct {
		Name string `json:"model_name"`
	}
	jsonl.Decode(model, &config)
	chat.Session.Model = config.Name

	jsonl.Decode(recipe, &s.recipe)
	chat.Read = s.read
	chat.Messages = func() ([]spec.Message, error) { return messages(db, id) }
	if columns["parent_session_id"] {
		const query = `SELECT id FROM sessions
			WHERE parent_session_id = ? AND session_type = 'sub_agent' ORDER BY rowid`
		var sub string
		err = db.Each(query, []any{id}, []any{&sub}, func() { chat.Subagents = append(chat.Subagents, sub) })
	}
	return chat, err
}

// messages lists a session's. Goose stores each when it is whole, and stores all anew at a compaction.
func messages(db sqliteread.Snapshot, session string) ([]spec.Message, error) {
	columns, err := db.Table("messages")
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf(`SELECT %s, role, created_timestamp, content_json, %s FROM messages WHERE id = ?`,
		columns.Or("message_id", "''"), columns.Or("metadata_json", "'{}'"))
	load := func(row int64) (m message, err error) {
		var content, metadata []byte
		err = db.Tx.QueryRow(query, row).Scan(&m.ID, &m.Role, &m.Created, &content, &metadata)
		m.Content, m.Metadata = content, metadata
		return m, err
	}
	var (
		list        []spec.Message
		row, before int64
		id          string
	)
	listing := fmt.Sprintf(`SELECT id, %s || ' ' || created_timestamp FROM messages WHERE session_id = ? ORDER BY id`,
		columns.Or("message_id", "id"))
	err = db.Each(listing, []any{session}, []any{&row, &id}, func() {
		own, previous := row, before
		before = row
		list = append(list, spec.Message{ID: id, Load: func() ([][]byte, bool, error) {
			m, err := load(own)
			if err == nil && previous != 0 && m.followsSummary() {
				var summary message
				summary, err = load(previous)
				m.Summary = textOf(summary.blocks())
			}
			return [][]byte{spec.Record(m)}, true, err
		}})
	})
	return list, err
}
