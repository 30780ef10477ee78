package infer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/baton/baton/internal/core/text"
)

const bareChoice = `^(?i:(?:ok|yes|no|or|i|do|just|fix|only),? )*#?\(?(\d{1,2}|[A-Fa-f])(?:$|[,)]| and | please|[.:](?:\s|$))`

var (
	takesUp = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(continue|resume|retry|again|go on|carry on|keep going|proceed|finish|where you left)\b`)
	})
	acknowledges = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(brief|hand-?off|ready|understood)\b`) })
	moreChoices  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:,|\band|&|\+) #?(\d{1,2})\b`) })
	// choice finds the reference in "option 2", "go with B", "2" or "1 and 3".
	choice = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i:\b(?:option|approach|alternative|variant|choice|solution|number|вариант|go with|let.?s do) #?)(\d{1,2}|[A-F]|[b-f])(?:$|[^\w.]|\.(?:\s|$))|` + bareChoice)
	})
	openingChoice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(bareChoice) })
	assent        = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(y|yes|yeah|yep|yup|sure|no (thanks|need|do|don.?t|let.?s|just)|nope|nah|neither|agreed|sounds good|go ahead|go for it|` +
			`do (it|that|both)|please do|let.?s do (it|that)|the (first|second|third|last|former|latter))\b|` +
			`^(no|both|correct|right)([,.!]| -|$)|^(ja|nein|oui|non|sí)([\s,.!]|$)|^(да|нет|はい|いいえ|好的|好|是的|可以|对)`)
	})
	refersBack = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(ok|okay|sure|fine|good|great|nice)\b|\b(it|that|this|them|those|these|one|above|too|why)\b`)
	})
	goAhead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[^\pL\d]*((ok|okay|please|pls|yes|y|sure|great|good|nice|cool|thanks|thank you|hi|hello|hey|continue|go on|go ahead|` +
			`keep going|carry on|proceed|resume|retry|try again|again|next|exit|quit|lgtm|do it|yeah|yep|do this|do that|let.?s do it|go for it|` +
			`ja|bitte|danke|weiter|mach weiter|oui|sí|да|продолжай|继续|好的|好|はい|続けて)[^\pL\d]*)+$`)
	})
)

// IsGoAhead reports whether a turn has no content but "carry on" or a greeting.
func IsGoAhead(turn string) bool { return len(turn) < 60 && goAhead().MatchString(turn) }

// context returns what of the agent's words a turn depends on, given the end of
// the message before it and all the agent's answers.
func context(turn, before string, answers []string) string {
	if m := choiceIn(text.Head(turn, 600)); m != nil {
		labels := []string{strings.Join(m[1:], "")}
		for _, more := range moreChoices().FindAllStringSubmatch(text.Head(turn, 60), 4) {
			labels = append(labels, more[1])
		}
		reach := 5 // answers
		if openingChoice().MatchString(turn) && len(turn) > 24 {
			reach = 1 // the number may only begin a list of the user's own
		}
		return cmp.Or(optionsIn(answers[max(0, len(answers)-reach):], labels), ending(before, 200))
	}
	short := len(turn) <= 24 && isQuestion(before) && !isQuestion(turn)
	if short || len(turn) <= 200 && assent().MatchString(turn) {
		if asked := closingQuestion(before); len(asked) > len("Do you want me to go ahead with that?") {
			return text.Tail(asked, 200)
		}
		if closingQuestion(before) == "" && strings.Contains(before, " - ") {
			return "" // the end of a list says nothing of what is agreed to
		}
		return ending(before, 200)
	}
	return ""
}

// choiceIn is the match of choice, which is slow, and which most turns plainly lack.
func choiceIn(turn string) []string {
	lower := strings.ToLower(turn)
	if !slices.ContainsFunc([]string{"option", "approach", "alternative", "variant", "choice", "solution", "number", "вариант", "go with", "s do"},
		func(hint string) bool { return strings.Contains(lower, hint) }) {
		return openingChoice().FindStringSubmatch(turn)
	}
	return choice().FindStringSubmatch(turn)
}

// optionsIn returns the options with the given labels, and the question that they
// came with. It trusts a heading in an older answer over a mention in a newer.
func optionsIn(answers, labels []string) string {
	for _, pattern := range []string{
		`(?im)^[#*\-\s|]*((?:option|approach|alternative|variant|solution) LABEL\b.*)`,
		`(?im)^[#*]+[\s*]*(LABEL[.):] .*)`,
		`(?im)(?:^\s*|[:,;.] (?:or )?| or |^- \**)(\(?LABEL[.)] .*)`,
	} {
		for _, answer := range slices.Backward(answers) {
			var options []string
			for _, label := range labels {
				if all := regexp.MustCompile(strings.Replace(pattern, "LABEL", label, 1)).FindAllStringSubmatch(answer, -1); all != nil {
					options = append(options, text.Head(text.Line(strings.ReplaceAll(all[len(all)-1][1], "**", "")), 140))
				}
			}
			switch offered, question := strings.Join(options, "; "), closingQuestion(answer); {
			case options == nil:
			case strings.Contains(question, offered):
				return question
			case len(answer) <= 300:
				return text.Line(answer)
			default:
				return strings.TrimSuffix(offered+" … "+question, " … ")
			}
		}
	}
	return ""
}

// ending returns the last sentences of a message, in at most about n bytes.
func ending(message string, n int) string {
	end := ""
	for _, sentence := range slices.Backward(text.Sentences(strings.TrimSpace(message))) {
		// A question stands by itself, and a long one is cut rather than dropped.
		asked := len(end) > 50 && strings.HasSuffix(strings.TrimSpace(end), "?") && !isListItem(strings.TrimSpace(sentence))
		if strings.TrimSpace(end) != "" && (len(end)+len(sentence) > n || asked || len(end) > 40 && cuesIn(end).has(cueOffer) || strings.HasPrefix(sentence, "```")) {
			break
		}
		end = sentence + end
	}
	return text.Tail(text.Line(strings.ReplaceAll(end, "**", "")), n)
}

// closingQuestion returns the question that a message ends on, if it does. It
// may be followed by a short remark, or by the options that it offers.
func closingQuestion(message string) string {
	sentences := text.Sentences(strings.TrimSpace(message))
	after := 0
	for i, sentence := range slices.Backward(sentences) {
		line := strings.TrimRight(sentence, "*_ \n")
		if isQuestion(line) {
			if i > 0 && i == len(sentences)-1 && len(line) < len("Shall I go ahead with that?") {
				i-- // so short a question is about the sentence before it
			}
			return text.Ends(text.Line(strings.Join(sentences[i:], "")), 400)
		}
		if !isListItem(strings.TrimSpace(line)) {
			after += len(line)
		}
		if after > 80 {
			break
		}
	}
	return ""
}
