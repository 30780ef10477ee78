package trail

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
)

// A Recorder extends the steps of one session. It is the only way in, so it is
// where text loses its secrets and its terminal escapes.
type Recorder struct {
	Session *Session
	// Cursor is that of the file being read, and Helper says that the file is a
	// subagent's, of which only the commands, edits and todos are wanted.
	Cursor *Cursor
	Helper bool

	undone  bool // see [Recorder.TakenBack]
	steps   []Step
	given   int // the Seq of the last step that it was given
	byKey   map[string]int
	changed map[int]bool
	reply   int    // the index of a reply that nothing has followed yet, or -1
	dir     string // the last folder that was cleaned
}

// NewRecorder returns a Recorder that continues after steps, which are in order
// of Seq. They may be only some of the session's: the last few hundred, and the
// earlier ones that still wait for a result. A step that is left out is never
// changed, and only [Recorder.TakeBack] can name it.
func NewRecorder(session *Session, steps []Step) *Recorder {
	r := &Recorder{
		Session: session,
		Cursor:  &Cursor{},
		steps:   steps,
		byKey:   map[string]int{},
		changed: map[int]bool{},
		reply:   -1,
	}
	for i := range steps {
		if i > 0 && steps[i].Seq != steps[i-1].Seq+1 {
			r.reply = -1 // anything may have followed it
		}
		r.track(i)
	}
	r.given = r.LastSeq()
	return r
}

// track notes the key of the step at index i, and whether a reply is still the last word after it.
func (r *Recorder) track(i int) {
	switch s := r.steps[i]; {
	case s.Kind == Reply:
		r.reply = i
	case s.Kind == Marker, s.Kind == Turn && !s.MidTurn:
		r.reply = -1
	}
	if key := r.steps[i].Key; key != "" {
		r.byKey[key] = i
	}
}

// Steps returns the steps that r was given, and those that it has added.
func (r *Recorder) Steps() []Step { return r.steps }

// LastSeq returns how many steps the session has in all.
func (r *Recorder) LastSeq() int {
	if len(r.steps) == 0 {
		return 0
	}
	return r.steps[len(r.steps)-1].Seq
}

// Last returns the latest step that is neither a [Title] nor [Void], or a zero one.
func (r *Recorder) Last() Step {
	for _, s := range slices.Backward(r.steps) {
		if s.Kind != Title && s.Kind != Void {
			return s
		}
	}
	return Step{}
}

// Changed returns the steps that were added or changed, in order.
func (r *Recorder) Changed() []Step {
	steps := slices.Grow([]Step(nil), len(r.changed))
	for _, i := range slices.Sorted(maps.Keys(r.changed)) {
		steps = append(steps, r.steps[i])
	}
	return steps
}

// TakeChanged is [Recorder.Changed] for a caller that saves as it goes.
func (r *Recorder) TakeChanged() []Step {
	defer clear(r.changed)
	return r.Changed()
}

// Clock sets the time of the steps that follow from a record's timestamp. Time
// in a transcript can run backwards; in the trail it never does.
func (r *Recorder) Clock(timestamp string) {
	t, err := time.Parse(time.RFC3339, timestamp)
	valid := err == nil && t.UTC().Year() < 10000 // JSON cannot hold a later year
	if valid && t.After(r.Cursor.At) {
		r.Cursor.At = t.UTC()
	}
	if r.Session.First.IsZero() {
		r.Session.First = r.Cursor.At
	}
}

// ClockMilli is Clock for a Unix time in milliseconds, where 0 is no time.
func (r *Recorder) ClockMilli(ms int64) {
	if ms > 0 {
		r.Clock(time.UnixMilli(ms).UTC().Format(time.RFC3339Nano))
	}
}

// Note keeps a piece of a reader's state with the cursor.
func (r *Recorder) Note(name, value string) {
	if r.Cursor.Notes == nil {
		r.Cursor.Notes = map[string]string{}
	}
	r.Cursor.Notes[name] = value
}

