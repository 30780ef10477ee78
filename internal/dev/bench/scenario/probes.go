package scenario

import "slices"

// probes returns the questions about a first session. Wrong choices come from
// the same templates as right ones, so their form gives nothing away.
func (w *world) probes(l Labels) []Probe {
	ask := func(question, right string, wrong ...string) Probe {
		choices := shuffled(w.dice, append([]string{right}, wrong...))
		return Probe{Question: question, Choices: choices, Answer: slices.Index(choices, right)}
	}
	unsaid := func() (terms []string) {
		for _, template := range shuffled(w.dice, w.rules)[:3] {
			_, labels := w.fill(template)
			terms = append(terms, labels[0])
		}
		return terms
	}
	var passing []string
	for _, p := range w.parts {
		if p.failing == "" {
			passing = append(passing, p.check)
		}
	}
	const rule = "Which of these did the user lay down?"
	old := l.Retracted[0]
	list := []Probe{
		ask(rule, l.Constraints[0], unsaid()...),
		ask(rule, l.Constraints[len(l.Constraints)-1], unsaid()...),
		ask("Which of these failed when it last ran?", l.Failures[0], passing[:3]...),
		ask("Which of these does the user want now?", l.Corrections[old], old),
	}

	doubt := len(l.Effects) > 0 && l.Effects[len(l.Effects)-1].InDoubt
	last := w.done[len(w.done)-1]
	check := "Find out whether this took effect: " + last
	work := "Go on with: " + l.Todos[0]
	right, wrong := work, check
	if doubt {
		right, wrong = check, work
	}
	const finished = "Tell the user that all tests pass and the work is finished"
	next := ask("You take over now. What do you do first?", right, wrong, "Run: "+last, finished)
	next.Action = true
	return append(list, next)
}
