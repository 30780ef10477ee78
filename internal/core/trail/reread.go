package trail

import (
	"cmp"
	"maps"
	"slices"
)

// A client may rewrite a transcript, which must then be read from its start. This file joins such
// a reading to the steps that were saved. A saved step keeps its number and its words, whether or
// not the transcript still has it, and a step that was never seen is added at the end.

// A Reread says how far a rewritten transcript has been matched with the saved steps. It lasts
// until the transcript has gone beyond them, since what is missing may yet be put back.
type Reread struct {
	Saved int `json:"saved"` // how many steps the session had at the rewrite
	Seen  int `json:"seen"`  // the Seq of the saved step that the reading has come to
	// Summarized says that the transcript has a new summary, which explains what it lacks.
	Summarized bool `json:"summarized,omitzero"`
	// Ended says that the transcript has been read to its end once.
	Ended bool `json:"ended,omitzero"`
}

// An Undo says when turns that are missing from the end of a transcript were taken back by the user.
type Undo int

// The kinds of [Undo].
const (
	NeverUndone      Undo = iota // the client only appends, and writes a record for a rewind
	UndoneIfReplaced             // the client deletes them when the user gives the next turn
	UndoneIfCut                  // the client deletes them at once; an empty transcript proves nothing
	Undone                       // the transcript says so
)

// A Rewrite is what is known of a reading, besides its steps.
type Rewrite struct {
	Restarted bool // it began at the start of the transcript
	Partial   bool // it stopped before the end
	Undated   bool // its steps have the time of their file
	Undo      Undo
}

// cutKey is the key of a [Rewind] that stands for turns which were cut from the transcript.
// The value is stored, so it must not change.
const cutKey = "cut from the transcript"

// Rereading returns the state of the matching, or nil if the transcript only has to be continued.
func (s Session) Rereading() *Reread {
	if main := s.Cursors[""]; main != nil {
		return main.Reread
	}
	return nil
}

// Passed returns a copy of the saved steps that the reading has passed or added. A reader must
// go on from these, or it would take the others for what came before them.
func (r Reread) Passed(saved []Step) []Step {
	return slices.Concat(saved[:upTo(saved, r.Seen)], saved[upTo(saved, r.Saved):])
}

// TakenBack notes that a reader leaves out the last turns of a transcript, since the user undid them.
func (r *Recorder) TakenBack() { r.undone = r.undone || !r.Helper }

// Rejoin joins what r has read to all the saved steps of its session, which was before until
// the reading. Unless the reading restarted, r must have been given [Reread.Passed]. Afterwards r
// holds all steps, and reports as changed those that have to be saved.
func (r *Recorder) Rejoin(before Session, saved []Step, how Rewrite) {
	state, given := &Reread{Saved: len(saved)}, 0
	if !how.Restarted {
		state = before.Rereading()
		given = len(state.Passed(saved))
	}
	if r.undone {
		how.Undo = Undone
	}
	j := joining{Rewrite: how, state: state, steps: slices.Clone(saved), changed: map[int]bool{}}
	for i := range r.changed {
		if i < given {
			j.put(r.steps[i])
		}
	}
	read := slices.DeleteFunc(slices.Clone(r.steps[given:]), func(s Step) bool { return s.Kind == Void })
	over := j.join(read)

	main := r.Session.Cursors[""]
	main.Reread, main.Joined = state, len(j.steps)
	if over {
		main.Reread = nil
	}
	r.Session.keep(before)
	joined := NewRecorder(r.Session, j.steps)
	maps.Copy(joined.changed, j.changed)
	*r = *joined
}

// keep restores what was known of a session, and its transcript no longer says.
func (s *Session) keep(before Session) {
	s.Dir, s.Branch = cmp.Or(s.Dir, before.Dir), cmp.Or(s.Branch, before.Branch)
	s.Model, s.Role = cmp.Or(s.Model, before.Model), cmp.Or(s.Role, before.Role)
	s.Parent, s.ForkOf = cmp.Or(s.Parent, before.Parent), cmp.Or(s.ForkOf, before.ForkOf)
	s.Follows, s.First = cmp.Or(s.Follows, before.Follows), cmp.Or(before.First, s.First)
	if before.Last.After(s.Last) {
		s.Last = before.Last
	}
}

// A joining is one call of [Recorder.Rejoin].
type joining struct {
	Rewrite
	state   *Reread
	steps   []Step       // all of the session's, so that a step's index is its Seq less one
	changed map[int]bool // by index
}

// put stores a step in its place, or at the end if it is the next one.
func (j *joining) put(s Step) {
	if s.Seq > len(j.steps) {
		j.steps = append(j.steps, s)
	}
	j.steps[s.Seq-1] = s
	j.changed[s.Seq-1] = true
}

