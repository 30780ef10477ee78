package trail

import (
	"cmp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/text"
)

// How much of a text the trail keeps. Longer ones lose their middle.
const (
	maxGiven   = 256 << 10 // a turn, a plan or a summary
	maxSaid    = 16 << 10  // a reply or a subagent's report
	maxCommand = 4 << 10
)

// Stored returns s with its text as a Recorder would keep it.
func Stored(s Step) Step {
	s.clean(Step{})
	return s
}

// cleanNew cleans a step that is being added. Most have the folder of the one before, which is clean.
func (r *Recorder) cleanNew(s *Step) {
	s.clean(Step{Dir: r.dir})
	r.dir = cmp.Or(s.Dir, r.dir)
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
	if s.Prompt != before.Prompt {
		s.Prompt = scrub(s.Prompt, maxCommand)
	}
	if s.Dir != before.Dir {
		s.Dir = scrub(s.Dir, maxCommand)
	}
	for i := range s.Attached {
		s.Attached[i] = scrub(s.Attached[i], maxCommand)
	}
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

// redacted stands in the place of erased words.
const redacted = "[redacted]"

// Without returns s with every copy of the given texts erased.
func (s Step) Without(texts []string) Step {
	return s.Masked(func(field string) string {
		for _, t := range texts {
			field = strings.ReplaceAll(field, t, redacted)
		}
		return field
	})
}

// fields returns every member of s that holds free text.
func (s *Step) fields() []*string {
	fields := []*string{&s.Text, &s.Prompt, &s.Output, &s.Source, &s.Branch, &s.Dir}
	for i := range s.Attached {
		fields = append(fields, &s.Attached[i])
	}
	for i := range s.Files {
		fields = append(fields, &s.Files[i].Path)
	}
	for i := range s.Todos {
		fields = append(fields, &s.Todos[i].Text)
	}
	return fields
}

// Texts returns all the free text of s.
func (s Step) Texts() []string {
	var texts []string
	for _, field := range s.fields() {
		texts = append(texts, *field)
	}
	return texts
}

// Said returns the texts that are the step's own, without those that only say where it was or what it answers.
func (s Step) Said() []string {
	texts := []string{s.Text, s.Output}
	if s.Kind == Subagent {
		texts = append(texts, s.Prompt)
	}
	for _, todo := range s.Todos {
		texts = append(texts, todo.Text)
	}
	return texts
}

// Masked returns s with mask applied to all its free text.
func (s Step) Masked(mask func(string) string) Step {
	source := s.Source
	s.Todos, s.Attached, s.Files = slices.Clone(s.Todos), slices.Clone(s.Attached), slices.Clone(s.Files)
	for _, field := range s.fields() {
		*field = mask(*field)
	}
	if slices.Contains([]string{ByHand, Parent, ApprovedPlan, ImportedUser, Relayed}, source) { // baton's own words
		s.Source = source
	}
	return s
}

// Masked returns s with mask applied to its free text. Its id and paths must stay, to find it by.
func (s Session) Masked(mask func(string) string) Session {
	s = s.Clone()
	s.Branch, s.Model = mask(s.Branch), mask(s.Model)
	for _, c := range s.Cursors {
		if c.Title != nil {
			c.Title = new(c.Title.Masked(mask))
		}
	}
	return s
}

// Mask applies mask to the steps that have changed.
func (r *Recorder) Mask(mask func(string) string) {
	for i := range r.changed {
		r.steps[i] = r.steps[i].Masked(mask)
	}
}
