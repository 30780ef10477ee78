package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/trail"
)

// A document is a transcript whose records are found only by going through the
// whole file: one JSON value, or a session of a [Journal]. A cursor counts its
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

// outline finds the records of a JSON document, if f is one, without keeping them.
func outline(f file) (*document, bool) {
	skip := lead(f.start(512))
	dec := jsontext.NewDecoder(io.NewSectionReader(f, skip, f.info.Size()-skip), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if token, err := dec.ReadToken(); err != nil || token.Kind() != '{' {
		return nil, false
	}
	d := &document{file: f, written: f.modified()}
	var members [][]byte
	for d.cut == nil && dec.PeekKind() != '}' {
		var name, value jsontext.Value
		name, d.cut = dec.ReadValue()
		if name = name.Clone(); string(name) == `"messages"` && dec.PeekKind() == '[' {
			d.cut = d.list(dec, skip)
		} else if d.cut == nil {
			if value, d.cut = dec.ReadValue(); d.cut == nil {
				members = append(members, slices.Concat(name, []byte(":"), value))
			}
		}
	}
	if d.records == nil {
		return nil, false
	}
	if _, err := dec.ReadToken(); d.cut == nil && err == nil && dec.PeekKind() == '{' {
		return nil, false // it was only the first of several lines
	}
	d.records[0].data = slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
	return d, true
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

func (d *document) list(dec *jsontext.Decoder, skip int64) error {
	d.records = make([]record, 1)
	_, err := dec.ReadToken()
	for err == nil && dec.PeekKind() != ']' {
		var value jsontext.Value
		if value, err = dec.ReadValue(); err == nil {
			size := int64(len(value))
			d.records = append(d.records, record{offset: skip + dec.InputOffset() - size, size: size})
		}
	}
	if err == nil {
		_, err = dec.ReadToken()
	}
	return err
}

// journal returns the sessions of a [Journal]'s file, in its order.
func journal(f file) ([]*document, error) {
	text, err := io.ReadAll(io.NewSectionReader(f, 0, f.info.Size()))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.Name(), err)
	}
	var docs []*document
	for _, records := range f.format.(Journal).Split(text) {
		d := &document{file: f}
		for _, data := range records {
			d.records = append(d.records, record{data: data, size: int64(len(data))})
		}
		d.written, docs = d.session().First, append(docs, d)
	}
	if len(docs) > 0 {
		docs[len(docs)-1].written = f.modified()
	}
	return docs, nil
}

func openJournal(f file, id string) (source, error) {
	docs, err := journal(f)
	if i := slices.IndexFunc(docs, func(d *document) bool { return d.session().ID == id }); i >= 0 {
		return docs[i], nil
	}
	if f.close(); err == nil {
		err = fmt.Errorf("%s no longer holds session %s: %w", f.Name(), id, fs.ErrNotExist)
	}
	return nil, err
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

func (d *document) read(ctx context.Context, r *Reading, progress func(done, total int64)) error {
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
		if d.format.Read(r.Recorder, data); c.Line > 0 {
			sum.Write(data)
		}
		if c.Offset += int64(len(data)); progress != nil && c.Line%256 == 255 {
			progress(c.Offset, d.info.Size())
		}
	}
	c.Print = fmt.Sprintf("%.8x", sum.Sum(nil))
	if d.cut != nil {
		r.warn("%s: its JSON is cut off or broken after message %d, so any later one is left out", d.Name(), len(d.records)-1)
	}
	return nil
}

func (d *document) ends(rec *trail.Recorder) {
	var before, after int64
	for _, r := range d.records {
		after += r.size
	}
	for _, r := range d.records {
		if after -= r.size; before < glimpseSpan || after < glimpseSpan {
			if data, err := d.load(r); err == nil {
				d.format.Read(rec, data)
			}
		}
		before += r.size
	}
}

func (d *document) modified() time.Time { return d.written }
