package txn

import (
	"context"
	"errors"
	"io/fs"
	"slices"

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

// HasUnread reports whether a session's transcript was never read, or has changed since it was.
func HasUnread(s store.StoredSession) bool { return s.Cursors == nil || agent.Behind(s.Session) }

// CatchUp loads a session and reads what is new in its transcript, without saving it. The trail
// outlives the transcript, so a transcript that is gone is no error.
func (tx *Tx) CatchUp(found trail.Session) (*Session, error) {
	s, err := tx.LoadSession(found.Key())
	if err != nil || s.WasRead {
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
	if err := tx.readTranscript(s); err != nil {
		return nil, err
	}
	return s, nil
}

// readTranscript adds to s what its transcript has gained. If the transcript is gone or has
// lost its end, s stays as it was.
func (tx *Tx) readTranscript(s *Session) error {
	storedSession, storedSteps := s.Session, slices.Clone(s.Steps)
	if s.IsHookOnly() {
		s.Steps = nil
	}
	ctx := tx.Ctx
	if tx.IsLimited() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, ReadTime)
		defer cancel()
	}
	read, err := agent.Read(ctx, &s.Session, s.Steps, tx.Opts.Progress)
	outOfTime := errors.Is(err, context.DeadlineExceeded) && tx.Ctx.Err() == nil && read.Recorder != nil
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && cutShort(read.Steps(), storedSteps):
		s.Session, s.Steps = storedSession, storedSteps
		return nil
	case outOfTime:
		s.Behind = true
	case err != nil:
		return err
	}

	// What was redacted from the trail is still in the transcript, and must not come back.
	wasErased, err := tx.Store.WasErased()
	if err != nil {
		return err
	}
	read.KeepErased(storedSteps)
	read.EraseCopies(wasErased)
	// A brief that is on record need not be stored again as text.
	read.Forget(func(id string) bool {
		marked, _ := tx.MarkedRecord(id) // on an error, the text is kept
		return marked.ID != ""
	})

	tx.Notes = append(tx.Notes, read.Warnings...)
	s.Steps = read.Steps()
	s.Unsaved = read.Changed()
	s.WasRead = true
	s.LabelSteps()
	return nil
}

// cutShort reports whether a transcript now has only the start of its stored steps.
func cutShort(read, stored []trail.Step) bool {
	if len(read) == 0 {
		return len(stored) > 0
	}
	if LastSeq(read) >= LastSeq(stored) || len(read) >= len(stored) {
		return false
	}
	sameStart := read[0].Kind == stored[0].Kind && read[0].Text == stored[0].Text && read[0].At.Equal(stored[0].At)
	last := len(read) - 1
	return sameStart && read[last].Text == stored[last].Text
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
		return l.writeTrail(ctx, func(tx *Tx) error { return tx.SaveSession(s) })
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
