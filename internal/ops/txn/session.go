package txn

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/local/store"
)

// A Session is a stored session with its steps. It may also hold what its transcript has gained
// since, which is only in memory until [Tx.SaveSession].
type Session struct {
	store.StoredSession
	// Steps are the steps that are loaded, in order, with the unsaved ones.
	Steps []trail.Step
	// Unsaved are the steps that are new, or have changed, since the session was stored.
	Unsaved []trail.Step
	// WasRead says that the transcript was read, so there is something to save.
	WasRead bool
	// Behind says that the reading ran out of time before the end of the transcript.
	Behind bool
}

// These limits keep the time of a hook from growing with the length of a session.
const (
	// ReadTime is how long a [Ledger.Limited] ledger reads a transcript. The next call goes on
	// from where it stopped.
	ReadTime = 400 * time.Millisecond
	// RecentSteps is how many of a session's latest steps are enough to hold every tool call
	// that may still get its result.
	RecentSteps = 300
	// BriefSteps is how many of a session's latest steps a hook reads for a brief. Of a
	// longer session it also reads some of the earlier requests.
	BriefSteps = 10_000
)

// LookBack is how old a session may be for baton to read it unasked. A crash or a rate limit runs
// no hook, so the next session to start reads what the recent ones left.
const LookBack = 7 * 24 * time.Hour

// HookOnly is the key of a turn that is known only from a hook. The transcript replaces
// it, if there comes to be one: Gemini CLI deletes a session whose first request failed.
// The value is stored, so it must not change.
const HookOnly = "heard by a hook"

// IsHookOnly reports whether the session has no step that came from a transcript.
func (s *Session) IsHookOnly() bool {
	return !slices.ContainsFunc(s.Steps, func(step trail.Step) bool { return step.Key != HookOnly })
}

// Length returns how many steps the session has, loaded or not.
func (s *Session) Length() int { return LastSeq(s.Steps) }

// LastSeq returns the number of the last of steps, or 0 if there are none.
func LastSeq(steps []trail.Step) int {
	if len(steps) == 0 {
		return 0
	}
	return steps[len(steps)-1].Seq
}

// LabelSteps gives each step its id, and a pointer to the session. Call it after replacing the steps.
func (s *Session) LabelSteps() {
	for i := range s.Steps {
		step := &s.Steps[i]
		step.Session = &s.Session
		step.Ref = trail.StepRef(s.N, step.Seq)
	}
}

// LoadSession loads the session with the given key, once in a transaction. It does not read the
// transcript. A session that is not stored has no steps.
func (tx *Tx) LoadSession(key string) (*Session, error) { return tx.LoadAtMost(key, tx.stepLimit) }

// LoadAtMost is [Tx.LoadSession] for about so many steps, or all if limit is 0.
func (tx *Tx) LoadAtMost(key string, limit int) (*Session, error) {
	if s := tx.Loaded[key]; s != nil {
		return s, nil
	}
	stored, _, err := tx.Store.Session(key)
	if err != nil {
		return nil, err
	}
	s := &Session{StoredSession: stored}
	if limit > 0 {
		s.Steps, err = tx.Store.SomeSteps(s.N, limit)
	} else {
		s.Steps, err = tx.Store.Steps(s.N)
	}
	if err != nil {
		return nil, err
	}
	s.LabelSteps()
	tx.Loaded[key] = s
	return s, nil
}

// SaveSession stores what [Tx.CatchUp] read. A brief that has newly arrived in the session moves
// it to that brief's task. It fails with [store.ErrStale] if another process saved the session first.
func (tx *Tx) SaveSession(s *Session) error {
	if !s.WasRead {
		return nil
	}
	n, err := tx.Store.SaveTrail(s.StoredSession, s.Unsaved, s.Length())
	if err != nil {
		return err
	}
	s.N = n
	s.LabelSteps()
	for _, id := range MarkersOf(s.Unsaved) {
		task, err := tx.MarkedTask(id)
		if err != nil {
			return err
		}
		if task.ID == "" {
			continue
		}
		if err := tx.Bind(task, s.Session); err != nil {
			return err
		}
	}
	return nil
}

// FindStep returns step number seq of session number n, and that session's client. It reads
// the transcript if the step is not stored yet.
func (tx *Tx) FindStep(n int64, seq int) (trail.Step, string, error) {
	notFound := ledger.NotFoundf("unknown id %q: the trail has no such step; find it with baton search",
		trail.StepRef(n, seq))
	stored, ok, err := tx.Store.SessionNumber(n)
	if err != nil {
		return trail.Step{}, "", err
	}
	if !ok {
		return trail.Step{}, "", notFound
	}
	s, err := tx.LoadSession(stored.Key())
	if err != nil {
		return trail.Step{}, "", err
	}
	if seq > s.Length() {
		s, err = tx.CatchUp(s.Session)
		if err != nil {
			return trail.Step{}, "", err
		}
	}
	for _, step := range s.Steps {
		if step.Seq == seq {
			return step, s.Client, nil
		}
	}
	return trail.Step{}, "", notFound
}
