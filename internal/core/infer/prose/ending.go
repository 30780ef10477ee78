package prose

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
)

// Ending returns the last sentences of a message, in at most about n bytes. If the very
// last is longer than that, it is cut rather than dropped.
func Ending(message string, n int) string {
	end := ""
	for _, sentence := range slices.Backward(text.Sentences(strings.TrimSpace(message))) {
		if strings.TrimSpace(end) != "" && (len(end)+len(sentence) > n || !needsSentence(end, sentence)) {
			break
		}
		end = sentence + end
	}
	return text.Tail(text.Line(strings.ReplaceAll(end, "**", "")), n)
}

// needsSentence reports whether the end of a message is clearer with the sentence before it.
// A question or an offer of some length stands by itself, but for the list that it is about.
func needsSentence(end, before string) bool {
	if strings.HasPrefix(before, "```") {
		return false
	}
	asks := len(end) > 50 && strings.HasSuffix(strings.TrimSpace(end), "?")
	if asks && !isListItem(strings.TrimSpace(before)) {
		return false
	}
	offers := len(end) > 40 && CuesIn(end).Has(CueOffer)
	return !offers
}

// ClosingQuestion returns the question that a message ends on, if it does. It
// may be followed by a short remark, or by the options that it offers.
func ClosingQuestion(message string) string {
	sentences := text.Sentences(strings.TrimSpace(message))
	after := 0
	for i, sentence := range slices.Backward(sentences) {
		line := strings.TrimRight(sentence, "*_ \n")
		if IsQuestion(line) {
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
