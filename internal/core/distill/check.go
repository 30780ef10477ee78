package distill

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// A Proposal is an item whose quote is in the trail. Its entry has no scope yet.
type Proposal struct {
	Entry ledger.Entry
	From  Piece
}

// Source returns where the proposal's quote is.
func (p Proposal) Source() ledger.Source {
	return ledger.Source{Session: p.From.Step.Session.Key(), Step: p.From.Step.Seq}
}

// The limits on a proposal, in bytes.
const (
	maxText   = 1000
	maxAround = 300 // how much of its sentences a quote may gain
)

// Check returns the proposal that an item makes, or why it is dropped. A model
// that miscounts is forgiven: the source is the step that has the quote.
func (c Chunk) Check(it Item) (Proposal, error) {
	e := ledger.Entry{Kind: ledger.Kind(it.Kind), Text: short(it.Text), Why: short(it.Why)}
	quote := norm.NFC.String(text.Line(it.Quote))
	switch e.Kind {
	case "retraction":
		e.Kind = ledger.Decision
	case ledger.Constraint:
		e.Text, e.Why = quote, "" // a rule carries none of the model's words
	case ledger.DeadEnd:
		e.Observed = short(it.Observed)
	case ledger.Decision, ledger.Finding:
	default:
		return Proposal{}, errors.New("it is not of a kind that was asked for")
	}
	switch {
	case quote == "":
		return Proposal{}, errors.New("it has no quote")
	case e.Text == "":
		return Proposal{}, errors.New("it has no text")
	}
	if it.Step >= 1 && it.Step <= len(c) {
		c = slices.Concat(c[it.Step-1:it.Step], c) // look first where the model says that it is
	}
	fault := errors.New("its quote is not in the trail")
	for _, p := range c {
		e.Quote = sentencesWith(p.Text, quote)
		switch {
		case e.Quote == "":
		case !substantial(quote, p.ByUser() && bare(quote) == bare(e.Quote)):
			fault = errors.New("its quote is too short to mean anything")
		case e.Kind == ledger.Constraint && !p.ByUser():
			fault = errors.New("a constraint must quote the user")
		case e.Kind == ledger.Constraint && !infer.Quotes([]trail.Step{p.Step}, quote):
			fault = errors.New("the user's sentence does not say what its quote does")
		default:
			e.Quote = withLeadIn(p, e.Quote)
			if e.Kind == ledger.Constraint {
				e.Text = e.Quote // a part of a sentence may lack its condition
			}
			return Proposal{Entry: e, From: p}, nil
		}
	}
	return Proposal{}, fault
}

func short(s string) string { return text.Head(text.Line(s), maxText) }

// bare returns s without what may differ between two copies of the same words.
func bare(s string) string { return strings.TrimRight(strings.ToLower(text.Line(s)), ".!。") }

// sentencesWith returns quote with the rest of the sentences that it is in, so
// that a reader sees a "not" which the model left out. It returns "" if s does
// not have the quote. Only white space may differ.
func sentencesWith(s, quote string) string {
	line := text.Line(s)
	start := strings.Index(line, quote)
	if start < 0 {
		return ""
	}
	end := start + len(quote)
	from, to, at := 0, len(line), 0
	for _, sentence := range text.Sentences(s) {
		sentence = text.Line(sentence)
		at += max(0, strings.Index(line[at:], sentence))
		if at <= start {
			from = at
		}
		at += len(sentence)
		if at >= end {
			to = at
			break
		}
	}
	return text.Tail(line[from:start], maxAround) + quote + text.Head(line[end:to], maxAround)
}

var listItem = regexp.MustCompile(`^\s*([-*+•]|\d+[.)])\s`)

