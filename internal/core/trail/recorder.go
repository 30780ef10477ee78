package trail

import (
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
)

// How much of a text the trail keeps. Longer ones lose their middle.
const (
	maxGiven   = 256 << 10 // a turn, a plan or a summary
	maxSaid    = 16 << 10  // a reply or a subagent's report
	maxCommand = 4 << 10
)

// A Recorder extends the steps of one session. It is the only way in, so it is
// where text loses its secrets and its terminal escapes.
type Recorder struct {
	Session *Session
	// Cursor is that of the file being read, and Helper says that the file is a
	// subagent's, of which only the commands, edits and todos are wanted.
	Cursor *Cursor
	Helper bool

	steps   []Step
	byKey   map[string]int
	changed map[int]bool
	reply   int // the index of a reply that nothing has followed yet, or -1
}

// NewRecorder returns a Recorder that continues after steps, which are in order
// of Seq. They may be only some of the session's: the last few hundred, and the
// earlier ones that still wait for a result. A step that is left out is never
// amended, nor found as the point that a rewind goes back to.
func NewRecorder(session *Session, steps []Step) *Recorder {
	r := &Recorder{Session: session, Cursor: &Cursor{}, steps: steps, byKey: map[string]int{}, changed: map[int]bool{}, reply: -1}
	for i := range steps {
		if i > 0 && steps[i].Seq != steps[i-1].Seq+1 {
			r.reply = -1 // anything may have followed it
		}
		r.track(i)
	}
	return r
}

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

// Changed returns the steps that were added or amended, in order.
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
	if t, err := time.Parse(time.RFC3339, timestamp); err == nil && t.After(r.Cursor.At) && t.UTC().Year() < 10000 {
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
	if slices.Contains([]Kind{Turn, Reply, Summary, Command}, s.Kind) && strings.TrimSpace(s.Text) == "" && s.Key != Compaction {
		return
	}
	if s.Kind == Command {
		s.Files = shell.Parse(s.Text, s.Dir).Changes()
	}
	if s.Kind == Turn {
		s.Branch = secret.Redact(r.Session.Branch)
	}
	s.Seq, s.At = r.LastSeq()+1, r.Cursor.At
	s.clean(Step{})
	if s.At.After(r.Session.Last) {
		r.Session.Last = s.At
	}
	r.push(s)
	r.addTitle()
}

func (r *Recorder) push(s Step) {
	r.steps = append(r.steps, s)
	r.changed[len(r.steps)-1] = true
	r.track(len(r.steps) - 1)
}

// Told adds a turn, which in a session that an agent drives is that agent's.
func (r *Recorder) Told(turn Step) {
	if turn.Kind = Turn; r.Session.Role == Delegated {
		turn.Source = Parent
	}
	r.Add(turn)
}

// Objected adds what the user said on turning down a step of the given kind.
func (r *Recorder) Objected(to Kind, said string) {
	what := "a tool call"
	if to == Plan {
		what = "a plan"
	}
	r.Add(Step{Kind: Turn, Text: said, Prompt: what + " that the user turned down", MidTurn: true})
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

// Stored returns s with its text as a Recorder would keep it.
func Stored(s Step) Step {
	s.clean(Step{})
	return s
}

// Retract voids the steps with the given key.
func (r *Recorder) Retract(key string) {
	for r.Amend(key, func(s *Step) { *s = Step{Seq: s.Seq, At: s.At, Kind: Void} }) {
		for i, s := range r.steps {
			if s.Key == key {
				r.byKey[key] = i
			}
		}
	}
}

// RetractAfter voids the main thread's steps that come after the one at seq.
func (r *Recorder) RetractAfter(seq int) {
	for i := upTo(r.steps, seq); i < len(r.steps) && !r.Helper; i++ {
		s := r.steps[i]
		if s.Sub || s.Kind == Title {
			continue
		}
		if r.byKey[s.Key] == i {
			delete(r.byKey, s.Key)
		}
		r.steps[i], r.changed[i] = Step{Seq: s.Seq, At: s.At, Kind: Void}, true
	}
}

// Find returns the latest step with the given key.
func (r *Recorder) Find(key string) (Step, bool) {
	if i, ok := r.byKey[key]; ok {
		return r.steps[i], true
	}
	return Step{}, false
}

// Amend changes the latest step with the given key, if there is one.
func (r *Recorder) Amend(key string, change func(*Step)) bool {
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
		r.steps[r.reply].Interim, r.changed[r.reply] = true, true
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
			r.steps[i].Text, r.changed[i] = "", true
		}
	}
}

// KeepErased erases again what was erased among before, in case the transcript
// has been read anew from its start.
func (r *Recorder) KeepErased(before []Step) {
	for _, s := range before {
		if s.Kind != Erased {
			continue
		}
		if i := upTo(r.steps, s.Seq) - 1; i >= 0 && r.steps[i].Seq == s.Seq {
			r.steps[i] = s
		}
	}
}

// EraseCopies erases those of the changed steps for which wasErased holds. A transcript may
// have the words again at another place, or be rewritten, or be copied for a new session.
func (r *Recorder) EraseCopies(wasErased func(Step) bool) {
	for i := range r.changed {
		if wasErased(r.steps[i]) {
			r.steps[i] = r.steps[i].Erase()
		}
	}
}

// Erase returns what is left of s once it is redacted.
func (s Step) Erase() Step { return Step{Seq: s.Seq, Kind: Erased, At: s.At, Ref: s.Ref} }

// upTo returns how many of steps, which are in order, have a Seq of at most seq.
func upTo(steps []Step, seq int) int {
	return sort.Search(len(steps), func(i int) bool { return steps[i].Seq > seq })
}

// clean redacts and bounds the text that differs from before.
func (s *Step) clean(before Step) {
	limit := maxGiven
	switch s.Kind {
	case Command, Call, Title:
		limit = maxCommand
	case Reply, Subagent, Stop, Marker, Question:
		limit = maxSaid
	}
	if s.Text != before.Text {
		s.Text = scrub(s.Text, limit)
	}
	if s.Output != before.Output {
		s.Output = scrub(s.Output, maxSaid)
	}
	s.Prompt, s.Dir = scrub(s.Prompt, maxCommand), scrub(s.Dir, maxCommand)
	for i := range s.Files {
		s.Files[i].Path = scrub(s.Files[i].Path, maxCommand)
	}
	for i := range s.Todos {
		s.Todos[i].Text = scrub(s.Todos[i].Text, maxCommand)
	}
}

// scrub redacts before it cuts, since half a secret is no longer recognised.
// The copy lets go of the line that s may be a slice of.
func scrub(s string, limit int) string {
	return strings.Clone(text.Ends(secret.Redact(strings.TrimSpace(text.Plain(s))), limit))
}

// Without returns s with every copy of the given texts erased.
func (s Step) Without(texts []string) Step {
	s.Todos = slices.Clone(s.Todos)
	fields := []*string{&s.Text, &s.Prompt, &s.Output}
	for i := range s.Todos {
		fields = append(fields, &s.Todos[i].Text)
	}
	for _, field := range fields {
		for _, t := range texts {
			*field = strings.ReplaceAll(*field, t, "[redacted]")
		}
	}
	return s
}
