package agent

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"time"

	_ "modernc.org/sqlite" // the driver

	"github.com/baton/baton/internal/client/spec"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/sys/sqliteread"
)

// A stored session is one that is in a [spec.Database].
type stored struct {
	tx              *sql.Tx
	release         func()
	format          spec.Database
	path, id, state string
}

func openDatabase(format spec.Database, path, id string) (source, error) {
	snap, err := sqliteread.Open(path)
	if err != nil {
		return nil, err
	}
	return stored{tx: snap.Tx, release: snap.Close, format: format, path: path, id: id}.stamped()
}

// stamped returns s as a source, with its state read. If that fails it closes s.
func (s stored) stamped() (source, error) {
	state, err := s.format.Stamp(s.tx, s.id)
	if err != nil {
		s.close()
		return nil, s.explain(err)
	}
	s.state = state
	return s, nil
}

func (s stored) close() { s.release() }

func (s stored) explain(err error) error { return explain(err, s.path, s.id) }

// explain words an error in reading a session from a database.
func explain(err error, path, id string) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows):
		return fmt.Errorf("%s no longer holds session %s: %w", path, id, fs.ErrNotExist)
	}
	return fmt.Errorf("cannot read session %s in %s: %w", id, path, err)
}

func (s stored) continues(c *trail.Cursor) (bool, error) {
	ok, err := s.format.Continues(s.tx, s.id, c)
	return ok, s.explain(err)
}

func (s stored) read(ctx context.Context, r *Reading, _ Progress) error {
	return s.explain(s.format.Continue(ctx, s.tx, s.id, r.Recorder, r.secrets))
}

func (s stored) ends(rec *trail.Recorder) { _ = s.format.Ends(s.tx, s.id, rec) }

func (s stored) helpers(trail.Session) []helper {
	ids, err := s.format.Subagents(s.tx, s.id)
	if err != nil {
		return []helper{{name: "subagents", open: func() (source, error) { return nil, s.explain(err) }}}
	}
	list := make([]helper, len(ids))
	for i, id := range ids {
		// They share the snapshot. Opening the file again would drop its locks on closing.
		sub := stored{tx: s.tx, release: func() {}, format: s.format, path: s.path, id: id}
		list[i] = helper{name: id, open: sub.stamped}
	}
	return list
}

func (s stored) stamp() string { return s.state }

func (s stored) modified() time.Time {
	if list, _ := s.format.Sessions(s.tx, s.id, time.Time{}); len(list) > 0 {
		return list[0].Last
	}
	return time.Time{}
}
