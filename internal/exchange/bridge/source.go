package bridge

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/sys/sqliteread"
)

const (
	// MaxSize is the limit for a file that is read whole.
	MaxSize  = 256 << 20
	headSize = 2 * ledger.MaxBody
)

// A Source is a file, a folder or a stream that is being imported.
type Source struct {
	Path string // absolute; "" for a stream
	// Wanted is the title or the id of the conversation to take, for a format that [Format.Chooses].
	Wanted string

	dir      bool
	inFolder bool            // it was found in a folder, and not named by the user
	head     *string         // nil until it is read
	stream   io.Reader       // a stream's contents, from its start
	read     map[string]bool // the paths of the files that were read, shared by all sources of one import
}

// Open returns the file or folder at an absolute path.
func Open(path string) (*Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	return &Source{Path: path, dir: info.IsDir(), read: map[string]bool{}}, nil
}

// Stream returns a source that can be read once. r is text already, and starts with head.
func Stream(head []byte, r io.Reader) *Source {
	return &Source{head: new(lineFeeds(head)), stream: r, read: map[string]bool{}}
}

// Name returns the last element of the path, or "" for a stream.
func (s *Source) Name() string {
	if s.Path == "" {
		return ""
	}
	return filepath.Base(s.Path)
}

// Size returns a file's size in bytes, or 0 if it is not known.
func (s *Source) Size() int64 {
	info, err := os.Stat(s.Path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// IsDir reports whether it is a folder.
func (s *Source) IsDir() bool { return s.dir }

// Children returns what is in a folder, by name. It leaves out devices, pipes and symbolic
// links: a folder that somebody sent must not lead an import to the user's other files.
func (s *Source) Children() []*Source {
	if !s.dir {
		return nil
	}
	entries, _ := os.ReadDir(s.Path) // a folder that cannot be listed looks like no format
	var children []*Source
	for _, e := range entries {
		if e.IsDir() || e.Type().IsRegular() {
			path := filepath.Join(s.Path, e.Name())
			children = append(children, &Source{Path: path, dir: e.IsDir(), inFolder: true, read: s.read})
		}
	}
	return children
}

// Child follows a path of names down through [Source.Children], and returns nil if it leads
// nowhere. A name matches in any letter case, and an exact match comes first.
func (s *Source) Child(names ...string) *Source {
	if len(names) == 0 {
		return s
	}
	var found *Source
	for _, c := range s.Children() {
		if c.Name() == names[0] || found == nil && strings.EqualFold(c.Name(), names[0]) {
			found = c
		}
	}
	if found == nil {
		return nil
	}
	return found.Child(names[1:]...)
}

// Head returns the first 128 KiB of a file as [Source.Text] would, or "".
func (s *Source) Head() string {
	if s.dir {
		return ""
	}
	if s.head == nil {
		data, _ := s.readUpTo(headSize) // Text reports what is wrong
		s.head = new(lineFeeds(data))
	}
	return *s.head
}

// StartsWith reports whether a file starts with prefix, after any white space.
func (s *Source) StartsWith(prefix string) bool {
	return strings.HasPrefix(strings.TrimSpace(s.Head()), prefix)
}

// Reader returns a file as [text.Decoded] gives it, for one that is too long to be read whole.
func (s *Source) Reader() (io.ReadCloser, error) {
	if s.Path == "" {
		return io.NopCloser(s.stream), nil
	}
	f, err := os.Open(s.Path)
	if err != nil {
		return nil, err
	}
	return struct {
		io.Reader
		io.Closer
	}{text.Decoded(f), f}, nil
}

func (s *Source) readUpTo(limit int64) ([]byte, error) {
	r, err := s.Reader()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return io.ReadAll(io.LimitReader(r, limit))
}

// IsZip reports whether it is a zip archive.
func (s *Source) IsZip() bool { return strings.HasPrefix(s.Head(), "PK\x03\x04") }

// Text returns a whole file, [text.Decoded] and with LF for every line end.
func (s *Source) Text() (string, error) {
	if s.Size() > MaxSize {
		return "", s.tooLarge()
	}
	data, err := s.readUpTo(MaxSize + 1)
	switch {
	case err != nil:
		return "", err
	case len(data) > MaxSize:
		return "", s.tooLarge()
	case !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0:
		return "", s.Invalidf("it is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8")
	}
	s.read[s.Path] = true
	return lineFeeds(data), nil
}

// Prose is [Source.Text] for a file in which each line may be an item, as in Markdown.
func (s *Source) Prose() (string, error) {
	text, err := s.Text()
	if err != nil {
		return "", err
	}
	if err := checkLines(text); err != nil {
		return "", s.Invalidf("%v", err)
	}
	return text, nil
}

func lineFeeds(data []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n")
}

func (s *Source) tooLarge() error {
	return s.Invalidf("it is over 256 MiB, the limit for a file that is read whole")
}

// IsDatabase reports whether it is an SQLite file.
func (s *Source) IsDatabase() bool { return strings.HasPrefix(s.Head(), "SQLite format 3\x00") }

// HasTables reports whether it is a database with all of these tables.
func (s *Source) HasTables(ctx context.Context, names ...string) bool {
	const query = `SELECT name FROM sqlite_schema WHERE type = 'table' AND name = ?`
	return s.IsDatabaseWith(func(tx *sql.Tx) bool {
		for _, name := range names {
			if err := tx.QueryRowContext(ctx, query, name).Scan(new(string)); err != nil {
				return false
			}
		}
		return true
	})
}

// IsDatabaseWith reports whether it is an SQLite file that can be opened, and that passes a test.
func (s *Source) IsDatabaseWith(test func(*sql.Tx) bool) bool {
	if !s.IsDatabase() {
		return false
	}
	passed := false
	_ = s.Database(func(tx *sql.Tx) error { // it has not passed if it cannot be opened
		passed = test(tx)
		return nil
	})
	return passed
}

// Database calls fn on an SQLite file as it is at one moment, and never writes to it.
func (s *Source) Database(fn func(*sql.Tx) error) error {
	if s.Path == "" {
		return ledger.Invalidf("a database cannot come through a pipe; name its file")
	}
	db, err := sqliteread.Open(s.Path)
	if err != nil {
		return err
	}
	defer db.Close()
	s.read[s.Path] = true
	return fn(db.Tx)
}

// FilesRead returns the paths of the files of this import that were read whole, in no order.
func (s *Source) FilesRead() []string { return slices.Collect(maps.Keys(s.read)) }

// Invalidf returns the error for a fault in this file. It names a file that was found in a
// folder; the caller names the one that the user gave.
func (s *Source) Invalidf(format string, args ...any) error {
	if !s.inFolder {
		return ledger.Invalidf(format, args...)
	}
	return ledger.Invalidf("%s: %s", s.Name(), fmt.Sprintf(format, args...))
}
