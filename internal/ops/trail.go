package ops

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

// A session is a stored session with its steps, and with what its transcript
// has gained since, which is only in memory until it is saved.
type session struct {
	store.StoredSession
	steps   []trail.Step
	unsaved []trail.Step
	read    bool // the transcript was read, so the cursors have moved
	behind  bool // but not to its end
}

// glanceTime is how long a glance reads a transcript. The next one goes on from there.
const glanceTime = 400 * time.Millisecond

// recentSteps is how many of a session's latest steps hold any call that may still get its result.
const recentSteps = 300

// briefSteps is how many of a session's latest steps a hook reads for a brief. Of a
// longer session it also reads a few thousand of the earlier requests.
const briefSteps = 10_000

// session loads the session with the given key. One that is unknown has no steps.
func (o *op) session(key string) (*session, error) {
	if s := o.sessions[key]; s != nil {
		return s, nil
	}
	stored, _, err := o.tx.Session(key)
	if err != nil {
		return nil, err
	}
	s := &session{StoredSession: stored}
	if o.glance > 0 {
		s.steps, err = o.tx.SomeSteps(s.N, o.glance)
	} else {
		s.steps, err = o.tx.Steps(s.N)
	}
	if err != nil {
		return nil, err
	}
	s.label()
	o.sessions[key] = s
	return s, nil
}

// length returns how many steps there are, loaded or not.
func (s *session) length() int { return lastSeq(s.steps) }

func lastSeq(steps []trail.Step) int {
	if len(steps) == 0 {
		return 0
	}
	return steps[len(steps)-1].Seq
}

// heard is the key of a turn that is known only from a hook. The transcript replaces
// it, if there comes to be one: Gemini CLI deletes a session whose first request failed.
const heard = "heard by a hook"

func (s *session) heardOnly() bool {
	return !slices.ContainsFunc(s.steps, func(step trail.Step) bool { return step.Key != heard })
}

func (s *session) label() {
	for i := range s.steps {
		s.steps[i].Session, s.steps[i].Ref = &s.Session, store.StepRef(s.N, s.steps[i].Seq)
	}
}

// catchUp loads a session and reads what is new in its transcript. The trail
// outlives the transcript, so one that is gone is no error.
func (o *op) catchUp(found trail.Session) (*session, error) {
	s, err := o.session(found.Key())
	if err != nil || s.read {
		return s, err
	}
	if s.N == 0 {
		s.Session = found
	}
	if found.Path != "" {
		s.Path = found.Path
	} else if s.Path == "" {
		s.Path = o.transcriptOf(s.Session).Path
	}
	if client, _ := agent.Named(s.Client); client.Format == nil || s.Path == "" {
		return s, nil
	}
	stored, before := slices.Clone(s.steps), s.Session
	if s.heardOnly() {
		s.steps = nil
	}
	ctx, cancel := o.ctx, func() {}
	if o.glance > 0 {
		ctx, cancel = context.WithTimeout(ctx, glanceTime)
	}
	defer cancel()
	r, err := agent.Read(ctx, &s.Session, s.steps, o.opts.Progress)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && cutShort(r.Steps(), stored):
		s.Session, s.steps = before, stored
		return s, nil
	case errors.Is(err, context.DeadlineExceeded) && o.ctx.Err() == nil && r.Recorder != nil:
		s.behind = true
	case err != nil:
		return nil, err
	}
	wasErased, err := o.tx.WasErased()
	if err != nil {
		return nil, err
	}
	r.KeepErased(stored)
	r.EraseCopies(wasErased)
	r.Forget(func(id string) bool {
		marked, _ := o.marked(id) // on an error the text is only kept
		return marked.ID != ""
	})
	o.notes = append(o.notes, r.Warnings...)
	s.steps, s.unsaved, s.read = r.Steps(), r.Changed(), true
	s.label()
	return s, nil
}

// cutShort reports whether a transcript now has only the start of its stored steps.
func cutShort(read, stored []trail.Step) bool {
	if len(read) == 0 || lastSeq(read) >= lastSeq(stored) {
		return len(read) == 0 && len(stored) > 0
	}
	return read[0].Kind == stored[0].Kind && read[0].Text == stored[0].Text && read[0].At.Equal(stored[0].At) && len(read) < len(stored) &&
		read[len(read)-1].Text == stored[len(read)-1].Text
}

// transcriptOf looks for the transcript of a session known only by its id.
func (l *Ledger) transcriptOf(s trail.Session) trail.Session {
	if l.host != nil {
		return s
	}
	for _, found := range agent.Locate(l.env, s.Client, s.ID) {
		if found.ID == s.ID {
			return found
		}
	}
	return s
}