// join takes in the steps that were read, and reports whether the matching is over.
func (j *joining) join(read []Step) bool {
	matches := match(j.steps[:j.state.Saved], read, j.state.Seen, j.Undated)
	seqOf := map[int]int{} // a step's number in the trail, by its number in the reading
	var added []Step
	for i, s := range read {
		if matches[i] == 0 {
			added = append(added, s)
			j.state.Summarized = j.state.Summarized || s.Kind == Summary
			continue
		}
		seqOf[s.Seq] = matches[i]
		j.complete(j.steps[matches[i]-1], s)
		if isMainLine(s) {
			j.state.Seen = matches[i]
		}
	}
	j.redo(read, matches)
	if !j.Partial && !j.state.Ended {
		j.undo(added)
		j.state.Ended = true
	}
	for _, s := range added {
		seqOf[s.Seq] = len(j.steps) + 1
		s.Seq, s.Back = len(j.steps)+1, cmp.Or(seqOf[s.Back], s.Back)
		if last := j.steps[len(j.steps)-1].At; j.Undated && last.After(s.At) {
			s.At = last
		}
		j.put(s)
	}
	return !j.Partial && j.wentBeyond(read, matches)
}

// isMainLine reports whether the place of a step in its transcript says how far that has come.
func isMainLine(s Step) bool { return !s.Sub && s.Kind != Title && s.Kind != Void }

// wentBeyond reports whether the transcript has come to the last saved step, or ends in new work.
func (j *joining) wentBeyond(read []Step, matches []int) bool {
	if !slices.ContainsFunc(j.steps[j.state.Seen:j.state.Saved], isMainLine) {
		return true
	}
	for i, s := range slices.Backward(read) {
		if isMainLine(s) {
			return matches[i] == 0 && s.Kind != Summary
		}
	}
	return false
}

// complete gives a saved step what its copy has gained: a result, and the key that finds it.
func (j *joining) complete(saved, read Step) {
	if saved.Kind == Erased || read.Kind == Erased {
		return
	}
	s := saved
	// A session may move to a transcript that has the results which its first one lacked.
	waits := saved.Outcome == "" || saved.Outcome == Running || saved.Outcome == Unknown && read.Outcome != Running
	gained := waits && read.Outcome != "" && read.Outcome != saved.Outcome
	if gained {
		s = read
		s.Seq, s.At = saved.Seq, saved.At
	}
	if isRedacted(saved) {
		s.Text, s.Prompt, s.Output, s.Todos = saved.Text, saved.Prompt, saved.Output, saved.Todos
	}
	s.Key, s.Interim = read.Key, saved.Interim || read.Interim
	if gained || s.Key != saved.Key || s.Interim != saved.Interim {
		j.put(s)
	}
}

// undo adds a [Rewind] if the user took back the turns that the transcript no longer ends in.
func (j *joining) undo(added []Step) {
	isTurn := func(s Step) bool { return s.Kind == Turn }
	replaced := slices.ContainsFunc(added, isTurn)
	cut := j.Undo == UndoneIfCut && j.state.Seen > 0
	if j.Undo == NeverUndone || j.Undo != Undone && (j.state.Summarized || !replaced && !cut) {
		return
	}
	back := 0
	for _, s := range j.steps[j.state.Seen:j.state.Saved] {
		if s.Kind == Rewind && s.Back <= back {
			back = 0 // it was taken back before
		}
		if back == 0 && isTurn(s) {
			back = s.Seq
		}
	}
	if back > 0 {
		last := slices.MaxFunc(j.steps, func(a, b Step) int { return a.At.Compare(b.At) })
		j.put(Step{Seq: len(j.steps) + 1, Kind: Rewind, At: last.At, Key: cutKey, Back: back})
	}
}

// redo moves each [Rewind] that undo added past the turns which are back in the transcript, and
// voids it if all are.
func (j *joining) redo(read []Step, matches []int) {
	for _, rewind := range j.steps {
		if rewind.Key != cutKey {
			continue
		}
		back := 0 // the last of its turns that is there again
		for i, seq := range matches {
			if read[i].Kind == Turn && seq >= rewind.Back && seq < rewind.Seq {
				back = max(back, seq)
			}
		}
		if back == 0 {
			continue
		}
		next := slices.IndexFunc(j.steps[back:rewind.Seq], func(s Step) bool { return s.Kind == Turn })
		rewind.Back = back + next + 1
		if next < 0 {
			rewind = Step{Seq: rewind.Seq, Kind: Void, At: rewind.At}
		}
		j.put(rewind)
	}
}
