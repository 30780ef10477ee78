package agent

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/zstdfile"
)

// A source is the open transcript of one session.
type source interface {
	// continues reports whether all that a cursor has read is still there.
	continues(c *trail.Cursor) (bool, error)
	// read goes on from r's cursor, and moves it. If ctx ends it stops early,
	// with no error. progress may be nil.
	read(ctx context.Context, r *Reading, progress Progress) error
	// ends reads the first and the last records, as far as it can.
	ends(rec *trail.Recorder)
	// helpers returns the subagents that it can find.
	helpers(s trail.Session) []helper
	// stamp is the state of the transcript when it was opened, as [stampOf]
	// gives it, and modified is when the session was last written.
	stamp() string
	modified() time.Time
	close()
}

// A helper is where a subagent's work is.
type helper struct {
	name string // of its cursor
	path string // "" if it is in the session's own file
	open func() (source, error)
}

// peekSpan is how much of each end of a file [Peek] reads.
const peekSpan = 512 << 10

// openSource opens the session with the given id in the file at path. The id
// matters only if the file holds several.
func openSource(format spec.Format, path, id string) (source, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	f.format = format
	if database, ok := format.(spec.Database); ok && f.isDatabase() {
		f.close()
		return openDatabase(database, path, id)
	}
	if store, ok := format.(spec.Store); ok && f.isDatabase() {
		f.close()
		return openChat(store, path, id)
	}
	if _, ok := format.(spec.Journal); ok {
		return openJournal(f, id)
	}
	if doc, ok := outline(f); ok {
		return doc, nil
	}
	return lineFile{f}, nil
}

// A file is what the sources that are plain files have in common.
type file struct {
	io.ReaderAt       // its content, which is decompressed if need be
	size        int64 // of the content, or unknownSize
	disk        *os.File
	info        fs.FileInfo
	format      spec.Format
}

// unknownSize is the size of a compressed file's content, until it is measured.
const unknownSize = 1 << 62

func open(path string) (file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return file{}, fmt.Errorf("cannot read the transcript: %w", err)
	}
	if !info.Mode().IsRegular() {
		return file{}, fmt.Errorf("%s is not a regular file; give the path of a transcript", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return file{}, fmt.Errorf("cannot read the transcript: %w", err)
	}
	if zstdfile.Is(path) {
		return file{ReaderAt: zstdfile.NewReader(f, info.Size()), size: unknownSize, disk: f, info: info}, nil
	}
	return file{ReaderAt: f, size: info.Size(), disk: f, info: info}, nil
}

// Name returns the path that f was opened by.
func (f file) Name() string { return f.disk.Name() }

// content returns a reader of all that f holds.
func (f file) content() io.Reader { return io.NewSectionReader(f, 0, f.size) }

// measure finds out the size, if it is unknown. Damage ends the content.
func (f *file) measure() {
	if f.size == unknownSize {
		f.size, _ = io.Copy(io.Discard, f.content())
	}
}

// start returns the first n bytes, or as many as can be read.
func (f file) start(n int) []byte {
	data := make([]byte, min(int64(n), f.size))
	n, _ = f.ReadAt(data, 0)
	return data[:n]
}

func (f file) isDatabase() bool { return bytes.Equal(f.start(16), []byte("SQLite format 3\x00")) }

func (f file) helpers(s trail.Session) []helper {
	var list []helper
	for _, path := range f.format.SubagentFiles(s) {
		list = append(list, helper{
			name: subagentName(f.format, path),
			path: path,
			open: func() (source, error) { return openSource(f.format, path, "") },
		})
	}
	return list
}

// subagentName names the cursor of a subagent's file.
func subagentName(format spec.Format, path string) string {
	if namer, ok := format.(spec.SubagentNamer); ok {
		return namer.SubagentName(path)
	}
	return fileName(path)
}

func (f file) stamp() string       { return fileStamp(f.info) }
func (f file) modified() time.Time { return f.info.ModTime() }
func (f file) close()              { _ = f.disk.Close() }

func fileStamp(info fs.FileInfo) string { return fmt.Sprint(info.Size(), info.ModTime().UnixNano()) }

// stampOf returns the state of a transcript, from a stat or one query.
func stampOf(format spec.Format, path, id string) (string, error) {
	if !isDatabase(format, path) {
		info, err := os.Stat(path)
		if err != nil {
			return "", err
		}
		return fileStamp(info), nil
	}
	src, err := openSource(format, path, id)
	if err != nil {
		return "", err
	}
	defer src.close()
	return src.stamp(), nil
}
