package trail

import (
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
	s.Todos, s.Attached = slices.Clone(s.Todos), slices.Clone(s.Attached)
	fields := []*string{&s.Text, &s.Prompt, &s.Output}
	for i := range s.Attached {
		fields = append(fields, &s.Attached[i])
	}
	for i := range s.Todos {
		fields = append(fields, &s.Todos[i].Text)
	}
	for _, field := range fields {
		for _, t := range texts {
			*field = strings.ReplaceAll(*field, t, redacted)
		}
	}
	return s
}
