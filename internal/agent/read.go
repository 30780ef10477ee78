package agent

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/baton/baton/internal/jsonl"
	"github.com/baton/baton/internal/text"
	"github.com/baton/baton/internal/trail"
)

// noteDelegates is set in the cursor of a session that has started a subagent.
const noteDelegates = "delegates"

// Behind reports whether a session's transcript, or a known subagent's, holds
// something that its cursors have not read. One that is gone holds nothing.
func Behind(s trail.Session) bool {
	changed := func(path string, c *trail.Cursor) bool {
		info, err := os.Stat(path)
		return err == nil && (c == nil || c.Stamp != fmt.Sprint(info.Size()))
	}
	for _, c := range s.Cursors {
		if c.Path != "" && changed(c.Path, c) {
			return true
		}
	}
	return changed(s.Path, s.Cursors[""])
}

// A Reading is a session brought up to date with its transcript.
type Reading struct {
	*trail.Recorder
	Warnings []string
}

// Read continues a session's steps with what its transcript, and its subagents',
// have gained since its cursors. It moves the cursors on. If the transcript was
// rewritten it starts again, and the steps given are dropped. They need only be
// those that [trail.NewRecorder] asks for.
//
// If ctx ends, Read returns its error with the reading so far, which is fit to
// be saved and continued.
//
// progress, if not nil, is told now and then how many bytes are read, of how many.
func Read(ctx context.Context, s *trail.Session, steps []trail.Step, progress func(done, total int64)) (Reading, error) {
	client, _ := Named(s.Client)
	f, size, err := open(s.Path)
	if err != nil {
		return Reading{}, err
	}
	defer func() { _ = f.Close() }()
	if c := s.Cursors[""]; c == nil || c.Print != fingerprint(f, c.Offset) {
		*s, steps = trail.Session{Client: s.Client, ID: s.ID, Path: s.Path, Cursors: map[string]*trail.Cursor{"": {}}}, nil
	}
	id := s.ID
	r := Reading{Recorder: trail.NewRecorder(s, steps)}
	r.Cursor = s.Cursors[""]
	if r.Cursor.Offset == 0 || s.Dir == "" {
		s.ID = "" // the format fills in the session while it has no id
	}
	err = r.file(ctx, client.Format, f, size, progress)
	s.ID = id
	if slices.ContainsFunc(r.Steps(), func(s trail.Step) bool { return s.Kind == trail.Subagent }) {
		r.Note(noteDelegates, "yes")
	}
	if err != nil || r.Cursor.Notes[noteDelegates] == "" {
		return r, err
	}

	r.Helper = true
	for _, path := range client.Format.Helpers(*s) {
		name := filepath.Base(path)
		if s.Cursors[name] == nil {
			s.Cursors[name] = &trail.Cursor{}
		}
		r.Cursor = s.Cursors[name]
		r.Cursor.Path = path
		f, size, err := open(path)
		if err == nil {
			err = errors.Join(r.file(ctx, client.Format, f, size, nil), f.Close())
		}
		if ctx.Err() != nil {
			s.Cursors[""].Stamp = "" // other subagents' files may not even have a cursor
			break
		} else if err != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("a subagent's work is left out: %v", err))
		}
	}
	return r, ctx.Err()
}

// file reads from the cursor to the end of the last whole line.
func (r *Reading) file(ctx context.Context, format Format, f *os.File, size int64, progress func(done, total int64)) error {
	c := r.Cursor
	c.Stamp = ""
	lines := jsonl.NewReader(io.NewSectionReader(f, c.Offset, max(0, size-c.Offset)))
	broken, firstBroken := 0, 0
	for ctx.Err() == nil {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return fmt.Errorf("cannot read %s: %w", f.Name(), err)
		}
		whole := line.Err == nil && (len(line.Data) == 0 || format.Read(r.Recorder, line.Data))
		if !whole && !line.Ended && line.Err == nil {
			break // its writer is not done with it
		}
		if line.Err != nil {
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: skipped a line %v", f.Name(), c.Line+1, line.Err))
		} else if !whole {
			if broken++; broken == 1 {
				firstBroken = c.Line + 1
			}
		}
		if c.Offset += line.Size; line.Ended {
			c.Line++
		}
		if progress != nil && c.Line%256 == 0 {
			progress(c.Offset, size)
		}
	}
	if broken > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s:%d: skipped %s of broken JSON", f.Name(), firstBroken, text.Count(broken, "line")))
	}
	if c.Print = fingerprint(f, c.Offset); ctx.Err() == nil {
		c.Stamp = fmt.Sprint(size)
	}
	return ctx.Err()
}

// fingerprint digests the two ends of the first n bytes of f. It is "" if f is
// shorter than that.
func fingerprint(f *os.File, n int64) string {
	sum := sha256.New()
	span := min(n, 4096)
	for _, start := range []int64{0, n - span} {
		if _, err := io.CopyN(sum, io.NewSectionReader(f, start, span), span); err != nil {
			return ""
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

func open(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the transcript: %w", err)
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file; give the path of a transcript", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the transcript: %w", err)
	}
	return f, info.Size(), nil
}

// Identify tells from its content whose transcript the file at path is, and
// reads just enough of it to know the session's id, folder and role.
func Identify(path string) (trail.Session, error) {
	f, size, err := open(path)
	if err != nil {
		return trail.Session{}, err
	}
	defer func() { _ = f.Close() }()
	lines := jsonl.NewReader(f)
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return trail.Session{}, unrecognized(f, size)
		} else if err != nil {
			return trail.Session{}, fmt.Errorf("cannot read %s: %w", path, err)
		}
		for _, c := range Clients() {
			if c.Format != nil && c.Format.Recognizes(line.Data) {
				return identify(c, path, line.Data, lines), nil
			}
		}
	}
}

func identify(c Client, path string, first []byte, rest *jsonl.Reader) trail.Session {
	s := trail.Session{Client: c.Name, Path: path}
	rec := trail.NewRecorder(&s, nil)
	c.Format.Read(rec, first)
	for n := 0; s.Dir == "" && n < 10; n++ {
		if line, err := rest.Next(); err == nil {
			c.Format.Read(rec, line.Data)
		}
	}
	if s.ID == "" || len(s.ID) > 128 || text.Line(s.ID) != s.ID {
		s.ID = fmt.Sprintf("%.8x", sha256.Sum256([]byte(path)))
	}
	return s
}

func unrecognized(f *os.File, size int64) error {
	start := make([]byte, min(size, 4096))
	_, _ = f.ReadAt(start, 0) // only to word the error
	var what string
	switch {
	case size == 0:
		what = "it is empty"
	case bytes.HasPrefix(start, []byte{0xff, 0xfe}), bytes.HasPrefix(start, []byte{0xfe, 0xff}):
		what = "it is UTF-16 text, as PowerShell's > writes; use the client's own file, or convert it to UTF-8"
	case bytes.ContainsRune(start, 0):
		what = "it is a binary file"
	default:
		what = "none of its lines is a message in a known format"
	}
	return fmt.Errorf("nothing in %s was recognised as a transcript: %s; baton reads the JSON Lines of Claude Code and Codex, and `baton sessions` lists those of this worktree", f.Name(), what)
}
