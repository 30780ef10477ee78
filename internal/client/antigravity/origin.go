package antigravity

import (
	"encoding/binary"
	"os"
	"path/filepath"

	"github.com/baton/baton/internal/client/where"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
)

// identify fills in a session from what is beside its log, since no step names it.
func identify(s *trail.Session) {
	dir := conversationOf(s.Path)
	if dir == "" {
		return
	}
	s.ID = filepath.Base(dir)
	app := filepath.Dir(filepath.Dir(dir))
	s.Dir, s.Parent = fromMetadata(app, s.ID)
	if s.Dir == "" && s.Parent == "" {
		s.Dir, s.Parent = fromSummaries(app, s.ID)
	}
	if s.Parent != "" {
		s.Role = trail.Delegated
	}
}

// queryRow scans a row of a database. If there is none, as in some versions, it changes nothing.
func queryRow(path, query string, args []any, dest ...any) {
	if _, err := os.Stat(path); err != nil {
		return
	}
	db, err := sqliteread.Open(path)
	if err != nil {
		return
	}
	defer db.Close()
	_ = db.Tx.QueryRow(query, args...).Scan(dest...)
}

// fromMetadata reads a conversation's own database.
func fromMetadata(app, id string) (folder, parent string) {
	const workspaces, parentID, workspaceURIs = 1, 5, 7 // numbers of fields
	var blob []byte
	queryRow(filepath.Join(app, "conversations", id+".db"), `SELECT data FROM trajectory_metadata_blob`, nil, &blob)
	folder = where.FirstFolder(string(field(blob, workspaceURIs)), string(field(field(blob, workspaces), 1)))
	return folder, string(field(blob, parentID))
}

// fromSummaries reads the list of all conversations.
func fromSummaries(app, id string) (folder, parent string) {
	const query = `SELECT workspace_uris, parent_conversation_id FROM conversation_summaries WHERE conversation_id = ?`
	var list []byte
	queryRow(filepath.Join(app, "conversation_summaries.db"), query, []any{id}, &list, &parent)
	var uris []string
	jsonl.Decode(list, &uris)
	return where.FirstFolder(uris...), parent
}

// field returns the first string or message with a number in a protobuf message, or nil.
func field(message []byte, number uint64) []byte {
	const varint, fixed64, delimited, fixed32 = 0, 1, 2, 5
	for {
		tag, n := binary.Uvarint(message)
		if n <= 0 {
			return nil
		}
		message = message[n:]
		value, n := binary.Uvarint(message)
		var size uint64
		switch kind := tag & 7; {
		case kind == fixed64:
			size = 8
		case kind == fixed32:
			size = 4
		case kind == varint && n > 0:
			size = uint64(n)
		case kind == delimited && n > 0:
			message, size = message[n:], value
		default:
			return nil
		}
		if size > uint64(len(message)) {
			return nil
		}
		if tag == number<<3|delimited {
			return message[:size]
		}
		message = message[size:]
	}
}
