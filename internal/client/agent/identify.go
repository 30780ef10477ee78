package agent

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
)

// Identify tells from its content whose transcript the file at path is, and
// reads just enough of it to know the session's id, folder and role. Of several
// sessions it returns the first that [Sessions] does.
func Identify(path string) (trail.Session, error) {
	list, err := Sessions(path)
	if err != nil {
		return trail.Session{}, err
	}
	return list[0], nil
}

// Sessions is [Identify] for every session in a file: at least one, the latest
// first, and those of subagents last.
func Sessions(path string) ([]trail.Session, error) {
	list, err := sessionsIn(path, readable(), wanted{})
	if err != nil {
		return nil, err
	}
	if len(list) == 0 {
		return nil, fmt.Errorf("%s holds no session yet", path)
	}
	var own, subagents []trail.Session
	for _, s := range list {
		setOrigin(&s)
		if s.Role == trail.Delegated {
			subagents = append(subagents, s)
		} else {
			own = append(own, s)
		}
	}
	return append(own, subagents...), nil
}

func readable() []Client {
	return slices.DeleteFunc(byPrecedence(), func(c Client) bool { return !c.Readable() })
}

// wanted says which sessions to look for.
type wanted struct {
	prefix string    // of their id
	since  time.Time // they were written after it
}

// sessionsIn returns the wanted sessions in a file of one of the clients, the
// latest first. Last is when each was last written.
func sessionsIn(path string, clients []Client, w wanted) ([]trail.Session, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	defer f.close()
	list, err := identifyAll(f, clients, w)
	if err != nil {
		return nil, err
	}
	for i, s := range list {
		list[i].Path = path
		if s.ID == "" || len(s.ID) > 128 || text.Line(s.ID) != s.ID {
			list[i].ID = fmt.Sprintf("%.8x", sha256.Sum256([]byte(path)))
		}
	}
	return slices.DeleteFunc(list, func(s trail.Session) bool {
		return !strings.HasPrefix(s.ID, w.prefix) || !s.Last.After(w.since)
	}), nil
}

func identifyAll(f file, clients []Client, w wanted) ([]trail.Session, error) {
	if s, ok := byLabel(f, clients); ok {
		return []trail.Session{s}, nil
	}
	if f.isDatabase() {
		return inDatabase(f.Name(), clients, w)
	}
	if doc, ok := outline(f); ok {
		return inDocument(doc, clients)
	}
	return inLines(f, clients)
}

func byLabel(f file, clients []Client) (trail.Session, bool) {
	for _, c := range clients {
		format, ok := c.Format.(spec.Labelled)
		if !ok {
			continue
		}
		if s, found := format.Label(f.Name()); found {
			s.Client, s.Last = c.Name, f.modified()
			return s, true
		}
	}
	return trail.Session{}, false
}

func inDatabase(path string, clients []Client, w wanted) ([]trail.Session, error) {
	snap, err := sqliteread.Open(path)
	if err != nil {
		return nil, err
	}
	defer snap.Close()
	what := "it is a database"
	for _, c := range clients {
		var list []trail.Session
		switch format := c.Format.(type) {
		case spec.Database:
			list, err = format.Sessions(snap.Tx, w.prefix, w.since)
		case spec.Store:
			list, err = format.List(snap, w.prefix, w.since)
		default:
			continue
		}
		if err != nil {
			what += fmt.Sprintf(", and not %s's (%v)", c.Title, err)
			continue
		}
		for i := range list {
			list[i].Client = c.Name
		}
		return list, nil
	}
	return nil, unrecognized(path, what)
}

func inDocument(d *document, clients []Client) ([]trail.Session, error) {
	for _, c := range clients {
		if _, isText := c.Format.(spec.Journal); !isText && c.Format.Recognizes(d.records[0].data) {
			d.format = c.Format
			return []trail.Session{d.identity(c)}, nil
		}
	}
	return nil, unrecognized(d.Name(), "it is a JSON document in no known format")
}

func (d *document) identity(c Client) trail.Session {
	s := d.session()
	s.Client, s.Last = c.Name, d.modified()
	return s
}

func inLines(f file, clients []Client) ([]trail.Session, error) {
	lines := jsonl.NewReader(f.content())
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil, unrecognized(f.Name(), describe(f.start(4096)))
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", f.Name(), err)
		}
		i := recognize(clients, line)
		if i < 0 {
			continue
		}
		f.format = clients[i].Format
		if _, ok := f.format.(spec.Journal); ok {
			return inJournal(f, clients[i])
		}
		s := trail.Session{Client: clients[i].Name, Path: f.Name()}
		rec := trail.NewRecorder(&s, nil)
		readLine(f.format, rec, line, nil)
		readOnToFolder(f.format, rec, lines)
		s.Last = f.modified()
		return []trail.Session{s}, nil
	}
}

// readOnToFolder reads a few more lines, if it can, while the session's folder or origin is unknown.
func readOnToFolder(format spec.Format, rec *trail.Recorder, lines *jsonl.Reader) {
	for n := 0; n < 10 && !identified(format, rec); n++ {
		line, err := lines.Next()
		if err != nil {
			return
		}
		readLine(format, rec, line, nil)
	}
}

func identified(format spec.Format, rec *trail.Recorder) bool {
	prefaced, ok := format.(spec.Prefaced)
	return rec.Session.Dir != "" && (!ok || prefaced.Identified(rec))
}

// inJournal leaves out the sessions in which nothing was said.
func inJournal(f file, c Client) ([]trail.Session, error) {
	docs, err := journal(f)
	var list []trail.Session
	for _, d := range slices.Backward(docs) {
		if len(d.records) > 1 {
			list = append(list, d.identity(c))
		}
	}
	return list, err
}

// describe says why a file that starts so is no transcript.
func describe(start []byte) string {
	switch {
	case len(start) == 0:
		return "it is empty"
	case bytes.HasPrefix(start, []byte{0xff, 0xfe}), bytes.HasPrefix(start, []byte{0xfe, 0xff}):
		return "it is UTF-16 text, as PowerShell's > writes; use the client's own file, or convert it to UTF-8"
	case bytes.ContainsRune(start, 0):
		return "it is a binary file"
	}
	return "none of its lines is a message in a known format"
}

var errUnrecognized = errors.New("recognised as a transcript")

func unrecognized(path, why string) error {
	return fmt.Errorf("nothing in %s was %w: %s; baton reads the sessions of %s, "+
		"and `baton sessions` lists those of this worktree", path, errUnrecognized, why, Names(Client.Readable))
}
