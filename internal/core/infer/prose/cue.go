package prose

import (
	"strings"
	"sync"
	"unicode"
)

// A Cue is a set of things that the words of a sentence hint at. Cues only adjust what
// the structure of a session has shown, since no list of words covers every language.
type Cue uint64

// The cues. Their phrases are in cueTable.
const (
	CueCause      Cue = 1 << iota // names why something happens
	CueReason                     // gives a reason for anything
	CueEureka                     // announces a finding, which the next sentence states
	CueGaveUp                     // says that an approach does not work
	CueChoice                     // settles on one way over another
	CueCorrection                 // takes back what the speaker said before
	CueHedge                      // is a guess
	CueUnreal                     // is about what would or could be
	CueIf                         // opens with a condition
	CueNegation
	CueContrast
	CueRemains    // says what is done, or still to do
	CueGreen      // reports that checks pass
	CueIntent     // announces the speaker's next action
	CueLooks      // announces that the speaker will only look at something
	CueAsExpected // reports that all is as the speaker thought
	CueOffer      // offers more work
	CuePreamble   // only says that something follows
	CueCourtesy   // remarks on the user's words, and not on the matter
	CueBackwards  // opens with a word that points at the sentence before
	CuePlan       // names a plan
	CueSlip       // is about a small mistake of the speaker's, which teaches nothing
	CueTemporary  // is about a change that was never meant to stay

	CueForbids  // says what not to do
	CueDemands  // says what has to hold
	CueOneOff   // has a demand's word, but about one thing to do now
	CueFirm     // has a word that is rare outside rules
	CueSoft     // has a word that rules often have
	CueStanding // says that it is meant to outlast the task
	CueLater    // speaks of later times, which makes an order outlast the task, but not a remark
	CueEver     // has a word such as "always", which makes an order outlast the task
	CueCustom   // says how things are done here
	CueMoment   // says that it holds only for now
	CueLifts    // may take back or change an earlier rule
	CuePrefers  // says how the speaker wants something
	CueReport   // has a rule's word, but only reports
	CueNewTopic // turns to something else
	CueSameWork // goes on with the same thing
	CueShip     // orders the work so far to be committed or sent
)

// CueBinding is the cues of a sentence that may well be a rule.
const CueBinding = CueForbids | CueDemands | CueFirm

// Has reports whether c has any of some cues.
func (c Cue) Has(some Cue) bool { return c&some != 0 }

// A phrase is one entry of the table of cues.
type phrase struct {
	text  string
	cue   Cue
	place place
}

// A place is where in a sentence a phrase counts.
type place int

const (
	anywhere place = iota
	clauseStart
	sentenceStart
)

// A phraseBook is the table of cues, ready for lookup.
type phraseBook struct {
	byFirstWord map[string][]phrase
	unspaced    []phrase // of scripts that put no space between words
}

var phrases = sync.OnceValue(func() phraseBook {
	book := phraseBook{byFirstWord: map[string][]phrase{}}
	for _, row := range cueTable {
		for entry := range strings.SplitSeq(row.phrases, ",") {
			entry = strings.TrimSpace(entry)
			text := strings.TrimLeft(entry, "^*")
			p := phrase{text: text, cue: row.cue}
			switch entry[0] {
			case '^':
				p.place = sentenceStart
			case '*':
				p.place = clauseStart
			}
			if strings.ContainsFunc(text, isUnspaced) {
				book.unspaced = append(book.unspaced, p)
				continue
			}
			first, rest, _ := strings.Cut(text, " ")
			p.text = rest
			book.byFirstWord[first] = append(book.byFirstWord[first], p)
		}
	}
	return book
})

// CuesIn returns the cues of a sentence. Words in code spans do not count.
func CuesIn(sentence string) Cue {
	book := phrases()
	words := PlainWords(sentence)
	var found Cue
	here := sentenceStart
	for i, word := range words {
		for _, p := range book.byFirstWord[word] {
			if p.place <= here && startsWith(words[i+1:], p.text) {
				found |= p.cue
			}
		}
		switch {
		case EndsClause(word), here != anywhere && IsOpener(word):
			here = clauseStart
		default:
			here = anywhere
		}
	}
	if !strings.ContainsFunc(sentence, isUnspaced) {
		return found
	}
	for _, p := range book.unspaced {
		at := strings.Index(sentence, p.text)
		if at == 0 || at > 0 && p.place != sentenceStart {
			found |= p.cue
		}
	}
	return found
}

// EndsClause reports whether a new clause begins after a word.
func EndsClause(word string) bool {
	switch word {
	case ClauseBreak, "and", "but", "so", "please", "bitte":
		return true
	}
	return false
}

// IsOpener reports whether a word may come before the verb of an order.
func IsOpener(word string) bool {
	switch word {
	case "no", "ok", "okay", "also", "just", "then", "oh", "btw", "yes", "yeah", "und", "aber":
		return true
	}
	return false
}

// ClauseBreak stands among words for the punctuation between clauses.
const ClauseBreak = ","

// startsWith reports whether words begin with the words of a phrase.
func startsWith(words []string, phrase string) bool {
	for want := range strings.FieldsSeq(phrase) {
		if len(words) == 0 || words[0] != want {
			return false
		}
		words = words[1:]
	}
	return true
}

// PlainWords returns the words of a sentence in lower case, without apostrophes and
// without what is in code spans.
func PlainWords(sentence string) []string {
	var b strings.Builder
	b.Grow(len(sentence))
	inCode := false
	for _, r := range strings.ReplaceAll(strings.TrimLeft(sentence, "-* "), " - ", ",") {
		switch {
		case r == '`':
			inCode = !inCode
			b.WriteString(" ` ")
		case inCode, r == '\'', r == '’':
		case unicode.IsLetter(r), unicode.IsDigit(r), r == '_':
			b.WriteRune(unicode.ToLower(r))
		case strings.ContainsRune(",;:.!(—–", r):
			b.WriteString(" " + ClauseBreak + " ")
		default:
			b.WriteByte(' ')
		}
	}
	return strings.Fields(b.String())
}

func isUnspaced(r rune) bool {
	return r >= 0x0E00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}
