package txn

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// A Session is a stored session with its steps, and with what its transcript
// has gained since, which is only in memory until it is saved.
type Session struct {
	store.StoredSession
	Steps   []trail.Step
	Unsaved []trail.Step
	WasRead bool // the transcript was read, so the cursors have moved
	Behind  bool // but not to its end
}

// ReadTime is how long a glance reads a transcript. The next one goes on from there.
const ReadTime = 400 * time.Millisecond

// RecentSteps is how many of a session's latest steps hold any call that may still get its result.
const RecentSteps = 300

// BriefSteps is how many of a session's latest steps a hook reads for a brief. Of a
// longer session it also reads a few thousand of the earlier requests.
const BriefSteps = 10_000

// LoadSession loads the session with the given key. One that is unknown has no steps.
func (tx *Tx) LoadSession(key string) (*Session, error) {
	if s := tx.Loaded[key]; s != nil {
		return s, nil
	}
	stored, _, err := tx.Store.Session(key)
	if err != nil {
		return nil, err
	}
	s := &Session{StoredSession: stored}
	if tx.stepLimit > 0 {
		s.Steps, err = tx.Store.SomeSteps(s.N, tx.stepLimit)
	} else {
		s.Steps, err = tx.Store.Steps(s.N)
	}
	if err != nil {
		return nil, err
	}
	s.Label()
	tx.Loaded[key] = s
	return s, nil
}

// Length returns how many steps there are, loaded or not.
func (s *Session) Length() int { return LastSeq(s.Steps) }

func LastSeq(steps []trail.Step) int {
	if len(steps) == 0 {
		return 0
	}
	return steps[len(steps)-1].Seq
}

// HookOnly is the key of a turn that is known only from a hook. The transcript replaces
// it, if there comes to be one: Gemini CLI deletes a session whose first request failed.
const HookOnly = "heard by a hook"

func (s *Session) IsHookOnly() bool {
	return !slices.ContainsFunc(s.Steps, func(step trail.Step) bool { return step.Key != HookOnly })
}

func (s *Session) Label() {
	for i := range s.Steps {
		s.Steps[i].Session, s.Steps[i].Ref = &s.Session, store.StepRef(s.N, s.Steps[i].Seq)
	}
}

// CatchUp loads a session and reads what is new in its transcript. The trail
// outlives the transcript, so one that is gone is no error.
func (tx *Tx) CatchUp(found trail.Session) (*Session, error) {
	s, err := tx.LoadSession(found.Key())
	if err != nil || s.WasRead {
		return s, err
	}
	if s.N == 0 {
		s.Session = found
	}
	if found.Path != "" {
		s.Path = found.Path
	} else if s.Path == "" {
		s.Path = tx.TranscriptOf(s.Session).Path
	}
	if client, _ := agent.Named(s.Client); client.Format == nil || s.Path == "" {
		return s, nil
	}
	stored, before := slices.Clone(s.Steps), s.Session
	if s.IsHookOnly() {
		s.Steps = nil
	}
	ctx, cancel := tx.Ctx, func() {}
	if tx.stepLimit > 0 {
		ctx, cancel = context.WithTimeout(ctx, ReadTime)
	}
	defer cancel()
	r, err := agent.Read(ctx, &s.Session, s.Steps, tx.Opts.Progress)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && cutShort(r.Steps(), stored):
		s.Session, s.Steps = before, stored
		return s, nil
	case errors.Is(err, context.DeadlineExceeded) && tx.Ctx.Err() == nil && r.Recorder != nil:
		s.Behind = true
	case err != nil:
		return nil, err
	}
	wasErased, err := tx.Store.WasErased()
	if err != nil {
		return nil, err
	}
	r.KeepErased(stored)
	r.EraseCopies(wasErased)
	r.Forget(func(id string) bool {
		marked, _ := tx.MarkedRecord(id) // on an error the text is only kept
		return marked.ID != ""
	})
	tx.Notes = append(tx.Notes, r.Warnings...)
	s.Steps, s.Unsaved, s.WasRead = r.Steps(), r.Changed(), true
	s.Label()
	return s, nil
}

// cutShort reports whether a transcript now has only the start of its stored steps.
func cutShort(read, stored []trail.Step) bool {
	if len(read) == 0 || LastSeq(read) >= LastSeq(stored) {
		return len(read) == 0 && len(stored) > 0
	}
	return read[0].Kind == stored[0].Kind && read[0].Text == stored[0].Text && read[0].At.Equal(stored[0].At) && len(read) < len(stored) &&
		read[len(read)-1].Text == stored[len(read)-1].Text
}

// TranscriptOf looks for the transcript of a session known only by its id.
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