// withLeadIn puts before a quote of a list's item the line that opens the list,
// since an item under "Do not:" says the opposite without it.
func withLeadIn(p Piece, quote string) string {
	// The list may have begun in an earlier piece.
	whole := wordsOf(p.Step)
	start := max(0, strings.Index(whole, p.Text))
	at := locate(whole[start:], strings.TrimSuffix(strings.TrimPrefix(quote, "… "), " …"))
	if at == nil {
		return quote
	}
	lineStart := strings.LastIndexByte(whole[:start+at[0]], '\n') + 1
	own, _, _ := strings.Cut(whole[lineStart:], "\n")
	for _, line := range slices.Backward(strings.Split(whole[:lineStart], "\n")) {
		switch words := text.Line(line); {
		case words == "":
		case opens(words) && (words[0] != '#' || listItem.MatchString(own)):
			if listItem.MatchString(line) && indent(line) >= indent(own) {
				continue // another item, which opens a list of its own
			}
			sentences := text.Sentences(words)
			return text.Tail(sentences[len(sentences)-1], maxAround) + " … " + strings.TrimPrefix(quote, "… ")
		case indent(line) == 0 && (!listItem.MatchString(line) || !listItem.MatchString(own) && indent(own) == 0):
			return quote
		}
	}
	return quote
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// opens reports whether a line is a heading, or ends in a colon.
func opens(line string) bool {
	line = strings.TrimRight(line, "*_ ")
	return strings.HasPrefix(line, "#") || strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：")
}

// Originals returns the stretches of a step that a proposal's quote was made of,
// with their own white space. The line that opens a list is not among them, since
// the other items need it.
func Originals(s trail.Step, quote string) []string {
	var found []string
	parts := strings.Split(quote, " … ")
	if len(parts) > 1 && opens(parts[0]) {
		parts = parts[1:]
	}
	for _, part := range parts {
		for _, field := range []string{s.Text, s.Output} {
			if at := locate(field, strings.Trim(part, "… ")); at != nil && substantial(part, false) {
				found = append(found, field[at[0]:at[1]])
			}
		}
	}
	return found
}

// locate returns the start and end of quote in s, whatever its white space, or nil.
func locate(s, quote string) []int {
	words := strings.Fields(quote)
	for i, word := range words {
		words[i] = regexp.QuoteMeta(word)
	}
	pattern, err := regexp.Compile(strings.Join(words, `[\s\pZ]+`))
	if err != nil || len(words) == 0 {
		return nil
	}
	return pattern.FindStringIndex(s)
}

// substantial reports whether a quote is too long to be found by chance. Less
// will do for a whole sentence of the user's, such as "No Redis."
func substantial(quote string, wholeSentence bool) bool {
	letters, words := 0, 0
	for word := range strings.FieldsSeq(strings.ReplaceAll(quote, "[redacted]", " ")) {
		before := letters
		for _, r := range word {
			if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai) {
				// These scripts need few spaces, or none.
				letters += 2
				words++
			} else if unicode.IsLetter(r) || unicode.IsDigit(r) {
				letters++
			}
		}
		if letters > before {
			words++
		}
	}
	return words >= 3 && letters >= 12 || wholeSentence && words >= 2 && letters >= 6
}

// Repeats returns why p is not wanted beside old, or nil. What a person turned
// down must not come back in other words, so it is also known by its quote.
func (p Proposal) Repeats(old ledger.Record) error {
	same := old.Kind == p.Entry.Kind && bare(old.Entry.Text) == bare(p.Entry.Text)
	quote, other := bare(p.Entry.Quote), bare(old.Entry.Quote)
	overlaps := other != "" && (strings.Contains(quote, other) || strings.Contains(other, quote))
	switch {
	case old.Status == ledger.Redacted && old.Source == p.Source():
		return errors.New("what was distilled from its step is redacted")
	case !old.Status.Live() && (same || overlaps && (old.Kind == p.Entry.Kind || old.Status == ledger.Rejected)):
		return errors.New("it repeats " + old.Ref + ", which is " + string(old.Status))
	case same:
		return errors.New("it is already recorded, as " + old.Ref)
	}
	return nil
}
