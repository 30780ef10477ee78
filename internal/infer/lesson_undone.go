package infer

import (
	"maps"
	"slices"

	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/trail"
)

// An edit is a change of one file that has not been committed or undone.
type edit struct {
	exchange *Exchange
	step     *trail.Step
	delta    uint32
	trials   int // how many commands and requests had come before it
}

// An undoFinder follows the edits of a piece of work.
type undoFinder struct {
	*reading
	edits   map[string][]edit // by the file's path, oldest first
	trials  int
	lessons []*Lesson
}

// undoneEdits returns the edits that were tried and taken back, by an edit that
// restores the text or by a command that discards it.
func (r *reading) undoneEdits(piece Piece) []*Lesson {
	f := undoFinder{reading: r, edits: map[string][]edit{}}
	for _, e := range piece.Exchanges {
		f.trials++
		for i := range e.Work {
			if s := &e.Work[i]; tookEffect(*s) && !s.Sub {
				f.read(e, s)
			}
		}
	}
	return slices.DeleteFunc(f.lessons, func(l *Lesson) bool { return len(l.Files) == 0 })
}

func (f *undoFinder) read(e *Exchange, s *trail.Step) {
	for _, change := range s.Files {
		f.changed(edit{exchange: e, step: s, delta: change.Delta, trials: f.trials}, change.Path)
	}
	if s.Kind != trail.Command {
		return
	}
	script := f.scripts.of(*s)
	f.trials++
	if len(f.edits) == 0 {
		return
	}
	for _, discarded := range script.Discards() {
		for _, path := range slices.Sorted(maps.Keys(f.edits)) {
			if _, below := shell.Within(discarded, path); below {
				f.undo(path, 0, edit{exchange: e, step: s})
			}
		}
	}
	_, commits := script.Runs("git", "commit")
	_, stashes := script.Runs("git", "stash")
	if commits || stashes {
		clear(f.edits)
	}
}

// changed notes an edit, and whether it brings its file back to an earlier state.
func (f *undoFinder) changed(latest edit, path string) {
	const furthest = 50 // edits back
	earlier := f.edits[path]
	sum := latest.delta
	for i := len(earlier) - 1; i >= max(0, len(earlier)-furthest) && latest.delta != 0 && earlier[i].delta != 0; i-- {
		sum = (sum + earlier[i].delta) % shell.DeltaModulus
		// With nothing run or said in between, it was a slip and no attempt.
		if sum == 0 && earlier[i].trials < f.trials {
			f.undo(path, i, latest)
			return
		}
	}
	f.edits[path] = append(earlier, latest)
}

// undo records that a file's edits, from the one at index first, were taken back.
func (f *undoFinder) undo(path string, first int, by edit) {
	tried := f.edits[path][first]
	f.edits[path] = f.edits[path][:first]
	if first == 0 {
		delete(f.edits, path)
	}
	name, inside := relative(*by.step, f.root, path)
	if !inside {
		return
	}
	if n := len(f.lessons); n > 0 && f.lessons[n-1].Exchange == by.exchange && !f.lessons[n-1].checkedBefore(by.step) {
		if l := f.lessons[n-1]; len(l.Files) > 0 && !slices.Contains(l.Files, name) {
			l.Files = append(l.Files, name)
		}
		return
	}

	l := newLesson(Undone, by.exchange, by.step)
	f.lessons = append(f.lessons, l)
	aim := lastOf(tried.exchange.between(nil, tried.step))
	since := by.exchange.between(nil, by.step)
	if tried.exchange == by.exchange {
		since = by.exchange.between(tried.step, by.step)
	}
	since = since[max(0, len(since)-2):]
	if isTemporary(aim) || isTemporary(lastOf(since)) {
		return // it has no files, and is dropped
	}
	l.Files = []string{name}
	l.explainUndoing(aim, since, by)
}

// explainUndoing quotes why the edit was taken back, and what it was meant to do.
func (l *Lesson) explainUndoing(aim, since []Message, by edit) {
	reason := bestFinding(since)
	after := firstOf(by.exchange.between(by.step, nil))
	if reason == nil && len(after) > 0 {
		reason = bestFinding(after)
		// An answer is about the whole request, unless its words say otherwise.
		if reason != nil && after[0].IsAnswer() && !reason.cues.has(cueGaveUp|cueCorrection|cueNegation|cueReason) {
			reason = nil
		}
	}
	if reason != nil {
		l.quote(reason)
	}
	if len(aim) == 0 || !aim[0].IsNote() {
		return
	}
	// A note ends by announcing the edit, unless it has said what it suspects.
	for _, s := range aim[0].Statements {
		if s.Lesson == nil && !isFiller(s) && len(s.terms) > 2 && !s.cues.has(cueLooks) && (l.Guess == nil || !l.Guess.cues.has(cueHedge|cueCause)) {
			l.Guess = s
		}
	}
	if l.Guess != nil {
		l.Guess.Dropped = true
	}
}

// checkedBefore reports whether a check lies between the lesson's step and a later one.
// If none does, both take back the same attempt.
func (l *Lesson) checkedBefore(later *trail.Step) bool {
	return slices.ContainsFunc(l.Exchange.Work, func(s trail.Step) bool {
		between := s.Seq > l.at && s.Seq < later.Seq
		return between && s.Kind == trail.Command && len(shell.Parse(s.Text, s.Dir).Checks()) > 0
	})
}

func isTemporary(messages []Message) bool {
	return len(messages) > 0 && slices.ContainsFunc(messages[0].Statements, func(s *Statement) bool {
		return s.cues.has(cueTemporary)
	})
}

func firstOf(messages []Message) []Message { return messages[:min(len(messages), 1)] }
func lastOf(messages []Message) []Message  { return messages[max(0, len(messages)-1):] }