// SaveSession stores what catchUp read. A brief that has newly arrived in the session
// moves it to that brief's task.
func (tx *Tx) SaveSession(s *Session) (err error) {
	if !s.WasRead {
		return nil
	}
	if s.N, err = tx.Store.SaveTrail(s.StoredSession, s.Unsaved, s.Length()); err != nil {
		return err
	}
	s.Label()
	for _, id := range MarkersOf(s.Unsaved) {
		task, err := tx.MarkedTask(id)
		if err == nil && task.ID != "" {
			err = tx.Store.Bind(s.Session, task.ID, s.Last)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Ingest brings a session's stored trail up to date, and then calls also in the
// same transaction. The transcript is read before the ledger is locked.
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
		write := l.Write
		if also == nil {
			write = l.writeUnsynced
		}
		err = write(ctx, func(tx *Tx) error {
			if err := tx.SaveSession(s); err != nil || also == nil {
				return err
			}
			return also(tx, s)
		})
		if !errors.Is(err, store.ErrStale) {
			return err
		}
	}
}

// IngestSessionOf is a courtesy, so its failure does not fail the operation.
func (l *Ledger) IngestSessionOf(ctx context.Context, actor ledger.Actor) {
	if actor.Session == "" {
		return
	}
	if found := l.TranscriptOf(trail.Session{Client: actor.Client, ID: actor.Session}); found.Path != "" {
		if err := l.Ingest(ctx, found, nil); err != nil && !errors.Is(err, store.ErrReadOnly) {
			l.Notify("the transcript of session %s was not read: %v", found.ID, err)
		}
	}
}

func (l *Ledger) CallerSession() trail.Session {
	return trail.Session{Client: l.Actor.Client, ID: l.Actor.Session}
}

// CallerPreview returns what is known of the caller's session. Its transcript
// is looked at only while the store does not know it.
func (tx *Tx) CallerPreview() *agent.Glimpse {
	if tx.callerPreview != nil {
		return tx.callerPreview
	}
	tx.callerPreview = &agent.Glimpse{Session: tx.CallerSession()}
	if tx.Actor.Session == "" {
		return tx.callerPreview
	}
	if stored, _, err := tx.Store.Session(tx.callerPreview.Key()); err == nil && stored.Task != "" {
		tx.callerPreview.Session = stored.Session
	} else if found := tx.TranscriptOf(tx.callerPreview.Session); found.Path != "" {
		*tx.callerPreview = agent.Peek(found)
	}
	return tx.callerPreview
}

// callerMarkers returns the ids of the briefs that the caller's session got.
func (tx *Tx) callerMarkers() []string {
	if g := tx.CallerPreview(); g.Path != "" {
		return MarkersOf(g.Steps)
	}
	return []string{tx.Env.Get(HandoffVar)}
}

func MarkersOf(steps []trail.Step) []string {
	var ids []string
	for _, s := range steps {
		if s.Kind == trail.Marker {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// FindStep returns a step of the trail and its session's client.
func (tx *Tx) FindStep(n int64, seq int) (trail.Step, string, error) {
	stored, ok, err := tx.Store.SessionNumber(n)
	var s *Session
	if ok {
		if s, err = tx.LoadSession(stored.Key()); err == nil && seq > s.Length() {
			s, err = tx.CatchUp(s.Session)
		}
	}
	if err != nil {
		return trail.Step{}, "", err
	}
	for i := 0; ok && i < len(s.Steps); i++ {
		if s.Steps[i].Seq == seq {
			return s.Steps[i], s.Client, nil
		}
	}
	return trail.Step{}, "", ledger.NotFoundf("unknown id %q: the trail has no such step; find it with baton search", store.StepRef(n, seq))
}

// Archive is the trail, for [trail.Lineage].
type Archive struct{ *Tx }

func (a Archive) Steps(key string) ([]trail.Step, error) {
	s, err := a.LoadSession(key)
	if err != nil {
		return nil, err
	}
	return s.Steps, nil
}

// Origin follows a marker. One that names a task, as `baton brief` writes it,
// stands for the session that had last worked on the task.
func (a Archive) Origin(marker trail.Step) (trail.Origin, bool, error) {
	r, err := a.MarkedRecord(marker.ID)
	if err != nil || r.ID == "" {
		return trail.Origin{}, false, err
	}
	if r.Kind == ledger.Handoff {
		origin, err := a.OriginOf(r.Entry)
		return origin, true, err
	}
	sessions, err := a.Store.SessionsOf(r.ID)
	for _, s := range sessions {
		if s.Key() != marker.Session.Key() && !s.First.After(marker.At) {
			return trail.Origin{Session: s.Key()}, true, err
		}
	}
	return trail.Origin{}, true, err
}

// OriginOf returns what a handoff carries. That includes what the user added to
// earlier ones from the same point, since a handoff is often tried twice.
func (tx *Tx) OriginOf(handoff ledger.Entry) (trail.Origin, error) {
	origin := trail.Origin{Session: handoff.Session, Through: handoff.Through}
	earlier, err := tx.Store.Records(store.Query{Kinds: []ledger.Kind{ledger.Handoff}, Scopes: []ledger.Scope{handoff.Scope}, Live: true, Limit: 20})
	for _, r := range slices.Backward(earlier) {
		if r.Entry.Nonce == handoff.Nonce {
			break
		}
		if r.Entry.Session == handoff.Session && r.Entry.Through == handoff.Through {
			origin.Said = append(origin.Said, NoteSession(r.Entry).Key())
		}
	}
	origin.Said = append(origin.Said, NoteSession(handoff).Key())
	return origin, err
}

// NoteSession returns the session that holds what the user added to a handoff. Kept
// as trail, those words are searched, inherited and redacted like any turn.
func NoteSession(handoff ledger.Entry) trail.Session {
	return trail.Session{Client: trail.Aside, ID: handoff.Nonce}
}
