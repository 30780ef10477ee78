package prose

import (
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

// This file reads the short turns with which a user answers an agent.

var (
	goAhead = pattern.Lazy(`(?i)^[^\pL\d]*((ok|okay|please|pls|yes|y|sure|great|good|nice|cool|thanks|thank you|` +
		`hi|hello|hey|continue|go on|go ahead|keep going|carry on|proceed|resume|retry|try again|again|next|` +
		`exit|quit|lgtm|do it|yeah|yep|do this|do that|let.?s do it|go for it|` +
		`ja|bitte|danke|weiter|mach weiter|oui|sí|да|продолжай|继续|好的|好|はい|続けて)[^\pL\d]*)+$`)
	yesOrNo = pattern.Lazy(`(?i)^(y|yes|yeah|yep|yup|sure|no (thanks|need|do|don.?t|let.?s|just)|nope|nah|neither|` +
		`agreed|sounds good|go ahead|go for it|do (it|that|both)|please do|let.?s do (it|that)|` +
		`the (first|second|third|last|former|latter))\b|` +
		`^(no|both|correct|right)([,.!]| -|$)|^(ja|nein|oui|non|sí)([\s,.!]|$)|^(да|нет|はい|いいえ|好的|好|是的|可以|对)`)

	// bareChoice finds the label in a turn that opens with "2", "ok, b" or "1 and 3".
	bareChoice = pattern.Lazy(`^(?i:(?:ok|yes|no|or|i|do|just|fix|only),? )*#?\(?(\d{1,2}|[A-Fa-f])` +
		`(?:$|[,)]| and | please|[.:](?:\s|$))`)
	// namedChoice finds the label in "option 2" or "go with B".
	namedChoice = pattern.New(
		`(?i:\b(?:option|approach|alternative|variant|choice|solution|number|вариант|go with|let.?s do) #?)` +
			`(\d{1,2}|[A-F]|[b-f])(?:$|[^\w.]|\.(?:\s|$))`)
	// furtherChoice finds the 3 in "1 and 3".
	furtherChoice = pattern.Lazy(`(?:,|\band|&|\+) #?(\d{1,2})\b`)
)

// IsGoAhead reports whether a turn has no content but "carry on" or a greeting.
func IsGoAhead(turn string) bool {
	return len(turn) < 60 && goAhead().MatchString(turn) || onlyPulls(turn)
}

// IsYesOrNo reports whether a turn opens by agreeing, by declining, or with the likes of "the first".
func IsYesOrNo(turn string) bool { return yesOrNo().MatchString(turn) }

// OpensWithChoice reports whether a turn opens with the bare label of an option.
func OpensWithChoice(turn string) bool { return bareChoice().MatchString(turn) }

// ChosenLabels returns the labels of the options that a turn picks near its start, or nil.
func ChosenLabels(turn string) []string {
	start := text.Head(turn, 600)
	first := bareChoice().FindStringSubmatch(start)
	if first == nil {
		first = namedChoice.Find(pattern.Prepare(start))
	}
	if first == nil {
		return nil
	}
	labels := []string{first[1]}
	for _, further := range furtherChoice().FindAllStringSubmatch(text.Head(turn, 60), 4) {
		labels = append(labels, further[1])
	}
	return labels
}
