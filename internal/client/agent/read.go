package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/trail"
)

// Behind reports whether a session's transcript, or a subagent's, holds
// something that its cursors have not read. One that is gone holds nothing.
func Behind(s trail.Session) bool {
	client, _ := Named(s.Client)
	for _, c := range s.Cursors {
		if c.Path == "" {
			continue
		}
		if stamp, err := stampOf(client.Format, c.Path, s.ID); err == nil && c.Stamp != stamp {
			return true
		}
	}
	if client.Format == nil {
		return false
	}
	if moved(client.Format, s) {
		return true
	}
	stamp, err := stampOf(client.Format, s.Path, s.ID)
	if err != nil {
		return false
	}
	if main := s.Cursors[""]; main == nil || main.Stamp != stamp {
		return true
	}
	// A subagent in the background can begin its file after the session's last line.
	return slices.ContainsFunc(client.Format.SubagentFiles(s), func(path string) bool {
		return s.Cursors[subagentName(client.Format, path)] == nil
	})
}

// A Progress is told now and then how many bytes of a transcript are read, of how many.
type Progress func(done, total int64)

// ReadOptions are the optional parts of a reading.
type ReadOptions struct {
	Progress Progress
	// Secrets are masked in each record before its client's reader sees it. So no cut leaves half
	// of one, and a record compares equal with the step that was saved of it.
	Secrets *secret.Known
}

// A Reading is a session brought up to date with its transcript.
type Reading struct {
	*trail.Recorder
	Warnings []string
	// Rewrite is what [trail.Recorder.Rejoin] needs to know of the reading.
	Rewrite trail.Rewrite

	secrets *secret.Known
}

func (r *Reading) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// Read continues a session's steps with what its transcript, and its subagents',
// have gained since its cursors. It moves the cursors on. If the transcript was
// rewritten it starts again, and the steps given are dropped. They need only be
// those that [trail.NewRecorder] asks for. If the transcript has moved, so does the session's path.
//
// If ctx ends, Read returns its error with the reading so far, which is fit to
// be saved and continued.
//
// opts may be nil.
func Read(ctx context.Context, s *trail.Session, steps []trail.Step, opts *ReadOptions) (Reading, error) {
	opts = cmp.Or(opts, &ReadOptions{})
	client, _ := Named(s.Client)
	src, err := openSession(client.Format, s)
	if err != nil {
		return Reading{}, err
	}
	defer src.close()
	id, dir := s.ID, s.Dir
	continues := false
	if c := s.Cursors[""]; c != nil {
		continues, err = src.continues(c)
		if err != nil {
			return Reading{}, err
		}
	}
	if !continues {
		*s = trail.Session{Client: s.Client, Path: s.Path, Cursors: map[string]*trail.Cursor{"": {}}}
		steps = nil
	} else if s.Dir == "" {
		s.ID = "" // the record that identifies it may be still to come
	}

	r := Reading{Recorder: trail.NewRecorder(s, steps), secrets: opts.Secrets}
	r.Rewrite = trail.Rewrite{Restarted: !continues, Undated: isUndated(client, src), Undo: undoOf(client, src)}
	main := s.Cursors[""]
	main.Stamp = "" // until all is read
	r.Cursor = main
	date(client, r.Recorder, src)
	err = src.read(ctx, &r, opts.Progress)
	*s = s.Redacted()
	s.ID = id
	if ctx.Err() == nil { // else the record that names the folder may be still to come
		s.Dir = cmp.Or(s.Dir, dir)
	}
	if err != nil {
		return r, err
	}
	if err := r.helpers(ctx, client, src); errors.Is(err, errRewritten) {
		s.Cursors = nil
		return Read(ctx, s, nil, opts)
	}
	if err := ctx.Err(); err != nil {
		return r, err
	}
	main.Stamp = src.stamp()
	return r, nil
}

// date gives the steps of an undated client the time of their transcript.
func date(c Client, rec *trail.Recorder, src source) {
	if isUndated(c, src) {
		rec.Clock(src.modified().Format(time.RFC3339Nano))
	}
}

func isUndated(c Client, src source) bool {
	stored, isChat := src.(*chat)
	return c.Undated && (!isChat || !stored.Dated)
}

var errRewritten = errors.New("a subagent's transcript was rewritten")

// helpers reads the subagents' work. The session is worth having without it, so the only
// error is errRewritten.
func (r *Reading) helpers(ctx context.Context, client Client, main source) error {
	s := r.Session
	r.Helper = true
	for _, h := range main.helpers(*s) {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // what is read so far is kept, and the caller checks ctx
		}
		if s.Cursors[h.name] == nil {
			s.Cursors[h.name] = &trail.Cursor{}
		}
		r.Cursor = s.Cursors[h.name]
		r.Cursor.Path = h.path
		err := r.helper(ctx, client, h)
		if errors.Is(err, errRewritten) {
			return err
		}
		if err != nil {
			r.warn("a subagent's work is left out: %v", err)
		}
	}
	return nil
}

func (r *Reading) helper(ctx context.Context, client Client, h helper) error {
	src, err := h.open()
	if err != nil {
		return err
	}
	defer src.close()
	if src.stamp() == r.Cursor.Stamp {
		return nil
	}
	if r.Cursor.Print != "" {
		if ok, err := src.continues(r.Cursor); err == nil && !ok {
			return errRewritten
		}
	}
	date(client, r.Recorder, src)
	if err := src.read(ctx, r, nil); err != nil {
		return err
	}
	if ctx.Err() == nil {
		r.Cursor.Stamp = src.stamp()
	}
	return nil
}
