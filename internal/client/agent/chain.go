package agent

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/zstdfile"
)

// A chain is a transcript of a [spec.Chained] format, opened at its latest file. Its one cursor
// goes from file to file, so the steps that were saved stay, even if their file does not.
type chain struct {
	lineFile
	chained spec.Chained
}

// openSession opens a session's transcript, and sets its path to where that is now.
func openSession(format spec.Format, s *trail.Session) (source, error) {
	chained, ok := format.(spec.Chained)
	if !ok {
		return openSource(format, s.Path, s.ID)
	}
	path := s.Path
	if !s.OnlyFile {
		path = chained.Latest(path)
	}
	s.OnlyFile = false
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	f.format = format
	s.Path = f.Name()
	return chain{lineFile{f}, chained}, nil
}

// onlyFiles returns a test for a file that no other of a client's files continues or precedes. all
// must list them all. Searching them for each session would take the square of their number.
func onlyFiles(format spec.Format, all []string) func(path string) bool {
	chained, ok := format.(spec.Chained)
	if !ok {
		return func(string) bool { return false }
	}
	count := sync.OnceValue(func() map[string]int {
		count := make(map[string]int, len(all))
		for _, path := range all {
			count[chained.Thread(path)]++
		}
		return count
	})
	return func(path string) bool { return count()[chained.Thread(path)] == 1 }
}

// moved reports whether a session goes on in another file than that at its path.
func moved(format spec.Format, s trail.Session) bool {
	chained, ok := format.(spec.Chained)
	return ok && chained.Latest(s.Path) != s.Path
}

// setOrigin says which session s was forked from, where that takes more than its own file to tell.
func setOrigin(s *trail.Session) {
	client, _ := Named(s.Client)
	if chained, ok := client.Format.(spec.Chained); ok {
		history := chained.Chain(s.Path)
		s.ForkOf, s.Follows = history.ForkOf, history.Follows
	}
}

// fileName names a transcript's file in a cursor. It stays the same when the file is moved or compressed.
func fileName(path string) string { return zstdfile.Plain(filepath.Base(path)) }

// isIn reports whether a cursor's offset is into the file at path.
func isIn(c *trail.Cursor, path string) bool {
	return len(c.Files) > 0 && c.Files[len(c.Files)-1] == fileName(path)
}

// rest returns the parts that a cursor has still to read, the first perhaps in part.
func (h chain) rest(c *trail.Cursor) []spec.Part {
	if isIn(c, h.Name()) {
		return []spec.Part{{Path: h.Name()}}
	}
	parts := h.chained.Chain(h.Name()).Parts
	if i := slices.IndexFunc(parts, func(p spec.Part) bool { return isIn(c, p.Path) }); i >= 0 {
		return parts[i:]
	}
	// The cursor's own file is gone.
	return slices.DeleteFunc(parts, func(p spec.Part) bool {
		return p.Inherited || slices.Contains(c.Files, fileName(p.Path))
	})
}

func (h chain) continues(c *trail.Cursor) (bool, error) {
	if len(c.Files) == 0 { // an earlier release read one file, and noted nothing that a rewind needs
		alone := len(h.chained.Chain(h.Name()).Parts) == 1
		return alone && c.Print == h.fingerprint(c.Offset), nil
	}
	if c.Print == h.fingerprint(c.Offset) && c.Offset > 0 {
		c.Files[len(c.Files)-1] = fileName(h.Name()) // it may be a copy with another name
		return true, nil
	}
	parts := h.rest(c)
	if len(parts) == 0 {
		return true, nil
	}
	if !isIn(c, parts[0].Path) {
		return parts[0].Sequel, nil
	}
	f, err := h.open(parts[0])
	if err != nil {
		return false, err
	}
	defer f.close()
	return f.continues(c)
}

func (h chain) read(ctx context.Context, r *Reading, progress Progress) error {
	if c := r.Cursor; len(c.Files) == 0 && c.Offset > 0 {
		return h.lineFile.read(ctx, r, progress)
	}
	parts := h.begin(r)
	for i := 0; i < len(parts) && ctx.Err() == nil; i++ {
		err := h.readPart(ctx, r, parts[i], progress)
		if errors.Is(err, zstdfile.ErrDamaged) && i < len(parts)-1 {
			r.warn("some earlier history is left out: %v", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// begin returns the parts to read. At a session's start, it records where the session comes from.
func (h chain) begin(r *Reading) []spec.Part {
	if len(r.Cursor.Files) > 0 {
		return h.rest(r.Cursor)
	}
	history := h.chained.Chain(h.Name())
	r.Session.ForkOf, r.Session.Follows = history.ForkOf, history.Follows
	r.Warnings = append(r.Warnings, history.Gaps...)
	return history.Parts
}

func (h chain) readPart(ctx context.Context, r *Reading, part spec.Part, progress Progress) error {
	f, err := h.open(part)
	if err != nil {
		return err
	}
	defer f.close()
	if c := r.Cursor; !isIn(c, part.Path) {
		c.Files = append(slices.Clip(c.Files), fileName(part.Path))
		c.Offset, c.Line = 0, 0
		h.chained.Enter(r.Recorder, part)
	}
	if f.size == unknownSize {
		progress = nil
	}
	return f.read(ctx, r, progress)
}

func (h chain) ends(rec *trail.Recorder) {
	for _, part := range h.begin(&Reading{Recorder: rec}) {
		f, err := h.open(part)
		if err != nil {
			continue
		}
		f.measure()
		h.chained.Enter(rec, part)
		f.ends(rec)
		f.close()
	}
}

func (h chain) open(part spec.Part) (lineFile, error) {
	f, err := open(part.Path)
	f.format = h.format
	if part.End > 0 {
		f.size = min(f.size, part.End)
	}
	return lineFile{f}, err
}
