package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/jsonl"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
)

// A chat is a session in a [spec.Store]. A cursor's Line counts the messages that are read for
// good, and its Print digests the ids of all that it has begun.
type chat struct {
	spec.Chat
	store    spec.Store
	db       sqliteread.Snapshot
	state    string
	family   []string       // the ids of its subagents, and of theirs
	messages []spec.Message // nil until they are listed
	cleared  bool           // all that the cursor had read is gone, and was not taken back
}

// The notes of a chat's cursor.
const (
	noteBegun  = "begun"  // how many records are read of each message from Line on
	noteFirst  = "first"  // a fingerprint of the first message's id
	noteBorn   = "born"   // when the session was made
	noteFolder = "folder" // a fingerprint of its folder
)

func openChat(store spec.Store, path, id string) (source, error) {
	db, err := sqliteread.Open(path)
	if err != nil {
		return nil, err
	}
	c := &chat{store: store, db: db}
	c.Chat, err = store.Open(db, id)
	if err != nil {
		db.Close()
		return nil, explain(err, path, id)
	}
	c.findFamily()
	return c, nil
}

// findFamily finds the subagents, and sums up their state with that of c.
func (c *chat) findFamily() {
	stamps := []string{c.Stamp, c.Title, c.Session.Dir}
	for queue := slices.Clone(c.Subagents); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if id == c.Session.ID || slices.Contains(c.family, id) {
			continue
		}
		sub, err := c.store.Open(c.db, id)
		if errors.Is(err, sql.ErrNoRows) {
			continue
		}
		c.family = append(c.family, id) // after any other error, reading it gives a warning
		stamps = append(stamps, sub.Stamp)
		queue = append(queue, sub.Subagents...)
	}
	c.state = fmt.Sprintf("%.12x", sha256.Sum256([]byte(strings.Join(stamps, "\n"))))
}

func (c *chat) list() (err error) {
	if c.messages == nil {
		c.messages, err = c.Messages()
	}
	return explain(err, c.db.Path, c.Session.ID)
}

// digest sums up the ids of the first n messages. It is "" if there are not so many.
func (c *chat) digest(n int) string {
	if n > len(c.messages) {
		return ""
	}
	sum := sha256.New()
	for _, m := range c.messages[:n] {
		sum.Write([]byte(m.ID + "\n"))
	}
	return fmt.Sprintf("chat %.8x", sum.Sum(nil))
}

// origin returns the notes that tell c from another session with its id.
func (c *chat) origin() (born, folder string) {
	return strconv.FormatInt(c.Session.First.Unix(), 10), trail.Fingerprint(c.Session.Dir)
}

func (c *chat) continues(at *trail.Cursor) (bool, error) {
	// A client that numbers its sessions gives a deleted one's id to the next, which may be another project's.
	born, folder := c.origin()
	if at.Notes[noteBorn] != "" && at.Notes[noteBorn] != born && at.Notes[noteFolder] != folder {
		return false, fmt.Errorf("%s now has another session with the id %s: %w",
			c.db.Path, c.Session.ID, fs.ErrNotExist)
	}
	if err := c.list(); err != nil {
		return false, err
	}
	if at.Print == c.digest(at.Line+len(begun(at))) {
		return true, nil
	}
	c.cleared = c.Clears && at.Notes[noteFirst] != c.digest(1)
	return false, nil
}

func begun(at *trail.Cursor) (counts []int) {
	for field := range strings.FieldsSeq(at.Notes[noteBegun]) {
		n, _ := strconv.Atoi(field)
		counts = append(counts, n)
	}
	return counts
}

func (c *chat) describe(rec *trail.Recorder) {
	if rec.Helper {
		return
	}
	s := rec.Session
	s.ID, s.Role, s.Parent = c.Session.ID, c.Session.Role, c.Session.Parent
	s.Dir, s.Model = cmp.Or(c.Session.Dir, s.Dir), cmp.Or(c.Session.Model, s.Model)
	rec.Titled(c.Title, c.TitleSource)
}

func (c *chat) read(ctx context.Context, r *Reading, _ Progress) error {
	if err := c.list(); err != nil {
		return err
	}
	c.describe(r.Recorder)
	at := r.Cursor
	counts := begun(at)
	for i := at.Line; i < len(c.messages) && ctx.Err() == nil; i++ {
		records, over, err := c.messages[i].Load()
		if err != nil {
			return explain(err, c.db.Path, c.Session.ID)
		}
		n := i - at.Line
		if n == len(counts) {
			counts = append(counts, 0)
		}
		for ; counts[n] < len(records); counts[n]++ {
			c.readRecord(r, records[counts[n]], i)
		}
		if over && n == 0 {
			at.Line++
			counts = counts[1:]
		}
	}
	born, folder := c.origin()
	r.Note(noteBorn, born)
	r.Note(noteFolder, folder)
	r.Note(noteFirst, c.digest(1))
	r.Note(noteBegun, strings.Trim(fmt.Sprint(counts), "[]"))
	at.Print = c.digest(at.Line + len(counts))
	return nil
}

func (c *chat) readRecord(r *Reading, record []byte, message int) {
	if len(record) > jsonl.MaxLine || !jsonl.Decode(record, &struct{}{}) {
		r.warn("%s: skipped message %d of session %s, which is broken or over 64 MiB",
			c.db.Path, message+1, c.Session.ID)
		return
	}
	c.Read(r.Recorder, r.secrets.MaskJSON(record))
}

func (c *chat) ends(rec *trail.Recorder) {
	const first, last = 6, 30
	if c.list() != nil {
		return
	}
	c.describe(rec)
	for i, m := range c.messages {
		if i >= first && i < len(c.messages)-last {
			continue
		}
		records, _, _ := m.Load() // what cannot be read is left out
		for _, record := range records {
			c.Read(rec, record)
		}
	}
}

func (c *chat) helpers(trail.Session) (list []helper) {
	for _, id := range c.family {
		list = append(list, helper{name: id, open: func() (source, error) { return openChat(c.store, c.db.Path, id) }})
	}
	return list
}

func (c *chat) stamp() string       { return c.state }
func (c *chat) modified() time.Time { return c.Session.Last }
func (c *chat) close()              { c.db.Close() }