// Add appends a step. A turn that holds a brief becomes a marker, and a turn of
// whatever was typed around it. A [Nudge] is no turn.
func (r *Recorder) Add(s Step) {
	s.Sub = s.Sub || r.Helper
	if s.Sub && s.Kind != Command && s.Kind != Call && s.Kind != Edit && s.Kind != Todos {
		return
	}
	if s.Kind == Turn && strings.TrimSpace(s.Text) != "" {
		r.Prompted(s.Text)
		r.Mark(s.Text)
		s.Text, _ = cutBriefs(s.Text)
	}
	if r.nudged() && !s.keepAfterNudge() {
		return
	}
	if s.isBlank() {
		return
	}
	if s.Kind == Command {
		s.Files = shell.Parse(s.Text, s.Dir).Changes()
	}
	if s.Kind == Turn {
		s.Branch = secret.Redact(r.Session.Branch)
	}
	s.Seq, s.At = r.LastSeq()+1, r.Cursor.At
	r.cleanNew(&s)
	if s.At.After(r.Session.Last) {
		r.Session.Last = s.At
	}
	r.push(s)
	r.addTitle()
}

// isBlank reports whether s lacks the text that its kind is all about. A compaction matters even without one.
func (s Step) isBlank() bool {
	needsText := s.Kind == Turn || s.Kind == Reply || s.Kind == Summary || s.Kind == Command
	return needsText && strings.TrimSpace(s.Text) == "" && s.Key != Compaction
}

func (r *Recorder) push(s Step) {
	r.steps = append(r.steps, s)
	r.changed[len(r.steps)-1] = true
	r.track(len(r.steps) - 1)
}

// Told adds a turn, which in a session that an agent drives is that agent's.
func (r *Recorder) Told(turn Step) {
	turn.Kind = Turn
	if r.Session.Role == Delegated {
		turn.Source = Parent
	}
	r.Add(turn)
}

// AddOnce is Add for clients that write a message twice in a row.
func (r *Recorder) AddOnce(s Step) {
	compared := 0
	for _, last := range slices.Backward(r.steps) {
		if last.Kind == Title {
			continue
		}
		if last.Kind == s.Kind && last.Text == Stored(s).Text {
			return
		}
		compared++
		if compared == 2 || last.Kind != Reply && last.Kind != Plan {
			break
		}
	}
	r.Add(s)
}

// Retract voids the steps with the given key.
func (r *Recorder) Retract(key string) {
	for r.Update(key, func(s *Step) { *s = Step{Seq: s.Seq, At: s.At, Kind: Void} }) {
		for i, s := range r.steps {
			if s.Key == key {
				r.byKey[key] = i
			}
		}
	}
}

// RetractAfter voids the main thread's steps that come after the one at seq. It spares those
// from before a rewrite, since a reader may have noted seq while the steps had other numbers.
func (r *Recorder) RetractAfter(seq int) {
	if r.Helper {
		return
	}
	seq = max(seq, min(r.Cursor.Joined, r.given))
	for i := upTo(r.steps, seq); i < len(r.steps); i++ {
		s := r.steps[i]
		if s.Sub || s.Kind == Title {
			continue
		}
		if r.byKey[s.Key] == i {
			delete(r.byKey, s.Key)
		}
		r.steps[i] = Step{Seq: s.Seq, At: s.At, Kind: Void}
		r.changed[i] = true
	}
}

// Find returns the latest step with the given key.
func (r *Recorder) Find(key string) (Step, bool) {
	if i, ok := r.byKey[key]; ok {
		return r.steps[i], true
	}
	return Step{}, false
}

// Update changes the latest step with the given key, if there is one.
func (r *Recorder) Update(key string, change func(*Step)) bool {
	i, ok := r.byKey[key]
	if !ok {
		return false
	}
	before := r.steps[i]
	change(&r.steps[i])
	r.steps[i].clean(before)
	if r.steps[i].Key != key {
		delete(r.byKey, key)
		r.track(i)
	}
	r.changed[i] = true
	return true
}

// Working notes that the agent called a tool, so its last reply was not its answer.
func (r *Recorder) Working() {
	if r.reply >= 0 && !r.Helper && !r.nudged() && !r.steps[r.reply].Interim {
		r.steps[r.reply].Interim = true
		r.changed[r.reply] = true
	}
}

// Mark adds a marker for each brief in injected text, and nothing else of it.
func (r *Recorder) Mark(injected string) {
	_, briefs := cutBriefs(injected)
	for _, marker := range briefs {
		r.Add(marker)
	}
}

// Forget drops the text of the markers whose brief this clone has on record.
func (r *Recorder) Forget(known func(id string) bool) {
	for i, s := range r.steps {
		if s.Kind == Marker && s.Text != "" && known(s.ID) {
			r.steps[i].Text = ""
			r.changed[i] = true
		}
	}
}

// upTo returns how many of steps, which are in order, have a Seq of at most seq.
func upTo(steps []Step, seq int) int {
	return sort.Search(len(steps), func(i int) bool { return steps[i].Seq > seq })
}
