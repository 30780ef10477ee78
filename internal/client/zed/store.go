package zed

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
	"github.com/baton/baton/internal/sys/userdirs"
	"github.com/baton/baton/internal/sys/zstdfile"
)

// format is Zed's: one SQLite database, with a row for each thread, which it writes anew at each change.
type format struct{ spec.NoFiles }

// Transcripts returns where the database may be.
func (format) Transcripts(env userdirs.Env, _ string) []string {
	const file = "threads/threads.db"
	return []string{
		filepath.Join(userdirs.XDGData.Path(env), "zed", file),
		filepath.Join(userdirs.Home(env), ".var/app/dev.zed.Zed/data/zed", file), // the Flatpak's
		filepath.Join(userdirs.MacApps.Path(env), "Zed", file),
		filepath.Join(userdirs.WindowsData.Path(env), "Zed", file),
	}
}

// Locate returns the same.
func (f format) Locate(env userdirs.Env, _ string) []string { return f.Transcripts(env, "") }

// A row is a thread without its content.
type row struct {
	id, parent, title string
	folders           string // of its project, one a line
	created, updated  string
}

// rows returns those that meet a condition, the latest first. Zed has an index with all that it reads.
func rows(db sqliteread.Snapshot, where string, args ...any) ([]row, error) {
	columns, err := db.Table("threads", "data_type", "data")
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf(`SELECT id, %s AS parent, summary, %s, %s, updated_at FROM threads
		WHERE %s ORDER BY updated_at DESC`,
		columns.Or("parent_id", "''"), columns.Or("folder_paths", "''"), columns.Or("created_at", "updated_at"), where)
	var (
		list []row
		r    row
	)
	dest := []any{&r.id, &r.parent, &r.title, &r.folders, &r.created, &r.updated}
	err = db.Each(query, args, dest, func() { list = append(list, r) })
	return list, err
}

func (r row) session() trail.Session {
	s := trail.Session{ID: r.id, Parent: r.parent}
	s.Dir, _, _ = strings.Cut(r.folders, "\n")
	last, _ := time.Parse(time.RFC3339, r.updated)
	s.Last = last.UTC()
	if r.parent != "" {
		s.Role = trail.Delegated
	}
	return s
}

// List returns the threads whose id starts with prefix and that changed after since.
func (format) List(db sqliteread.Snapshot, prefix string, since time.Time) ([]trail.Session, error) {
	// The "+" keeps SQLite from using the index of ids, from which it would go through each thread's content.
	found, err := rows(db, `+id >= ?1 AND +id < ?1 || '~' AND updated_at >= ?2`,
		prefix, since.UTC().Format("2006-01-02T15:04:05"))
	var list []trail.Session
	for _, r := range found {
		list = append(list, r.session())
	}
	return list, err
}

// Open returns a thread.
func (format) Open(db sqliteread.Snapshot, id string) (spec.Chat, error) {
	found, err := rows(db, `id = ?`, id)
	if err != nil {
		return spec.Chat{}, err
	}
	if len(found) == 0 {
		return spec.Chat{}, sql.ErrNoRows
	}
	r := found[0]
	t := &thread{id: id, folders: strings.Split(r.folders, "\n")}
	chat := spec.Chat{Session: r.session(), Title: r.title, Read: t.read}
	chat.Messages = func() ([]spec.Message, error) { return t.load(db) }
	if r.title == "New Thread" {
		chat.Title = ""
	}
	const stamp = `SELECT updated_at || ' ' || octet_length(data) FROM threads WHERE id = ?`
	if err := db.Tx.QueryRow(stamp, id).Scan(&chat.Stamp); err != nil {
		return chat, err
	}
	subagents, err := rows(db, `updated_at >= ? AND parent = ?`, r.created, id)
	for _, sub := range subagents {
		chat.Subagents = append(chat.Subagents, sub.id)
	}
	return chat, err
}

// A thread is a conversation.
type thread struct {
	Version  string           `json:"version"`
	Messages []jsontext.Value `json:"messages"`
	Model    struct {
		Name string `json:"model"`
	} `json:"model"`
	Usage map[string]struct { // of the last request for each of the user's messages
		Input   int `json:"input_tokens"`
		Written int `json:"cache_creation_input_tokens"`
		Cached  int `json:"cache_read_input_tokens"`
	} `json:"request_token_usage"`

	id      string
	folders []string
}

// load reads a thread's content, and returns its messages. They go by their digests, since some have no id.
func (t *thread) load(db sqliteread.Snapshot) ([]spec.Message, error) {
	var (
		kind string
		data []byte
	)
	err := db.Tx.QueryRow(`SELECT data_type, data FROM threads WHERE id = ?`, t.id).Scan(&kind, &data)
	db.Close() // the database has no write-ahead log, so Zed cannot save while it is open
	if err != nil {
		return nil, err
	}
	if kind == "zstd" {
		data, err = decompress(data)
	}
	if err != nil {
		return nil, err
	}
	if !jsonl.Decode(data, t) {
		return nil, errors.New("its JSON is broken")
	}
	if cmp.Or(t.Version, "0.1") < "0.3" {
		return nil, errors.New("an early version of Zed wrote it; send a message in it, and Zed will save it anew")
	}
	list := make([]spec.Message, len(t.Messages))
	for i, m := range t.Messages {
		list[i] = spec.Message{
			ID:   fmt.Sprintf("%.8x", sha256.Sum256(m)),
			Load: func() ([][]byte, bool, error) { return [][]byte{m}, true, nil },
		}
	}
	return list, nil
}

func decompress(packed []byte) ([]byte, error) {
	const limit = 256 << 20
	content := zstdfile.NewReader(bytes.NewReader(packed), int64(len(packed)))
	data, err := io.ReadAll(io.NewSectionReader(content, 0, limit+1))
	if len(data) > limit {
		return nil, errors.New("it is over the limit of 256 MiB")
	}
	return data, err
}
