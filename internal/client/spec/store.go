package spec

import (
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Store is a format whose sessions are in an SQLite file, each as a list of messages. Unlike
// a [Database], it keeps no place in that list: package agent does so.
//
// Both methods run on everyday commands, so they must not load messages. They must
// query nothing but chats, since the file may also hold logins.
type Store interface {
	// List returns the sessions with messages whose id starts with prefix and that changed after
	// since, with Last set, the latest first. It fails if the database is another program's.
	List(db sqliteread.Snapshot, prefix string, since time.Time) ([]trail.Session, error)
	// Open returns a session. It fails with [database/sql.ErrNoRows] if none has the id.
	Open(db sqliteread.Snapshot, id string) (Chat, error)
}

// A Chat is a session in a [Store].
type Chat struct {
	// Session has what List gives, and Model if that is known.
	Session trail.Session
	// Title and TitleSource are the arguments of [trail.Recorder.Titled].
	Title, TitleSource string
	// Stamp changes when the session goes on.
	Stamp string
	// Subagents are the ids of the sessions that it has delegated to.
	Subagents []string
	// Dated says that its messages have times, even if the client is [Client.Undated].
	Dated bool
	// Clears says that the client deletes all messages when the user clears the context.
	// That takes none of them back.
	Clears bool

	// Messages lists the messages. It may close the database, if loading them does not need that.
	Messages func() ([]Message, error)
	// Read adds the steps of a record to rec, as [Format.Read] does.
	Read func(rec *trail.Recorder, record []byte)
}

// A Message is one of a [Chat], which its client may still be writing.
type Message struct {
	// ID tells it from any other message that could take its place.
	ID string
	// Load returns those of its records, in JSON, that will not change any more. A later call may return more
	// after them, unless the message is over. Each record is read once.
	Load func() (records [][]byte, over bool, err error)
}

// Record returns v as a record of a [Message].
func Record(v any) []byte {
	// If this fails, the empty record is skipped with a warning.
	data, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return data
}

// A Mirrored format is a [Store] whose client also writes sessions as JSON Lines files, which tell less.
// A session that is in both is read from the store.
type Mirrored interface {
	// Stores returns the databases among [Format.Transcripts].
	Stores(env userdirs.Env) []string
}

// NoFiles completes the [Format] of a [Store] that has no other transcripts.
type NoFiles struct{}

// SubagentFiles returns nothing.
func (NoFiles) SubagentFiles(trail.Session) []string { return nil }

// Recognizes reports false.
func (NoFiles) Recognizes([]byte) bool { return false }

// Read ignores a record.
func (NoFiles) Read(*trail.Recorder, []byte) (whole bool) { return true }
