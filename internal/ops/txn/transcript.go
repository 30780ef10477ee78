package txn

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// This file reads what a session's transcript has gained, and stores it as trail.

// TranscriptOf looks for the transcript of a session that is known only by its client and id.
// It returns the session with its path, or s itself if there is no transcript.
func (l *Ledger) TranscriptOf(s trail.Session) trail.Session {
	if l.Host != nil {
		return s
	}
	for _, found := range agent.Locate(l.Env, s.Client, s.ID) {
		if found.ID == s.ID {
			return found
		}
	}
	return s
}

// HasUnread reports whether a session's transcript was never read, or has changed since it was. That
// of a recent session may also have, if it is gone from its path.
func HasUnread(s store.StoredSession) bool {
	if s.Forgotten {
		return false
	}
	if s.Cursors == nil || agent.Behind(s.Session) {
		return true
	}
	_, err := os.Stat(s.Path)
	return s.Path != "" && err != nil && time.Since(s.Seen) < LookBack
}

// CatchUp loads a session and reads what is new in its transcript, without saving it. The trail
// outlives the transcript, so a transcript that is gone is no error.
func (tx *Tx) CatchUp(found trail.Session) (*Session, error) {
	s, err := tx.LoadSession(found.Key())
	if err != nil || s.WasRead || s.Forgotten {
		return s, err
	}
	if s.N == 0 { // it is not stored yet
		s.Session = found
	}
	if found.Path != "" {
		s.Path = found.Path
	} else if s.Path == "" {
		s.Path = tx.TranscriptOf(s.Session).Path
	}
	if client, _ := agent.Named(s.Client); !client.Readable() || s.Path == "" {
		return s, nil
	}
	err = tx.readTranscript(s)
	if errors.Is(err, fs.ErrNotExist) {
		err = tx.readMoved(s)
	}
	if err != nil && len(s.Steps) > 0 && tx.Ctx.Err() == nil {
		tx.Note("only what was saved of session %s is used: %v", s.ID, err)
		return s, nil
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// readMoved looks for a transcript that is no longer at its path, and reads it if there is one.
func (tx *Tx) readMoved(s *Session) error {
	path := tx.TranscriptOf(s.Session).Path
	if path == s.Path {
		return nil
	}
	s.Path = path
	if err := tx.readTranscript(s); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// readTranscript adds to s what its transcript has gained. However that was rewritten, s keeps the
// steps that it has. Only those that a hook heard give way. On an error s stays as it was.
func (tx *Tx) readTranscript(s *Session) error {
	session := s.Clone()
	var saved []trail.Step
	if !s.IsHookOnly() {
		saved = s.Steps
	}
	given := slices.Clone(saved)
	rereading := session.Rereading()
	if rereading != nil {
		var err error
		saved, err = tx.allSteps(s)
		if err != nil {
			return err
		}
		given = rereading.Passed(saved)
	}
	read, err := tx.readInTime(&session, given)
	if err != nil || len(saved) == 0 && len(s.Steps) > 0 && read.LastSeq() == 0 {
		return err
	}

	// What was redacted from the trail is still in the transcript, and must not come back.
	wasErased, err := tx.Store.WasErased()
	if err != nil {
		return err
	}
	read.EraseCopies(wasErased)
	erased, err := tx.Store.Erased()
	if err != nil {
		return err
	}
	if erased != nil {
		read.Mask(erased.Mask)
	}
	if len(saved) > 0 && (read.Rewrite.Restarted || rereading != nil) {
		if rereading == nil {
			saved, err = tx.allSteps(s)
		}
		if err != nil {
			return err
		}
		read.Rejoin(s.Session, saved, read.Rewrite)
	}
	// A brief that is on record need not be stored again as text.
	read.Forget(func(id string) bool {
		marked, _ := tx.MarkedRecord(id) // on an error, the text is kept
		return marked.ID != ""
	})

	tx.Notes = append(tx.Notes, read.Warnings...)
	s.Session = session
	s.Steps = read.Steps()
	s.Unsaved = read.Changed()
	s.WasRead = true
	s.Behind = read.Rewrite.Partial
	s.LabelSteps()
	return nil
}

// readInTime is [agent.Read], for at most [ReadTime] if the ledger is limited.
func (tx *Tx) readInTime(s *trail.Session, steps []trail.Step) (agent.Reading, error) {
	ctx := tx.Ctx
	if tx.IsLimited() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, ReadTime)
		defer cancel()
	}
	read, err := agent.Read(ctx, s, steps, &agent.ReadOptions{Progress: tx.Opts.Progress, Secrets: tx.Secrets.Known()})
	if errors.Is(err, context.DeadlineExceeded) && tx.Ctx.Err() == nil && read.Recorder != nil {
		read.Rewrite.Partial = true
		return read, nil
	}
	return read, err
}

// allSteps returns every saved step of s, even if only some are loaded.
func (tx *Tx) allSteps(s *Session) ([]trail.Step, error) {
	if len(s.Steps) == s.Length() {
		return s.Steps, nil
	}
	return tx.Store.Steps(s.N)
}

// Ingest brings a session's stored trail up to date. Unless also is nil, it then calls that in
// the same transaction. It reads the transcript before it locks the ledger, and starts again if
// another process has saved the session meanwhile.
func (l *Ledger) Ingest(ctx context.Context, found trail.Session, also func(*Tx, *Session) error) error {
	for {
		var s *Session
		err := l.Read(ctx, func(tx *Tx) (err error) {
			s, err = tx.CatchUp(found)
			return err
		})
		if err != nil {
			return err
		}
		if err := l.saveIngested(ctx, s, also); !errors.Is(err, store.ErrStale) {
			return err
		}
	}
}

func (l *Ledger) saveIngested(ctx context.Context, s *Session, also func(*Tx, *Session) error) error {
	if also == nil {
		return l.WriteTrail(ctx, func(tx *Tx) error { return tx.SaveSession(s) })
	}
	return l.Write(ctx, func(tx *Tx) error {
		if err := tx.SaveSession(s); err != nil {
			return err
		}
		return also(tx, s)
	})
}

// IngestSessionOf brings the trail of an actor's session up to date, if it has a transcript.
// No operation depends on that, so a failure is only a remark.
func (l *Ledger) IngestSessionOf(ctx context.Context, actor ledger.Actor) {
	if actor.Session == "" {
		return
	}
	found := l.TranscriptOf(trail.Session{Client: actor.Client, ID: actor.Session})
	if found.Path == "" {
		return
	}
	if err := l.Ingest(ctx, found, nil); err != nil && !errors.Is(err, store.ErrReadOnly) {
		l.Notify("the transcript of session %s was not read: %v", found.ID, err)
	}
}
