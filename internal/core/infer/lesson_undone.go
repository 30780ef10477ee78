package infer

import (
	"maps"
	"slices"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// An edit is a change of one file that has not been committed or undone.
type edit struct {
	exchange *Exchange
	step     *trail.Step
	delta    uint32
	trials   int // how many commands and requests had come before it
}

// An undoing is edits of one file that were taken back.
type undoing struct {
	path      string
	tried, by edit // the first of them, and what took them back
}

// An undoFinder follows the edits of a piece of work.
type undoFinder struct {
	scripts  activity.Scripts
	edits    map[string][]edit // by the file's path, oldest first
	trials   int
	undoings []undoing
}

// undoneEdits returns the edits that were tried and taken back, by an edit that
// restores the text or by a command that discards it.
func (r *reading) undoneEdits(piece Piece) []*Lesson {
	f := undoFinder{scripts: r.scripts, edits: map[string][]edit{}}
	for _, e := range piece.Exchanges {
		f.trials++
		for i := range e.Work {
			if s := &e.Work[i]; !s.Sub {
				f.read(e, s)
			}
		}
	}

	var lessons []*Lesson
	for _, u := range f.undoings {
		name, inside := activity.Relative(*u.by.step, r.root, u.path)
		aim, since := u.messages()
		if !inside || isTemporary(aim) || isTemporary(lastOf(since)) {
			continue
		}
		if n := len(lessons); n > 0 && lessons[n-1].isSameAttempt(u.by, r.scripts) {
			lessons[n-1].Files = slices.Compact(append(lessons[n-1].Files, name))
			continue
		}
		l := newLesson(Undone, u.by.exchange, u.by.step)
		l.Files = []string{name}
		l.explainUndoing(aim, since, u.by)
		lessons = append(lessons, l)
	}
	return lessons
}

func (f *undoFinder) read(e *Exchange, s *trail.Step) {
	if s.Kind == trail.Command && len(f.edits) > 0 && !f.scripts.Of(*s).OnlyLooks() {
		f.trials++
	}
	if !activity.TookEffect(*s) {
		return
	}
	for _, change := range s.Files {
		f.changed(edit{exchange: e, step: s, delta: change.Delta, trials: f.trials}, change.Path)
	}
	if s.Kind != trail.Command || len(f.edits) == 0 {
		return
	}
	script := f.scripts.Of(*s)
	for _, discarded := range script.Discards() {
		for _, path := range slices.Sorted(maps.Keys(f.edits)) {
			if _, below := shell.Within(discarded, path); below {
				f.undo(path, 0, edit{exchange: e, step: s})
			}
		}
	}
	if activity.SavesEdits(script) {
		clear(f.edits)
	}
}

// changed notes an edit, and whether it brings its file back to an earlier state.
func (f *undoFinder) changed(latest edit, path string) {
	// An edit that is made again was only taken back to see a test fail.
	f.undoings = slices.DeleteFunc(f.undoings, func(u undoing) bool {
		redone := latest.delta == u.tried.delta || (latest.delta+u.by.delta)%shell.DeltaModulus == 0
		return u.path == path && latest.delta != 0 && redone
	})

	const furthest = 50 // edits back
	earlier := f.edits[path]
	sum := latest.delta
	for i := len(earlier) - 1; i >= max(0, len(earlier)-furthest) && latest.delta != 0 && earlier[i].delta != 0; i-- {
		sum = (sum + earlier[i].delta) % shell.DeltaModulus
		// With nothing run or said in between, it was a slip or a move, and no attempt.
		if sum == 0 && earlier[i].trials < f.trials {
			f.undo(path, i, latest)
			return
		}
	}
	f.edits[path] = append(earlier, latest)
}

// undo records that a file's edits, from the one at index first, were taken back.
func (f *undoFinder) undo(path string, first int, by edit) {
	f.undoings = append(f.undoings, undoing{path: path, tried: f.edits[path][first], by: by})
	f.edits[path] = f.edits[path][:first]
	if first == 0 {
		delete(f.edits, path)
	}
}

// messages returns the agent's last message before the attempt, and its last two before taking that back.
func (u undoing) messages() (aim, since []Message) {
	aim = lastOf(u.tried.exchange.between(nil, u.tried.step))
	since = u.by.exchange.between(nil, u.by.step)
	if u.tried.exchange == u.by.exchange {
		since = u.by.exchange.between(u.tried.step, u.by.step)
	}
	return aim, since[max(0, len(since)-2):]
}

// explainUndoing quotes why the edit was taken back, and what it was meant to do.
func (l *Lesson) explainUndoing(aim, since []Message, by edit) {
	reason := bestFinding(since)
	after := firstOf(by.exchange.between(by.step, nil))
	if reason == nil && len(after) > 0 {
		reason = bestFinding(after)
		// An answer is about the whole request, unless its words say otherwise.
		const explains = prose.CueGaveUp | prose.CueCorrection | prose.CueNegation | prose.CueReason
		if reason != nil && after[0].IsAnswer() && !reason.cues.Has(explains) {
			reason = nil
		}
	}
	for _, m := range slices.Concat(since, after) {
		if i := slices.Index(m.Statements, reason); i >= 0 {
			l.quote(m.withSequel(i)...)
		}
	}
	if len(aim) == 0 || !aim[0].IsNote() {
		return
	}
	// A note ends by announcing the edit, unless it has said what it suspects.
	for _, s := range aim[0].Statements {
		if s.Lesson != nil || isFiller(s) || len(s.terms) <= 2 {
			continue
		}
		l.Guess = s
		if s.cues.Has(prose.CueHedge | prose.CueCause) {
			break
		}
	}
	if l.Guess == nil {
		return
	}
	for _, s := range aim[0].Statements[slices.Index(aim[0].Statements, l.Guess):] {
		s.Dropped = s.Dropped || s.Lesson == nil
	}
}

// isSameAttempt reports whether a later undoing goes with the lesson's: no check lies between them.
func (l *Lesson) isSameAttempt(later edit, scripts activity.Scripts) bool {
	return l.Exchange == later.exchange && !slices.ContainsFunc(l.Exchange.Work, func(s trail.Step) bool {
		between := s.Seq > l.at && s.Seq < later.step.Seq
		return between && s.Kind == trail.Command && len(scripts.Of(s).Checks()) > 0
	})
}

func isTemporary(messages []Message) bool {
	return len(messages) > 0 && slices.ContainsFunc(messages[0].Statements, func(s *Statement) bool {
		return s.cues.Has(prose.CueTemporary)
	})
}

func firstOf(messages []Message) []Message { return messages[:min(len(messages), 1)] }
func lastOf(messages []Message) []Message  { return messages[max(0, len(messages)-1):] }
