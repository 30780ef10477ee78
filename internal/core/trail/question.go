package trail

import "strings"

// A Choice is an answer that the agent offered, in the form that most clients' tools have.
type Choice struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// choicesLead starts the line after a question that lists its choices.
const choicesLead = "\nChoices: "

// Ask makes s a [Question], and adds one to those that it asks. Text gets the labels
// of the choices, and Output says the same with their descriptions.
func (s *Step) Ask(question string, choices ...Choice) {
	short, long := question, question
	lead := choicesLead
	for _, c := range choices {
		short += lead + c.Label
		long += lead + c.Label
		if c.Description != "" {
			long += " (" + c.Description + ")"
		}
		lead = "; "
	}
	s.Kind = Question
	s.Text += short + "\n"
	s.Output += long + "\n"
}

// Asked returns the question of a step that asks one, without its choices.
func (s Step) Asked() string {
	question, _, _ := strings.Cut(s.Text, choicesLead)
	return question
}
