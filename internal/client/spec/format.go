package spec

import (
	"context"
	"database/sql"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/userdirs"
)

// A Format is one client's way of keeping transcripts.
//
// A transcript is a series of records. In a JSON Lines file, each line is one. In a JSON
// document, the first record is everything but its list of "messages", and each message is
// another. A format with other files is also a [Journal], a [Store] or a [Database].
type Format interface {
	// Transcripts returns the files that may hold sessions in root or below it, or for ""
	// in any folder, and Locate those that may hold the session whose id starts with id.
	Transcripts(env userdirs.Env, root string) []string
	Locate(env userdirs.Env, id string) []string
	// SubagentFiles returns the files in which a session's subagents have their own transcripts,
	// each with a name of its own. It is asked at every reading, so it must be quick
	// for a session that has none.
	SubagentFiles(s trail.Session) []string
	// Recognizes reports whether a record proves that a file has this format.
	Recognizes(record []byte) bool
	// Read adds the steps of a record to rec, with [trail.Recorder.Add], after giving it the
	// record's time with [trail.Recorder.Clock]. It ignores a record of an unknown type, and
	// returns false only for broken JSON. While rec.Session has no ID, Read fills in what the
	// record says of it, such as ID and Dir. With no ID at all, a session goes by a hash of its path.
	Read(rec *trail.Recorder, record []byte) (whole bool)
}

// A Journal is a format whose file is text, with one session after another.
type Journal interface {
	// Split returns the records of each session. The first one identifies it.
	Split(text []byte) [][][]byte
}

// A Database is a format whose sessions are in one SQLite file. A method fails
// with [sql.ErrNoRows] if there is no session with the id.
type Database interface {
	// Sessions returns those whose id starts with prefix and that changed after
	// since, with Last set, the latest first.
	Sessions(tx *sql.Tx, prefix string, since time.Time) ([]trail.Session, error)
	// Subagents returns the ids of the sessions that one has delegated to.
	Subagents(tx *sql.Tx, id string) ([]string, error)
	// Stamp returns a value that changes when a session or its subagents go on.
	Stamp(tx *sql.Tx, id string) (string, error)
	// Continues reports whether all that a cursor has read still stands.
	Continues(tx *sql.Tx, id string, c *trail.Cursor) (bool, error)
	// Continue records what is new since rec's cursor, and moves that on. If ctx
	// ends it stops early, with no error. It masks the secrets in each row before it reads that.
	Continue(ctx context.Context, tx *sql.Tx, id string, rec *trail.Recorder, secrets *secret.Known) error
	// Ends records the first and the last few messages.
	Ends(tx *sql.Tx, id string, rec *trail.Recorder) error
}

// A SubagentNamer is a format whose subagents' files all have the same name.
type SubagentNamer interface {
	// SubagentName tells one of [Format.SubagentFiles] from the others.
	SubagentName(path string) string
}

// A Placer is a format that files a session under a folder. The name may hide which, but it can confirm a guess.
type Placer interface {
	RanIn(s trail.Session, dir string) bool
}

// A Labelled format keeps a small file beside a transcript that says whose it is, so a search need not read that.
type Labelled interface {
	// Label returns the session of the transcript at path, if it has such a file.
	Label(path string) (trail.Session, bool)
}

// A Prefaced format may write other messages before the one that says where a session came from.
type Prefaced interface {
	// Identified reports whether the records read so far are past those.
	Identified(rec *trail.Recorder) bool
}

// A Bookkeeper is a format whose files may hold only records that are no part of a conversation.
// Such a file is a stub, and not one that baton fails to understand.
type Bookkeeper interface {
	IsBookkeeping(record []byte) bool
}
