package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
)

// A document is a transcript whose records are found only by going through the
// whole file: one JSON value, or a session of a [spec.Journal]. A cursor counts its
// records, and digests all but the first, which its client keeps changing.
type document struct {
	file
	records []record
	cut     error // why it ends early, if it does
	written time.Time
}

// A record is its data, or else where that is in the file.
type record struct {
	data         []byte
	offset, size int64
}

// maxRecords bounds the memory for a session that is read whole.
const maxRecords = 50_000

var errTooMany = errors.New("a session in it has more than the limit of 50,000 messages")

// outline finds the records of a JSON document, if f is one, without keeping them.
func outline(f file) (*document, bool) {
	skip := lead(f.start(512))
	content := io.NewSectionReader(f, skip, f.size-skip)
	dec := jsontext.NewDecoder(content, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, false
	}
	d := &document{file: f, written: f.modified()}
	members, err := d.readMembers(dec, skip)
	if d.records == nil {
		return nil, false
	}
	d.cut = err
	if d.cut == nil && anotherObjectFollows(dec) {
		return nil, false // it was only the first of several lines
	}
	d.records[0].data = slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
	return d, true
}

// readMembers reads an object up to its closing brace. It notes where the messages are, and
// returns the other members, even with an error.
func (d *document) readMembers(dec *jsontext.Decoder, skip int64) (members [][]byte, _ error) {
	for dec.PeekKind() != '}' {
		name, err := dec.ReadValue()
		if err != nil {
			return members, err
		}
		if len(members) > maxRecords {
			return members, errTooMany
		}
		name = name.Clone()
		if string(name) == `"messages"` && dec.PeekKind() == '[' {
			if err := d.list(dec, skip); err != nil {
				return members, err
			}
			continue
		}
		value, err := dec.ReadValue()
		if err != nil {
			return members, err
		}
		members = append(members, slices.Concat(name, []byte(":"), value))
	}
	return members, nil
}

// anotherObjectFollows reads a closing brace, and looks at what comes after it.
func anotherObjectFollows(dec *jsontext.Decoder) bool {
	_, err := dec.ReadToken()
	return err == nil && dec.PeekKind() == '{'
}

// lead returns how much comes before a document: a byte order mark, and one line
// of text, such as the one that `opencode export` prints first.
func lead(start []byte) int64 {
	rest := bytes.TrimPrefix(start, []byte("\uFEFF"))
	if line, after, ok := bytes.Cut(rest, []byte("\n")); ok && !bytes.ContainsAny(line, "{[") {
		rest = after
	}
	return int64(len(start) - len(rest))
}

// list notes where each message of a list is. It leaves the first record for the rest
// of the document.
func (d *document) list(dec *jsontext.Decoder, skip int64) error {
	d.records = make([]record, 1)
	if _, err := dec.ReadToken(); err != nil {
		return err
	}
	for dec.PeekKind() != ']' {
		value, err := dec.ReadValue()
		if err != nil {
			return err
		}
		if len(d.records) > maxRecords {
			return errTooMany
		}
		size := int64(len(value))
		d.records = append(d.records, record{offset: skip + dec.InputOffset() - size, size: size})
	}
	_, err := dec.ReadToken()
	return err
}

// journal returns the sessions of a [spec.Journal]'s file, in its order.
func journal(f file) ([]*document, error) {
	const maxSize, maxLines = 256 << 20, 1_000_000
	text, err := io.ReadAll(io.LimitReader(f.content(), maxSize+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.Name(), err)
	}
	if len(text) > maxSize || bytes.Count(text, []byte("\n")) > maxLines {
		return nil, fmt.Errorf("%s is over the limit of 256 MiB or a million lines; move its older part away", f.Name())
	}
	var docs []*document
	for _, records := range f.format.(spec.Journal).Split(text) {
		if len(records) > maxRecords {
			return nil, fmt.Errorf("cannot read %s: %w; split it", f.Name(), errTooMany)
		}
		d := &document{file: f}
		for _, data := range records {
			d.records = append(d.records, record{data: data, size: int64(len(data))})
		}
		d.written = d.session().First
		docs = append(docs, d)
	}
	if len(docs) > 0 {
		docs[len(docs)-1].written = f.modified()
	}
	return docs, nil
}

// openJournal returns one session of f. If that fails it closes f.
func openJournal(f file, id string) (source, error) {
	docs, err := journal(f)
	if err != nil {
		f.close()
		return nil, err
	}
	for _, d := range docs {
		if d.session().ID == id {
			return d, nil
		}
	}
	f.close()
	return nil, fmt.Errorf("%s no longer holds session %s: %w", f.Name(), id, fs.ErrNotExist)
}

// session returns what the first record says of the session.
func (d *document) session() trail.Session {
	s := trail.Session{Path: d.Name()}
	d.format.Read(trail.NewRecorder(&s, nil), d.records[0].data)
	return s
}

func (d *document) load(r record) ([]byte, error) {
	if r.data != nil {
		return r.data, nil
	}
	data := make([]byte, r.size)
	if _, err := d.ReadAt(data, r.offset); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", d.Name(), err)
	}
	return data, nil
}

// digest sums the records that a cursor has read.
func (d *document) digest(c *trail.Cursor) (hash.Hash, error) {
	sum := sha256.New()
	for i := 1; i < min(c.Line, len(d.records)); i++ {
		data, err := d.load(d.records[i])
		if err != nil {
			return nil, err
		}
		sum.Write(data)
	}
	return sum, nil
}

func (d *document) continues(c *trail.Cursor) (bool, error) {
	if c.Line > len(d.records) {
		return d.cut != nil, nil // its client is writing it anew
	}
	sum, err := d.digest(c)
	return err == nil && c.Print == fmt.Sprintf("%.8x", sum.Sum(nil)), err
}

func (d *document) read(ctx context.Context, r *Reading, progress Progress) error {
	c := r.Cursor
	sum, err := d.digest(c)
	if err != nil || c.Line > len(d.records) {
		return err
	}
	for ; c.Line < len(d.records) && ctx.Err() == nil; c.Line++ {
		data, err := d.load(d.records[c.Line])
		if err != nil {
			return err
		}
		d.format.Read(r.Recorder, r.secrets.MaskJSON(data))
		if c.Line > 0 {
			sum.Write(data)
		}
		c.Offset += int64(len(data))
		if progress != nil && c.Line%256 == 255 {
			progress(c.Offset, d.info.Size())
		}
	}
	c.Print = fmt.Sprintf("%.8x", sum.Sum(nil))
	if errors.Is(d.cut, errTooMany) {
		r.warn("%s: %v, so the later ones are left out", d.Name(), d.cut)
	} else if d.cut != nil {
		r.warn("%s: its JSON is cut off or broken after message %d, so any later one is left out",
			d.Name(), len(d.records)-1)
	}
	return nil
}

func (d *document) ends(rec *trail.Recorder) {
	var before, after int64
	for _, r := range d.records {
		after += r.size
	}
	for _, r := range d.records {
		after -= r.size
		if before < peekSpan || after < peekSpan {
			if data, err := d.load(r); err == nil {
				d.format.Read(rec, data)
			}
		}
		before += r.size
	}
}

func (d *document) modified() time.Time { return d.written }