// save stores what catchUp read. A brief that has newly arrived in the session
// moves it to that brief's task.
func (o *op) save(s *session) (err error) {
	if !s.read {
		return nil
	}
	if s.N, err = o.tx.SaveTrail(s.StoredSession, s.unsaved, s.length()); err != nil {
		return err
	}
	s.label()
	for _, id := range markersOf(s.unsaved) {
		task, err := o.markedTask(id)
		if err == nil && task.ID != "" {
			err = o.tx.Bind(s.Session, task.ID, s.Last)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ingest brings a session's stored trail up to date, and then calls also in the
// same transaction. The transcript is read before the ledger is locked.
func (l *Ledger) ingest(ctx context.Context, found trail.Session, also func(*op, *session) error) error {
	for {
		var s *session
		err := l.read(ctx, func(o *op) (err error) {
			s, err = o.catchUp(found)
			return err
		})
		if err != nil {
			return err
		}
		write := l.write
		if also == nil {
			write = l.jot
		}
		err = write(ctx, func(o *op) error {
			if err := o.save(s); err != nil || also == nil {
				return err
			}
			return also(o, s)
		})
		if !errors.Is(err, store.ErrStale) {
			return err
		}
	}
}

// ingestSessionOf is a courtesy, so its failure does not fail the operation.
func (l *Ledger) ingestSessionOf(ctx context.Context, actor ledger.Actor) {
	if actor.Session == "" {
		return
	}
	if found := l.transcriptOf(trail.Session{Client: actor.Client, ID: actor.Session}); found.Path != "" {
		if err := l.ingest(ctx, found, nil); err != nil && !errors.Is(err, store.ErrReadOnly) {
			l.notify("the transcript of session %s was not read: %v", found.ID, err)
		}
	}
}

func (l *Ledger) callerSession() trail.Session {
	return trail.Session{Client: l.actor.Client, ID: l.actor.Session}
}

// callerGlimpse returns what is known of the caller's session. Its transcript
// is looked at only while the store does not know it.
func (o *op) callerGlimpse() *agent.Glimpse {
	if o.glimpse != nil {
		return o.glimpse
	}
	o.glimpse = &agent.Glimpse{Session: o.callerSession()}
	if o.actor.Session == "" {
		return o.glimpse
	}
	if stored, _, err := o.tx.Session(o.glimpse.Key()); err == nil && stored.Task != "" {
		o.glimpse.Session = stored.Session
	} else if found := o.transcriptOf(o.glimpse.Session); found.Path != "" {
		*o.glimpse = agent.Peek(found)
	}
	return o.glimpse
}

// callerMarkers returns the ids of the briefs that the caller's session got.
func (o *op) callerMarkers() []string {
	if g := o.callerGlimpse(); g.Path != "" {
		return markersOf(g.Steps)
	}
	return []string{o.env.Get(handoffVar)}
}

func markersOf(steps []trail.Step) []string {
	var ids []string
	for _, s := range steps {
		if s.Kind == trail.Marker {
			ids = append(ids, s.ID)
		}
	}
	return ids
}

// step returns a step of the trail and its session's client.
func (o *op) step(n int64, seq int) (trail.Step, string, error) {
	stored, ok, err := o.tx.SessionNumber(n)
	var s *session
	if ok {
		if s, err = o.session(stored.Key()); err == nil && seq > s.length() {
			s, err = o.catchUp(s.Session)
		}
	}
	if err != nil {
		return trail.Step{}, "", err
	}
	for i := 0; ok && i < len(s.steps); i++ {
		if s.steps[i].Seq == seq {
			return s.steps[i], s.Client, nil
		}
	}
	return trail.Step{}, "", ledger.NotFoundf("unknown id %q: the trail has no such step; find it with baton search", store.StepRef(n, seq))
}

// archive is the trail, for [trail.Lineage].
type archive struct{ *op }

func (a archive) Steps(key string) ([]trail.Step, error) {
	s, err := a.session(key)
	if err != nil {
		return nil, err
	}
	return s.steps, nil
}

// Origin follows a marker. One that names a task, as `baton brief` writes it,
// stands for the session that had last worked on the task.
func (a archive) Origin(marker trail.Step) (trail.Origin, bool, error) {
	r, err := a.marked(marker.ID)
	if err != nil || r.ID == "" {
		return trail.Origin{}, false, err
	}
	if r.Kind == ledger.Handoff {
		origin, err := a.originOf(r.Entry)
		return origin, true, err
	}
	sessions, err := a.tx.SessionsOf(r.ID)
	for _, s := range sessions {
		if s.Key() != marker.Session.Key() && !s.First.After(marker.At) {
			return trail.Origin{Session: s.Key()}, true, err
		}
	}
	return trail.Origin{}, true, err
}

// originOf returns what a handoff carries. That includes what the user added to
// earlier ones from the same point, since a handoff is often tried twice.
func (o *op) originOf(handoff ledger.Entry) (trail.Origin, error) {
	origin := trail.Origin{Session: handoff.Session, Through: handoff.Through}
	earlier, err := o.tx.Records(store.Query{Kinds: []ledger.Kind{ledger.Handoff}, Scopes: []ledger.Scope{handoff.Scope}, Live: true, Limit: 20})
	for _, r := range slices.Backward(earlier) {
		if r.Entry.Nonce == handoff.Nonce {
			break
		}
		if r.Entry.Session == handoff.Session && r.Entry.Through == handoff.Through {
			origin.Said = append(origin.Said, asideOf(r.Entry).Key())
		}
	}
	origin.Said = append(origin.Said, asideOf(handoff).Key())
	return origin, err
}
