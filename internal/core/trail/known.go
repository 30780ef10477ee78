package trail

import (
	"slices"

	"github.com/baton/baton/internal/core/secret"
)

// Conceal takes the known secrets out of what s says. It may have been saved before they were known.
func (s *Step) Conceal(known *secret.Known) {
	if known == nil {
		return
	}
	s.Text, s.Prompt, s.Output = known.Mask(s.Text), known.Mask(s.Prompt), known.Mask(s.Output)
	s.Todos = slices.Clone(s.Todos)
	for i := range s.Todos {
		s.Todos[i].Text = known.Mask(s.Todos[i].Text)
	}
}

// Conceal is [Step.Conceal] for each of steps, in place.
func Conceal(steps []Step, known *secret.Known) {
	for i := range steps {
		steps[i].Conceal(known)
	}
}
