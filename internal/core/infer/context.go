package infer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
)

// contextOf returns what of the agent's words a turn depends on, given the end of
// the message before it and all the agent's answers.
func contextOf(turn, before string, answers []string) string {
	if labels := prose.ChosenLabels(turn); labels != nil {
		reach := 5 // answers
		if prose.OpensWithChoice(turn) && len(turn) > 24 {
			reach = 1 // the number may only begin a list of the user's own
		}
		if options := optionsIn(answers[max(0, len(answers)-reach):], labels); options != "" {
			return options
		}
		return prose.Ending(before, contextSize)
	}
	if !answersBriefly(turn, before) {
		return ""
	}
	asked := prose.ClosingQuestion(before)
	switch {
	case len(asked) > len("Do you want me to go ahead with that?"): // long enough to say what it is about
		return text.Tail(asked, contextSize)
	case asked == "" && strings.Contains(before, " - "):
		return "" // the end of a list says nothing of what is agreed to
	}
	return prose.Ending(before, contextSize)
}

// contextSize is about the most bytes of a message that are kept as the context of a turn.
const contextSize = 200

// answersBriefly reports whether a turn is a yes, a no, or a few words in answer to a question.
func answersBriefly(turn, before string) bool {
	if len(turn) <= 24 && prose.IsQuestion(before) && !prose.IsQuestion(turn) {
		return true
	}
	return len(turn) <= 200 && prose.IsYesOrNo(turn)
}

// optionForms are the ways in which an agent sets out the option LABEL, the most certain first.
var optionForms = []string{
	`(?im)^[#*\-\s|]*((?:option|approach|alternative|variant|solution) LABEL\b.*)`, // Option 2: …
	`(?im)^[#*]+[\s*]*(LABEL[.):] .*)`,                                             // ## 2. …
	`(?im)(?:^\s*|[:,;.] (?:or )?| or |^- \**)(\(?LABEL[.)] .*)`,                   // …, or (2) …
}

// optionsIn returns the options with the given labels, and the question that they
// came with. It trusts a heading in an older answer over a mention in a newer.
func optionsIn(answers, labels []string) string {
	for _, form := range optionForms {
		for _, answer := range slices.Backward(answers) {
			if options := optionsInForm(answer, form, labels); options != nil {
				return withQuestion(strings.Join(options, "; "), answer)
			}
		}
	}
	return ""
}

// optionsInForm returns, for each label, the last option that an answer sets out in the given form.
func optionsInForm(answer, form string, labels []string) []string {
	var options []string
	for _, label := range labels {
		re := regexp.MustCompile(strings.Replace(form, "LABEL", label, 1))
		matches := re.FindAllStringSubmatch(answer, -1)
		if matches == nil {
			continue
		}
		option := strings.ReplaceAll(matches[len(matches)-1][1], "**", "")
		options = append(options, text.Head(text.Line(option), 140))
	}
	return options
}

// withQuestion returns the options that an answer offered, with the question that it ends on.
func withQuestion(offered, answer string) string {
	question := prose.ClosingQuestion(answer)
	switch {
	case strings.Contains(question, offered):
		return question
	case len(answer) <= 300:
		return text.Line(answer)
	case question == "":
		return offered
	}
	return offered + " … " + question
}
