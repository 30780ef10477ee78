package recall

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file finds the memories in a request.

// A request is the sentences that the user typed in one turn.
type request struct {
	*infer.Exchange
	sentences []sentence
	// foreign says that much of it may be another's words: it is longer than people type, or a script may
	// have given it. Only what says outright that it lasts is then taken for a rule.
	foreign bool
	// momentary says that some sentence of it limits it to the moment.
	momentary bool
}

// memories returns the memories that quote the request. next is the one that followed it, and may take it back.
func (r request) memories(next request) []Memory {
	if r.Exchange == nil || r.Routine {
		return nil
	}
	r.sentences = withoutTakenBack(r.sentences, next.sentences)
	var all []Memory
	for i := 0; i < len(r.sentences); i++ {
		if r.sentences[i].isContent {
			continue
		}
		if m, last, ok := r.lasting(i); ok {
			all = append(all, m)
			i = last
			continue
		}
		if !r.foreign {
			all = append(all, r.others(i)...)
		}
	}
	return append(all, r.namedChecks()...)
}

// readRequest returns a zero request if the user did not type that of e.
func readRequest(e *infer.Exchange) request {
	if e.Request.Kind != trail.Turn || e.Request.Source != "" {
		return request{}
	}
	const longestTyped, longestHeadless = 1200, 400 // bytes
	r := request{Exchange: e}
	dictated, commissioned := false, false
	for _, p := range e.Parts {
		if p.Pasted || p.Echo || isQuoted(p.Text) || isCode(p.Text) {
			continue
		}
		s := readSentence(p.Text, p.Cues())
		dictated = dictated || s.dictates()
		isOutright := s.cues.Has(prose.CueStanding) && !s.dictates()
		if (dictated || commissioned && s.ordersBehaviour()) && !isOutright {
			s.isContent = true
		}
		commissioned = commissioned || s.commissions()
		dictated = dictated && (s.dictates() || !strings.HasSuffix(p.Text, "\n\n"))
		r.sentences = append(r.sentences, s)
		r.momentary = r.momentary || p.Cues().Has(prose.CueMoment) && len(p.Text) < 40
	}
	typed := len(e.Typed())
	r.foreign = typed > longestTyped || e.Request.Session.Role == trail.Headless && typed > longestHeadless
	return r
}

// isQuoted reports whether a sentence is marked as somebody else's.
func isQuoted(sentence string) bool {
	return strings.HasPrefix(strings.TrimSpace(sentence), ">") || strings.HasPrefix(sentence, `"`)
}

// isCode reports whether a sentence is a line of a program or of a diff, and not words with some code in them.
func isCode(sentence string) bool {
	line := strings.TrimSpace(sentence)
	if strings.Contains(line, "`") {
		return false
	}
	return strings.HasPrefix(line, "+") || strings.HasPrefix(line, "//") || strings.HasSuffix(line, "{") ||
		strings.HasSuffix(line, ");") || strings.Contains(line, " := ") || strings.Contains(line, ` = "`)
}

func (r request) memory(kind Kind, said string) Memory {
	return Memory{Kind: kind, Seq: r.Request.Seq, At: r.Request.At, Text: said, Request: digest(r.Request.Text)}
}

// longestRule is in bytes. People do not type a rule at more length.
const longestRule = 400

// lasting returns the rule that begins with sentence i, if that lasts, and the index of its last sentence.
func (r request) lasting(i int) (m Memory, last int, ok bool) {
	s := r.sentences[i]
	lasts, outright := s.lasts()
	if !lasts || len(s.text) > longestRule || !outright && (r.foreign || r.momentary) {
		return Memory{}, i, false
	}
	if r.foreign && !slices.ContainsFunc(s.clauses, isOrder) && !prose.EndsInColon(s.text) {
		return Memory{}, i, false
	}
	first, last := r.extent(i)
	var said strings.Builder
	for _, s := range r.sentences[first : last+1] {
		said.WriteString(s.spaced)
	}
	m = r.memory(Lasting, strings.TrimSpace(said.String()))
	m.Firmness = 1
	if len(subjectOf(m.Text)) == 0 && slices.ContainsFunc(s.clauses, pointsAtSomething) {
		m.ReplyTo = r.Before
	}
	if keys := s.habitKeys(false); len(keys) > 0 {
		m.Key = keys[0]
	}
	return m, last, true
}

// extent returns the first and the last sentence of the rule that sentence i marks as lasting. That may
// only introduce the rule, as "From now on:" does, or only follow it, as "Never do that again" does.
func (r request) extent(i int) (first, last int) {
	const mostItems, short = 12, 40
	s := r.sentences[i]
	first, last = i, i
	isBare := len(s.text) < short && len(subjectOf(s.text)) <= 1
	switch {
	case prose.EndsInColon(s.text):
		last = min(i+1, len(r.sentences)-1)
		for last+1 < len(r.sentences) && last-i < mostItems && isItem(r.sentences[last+1].text) {
			last++
		}
	case isBare && i > 0 && len(subjectOf(s.text)) == 0 && slices.ContainsFunc(s.clauses, pointsAtSomething):
		first = i - 1
	case isBare && i+1 < len(r.sentences) && !slices.ContainsFunc(s.clauses, hasOrder):
		last = i + 1
	}
	return first, last
}

// hasOrder reports whether a clause is an order or ends in one, as "from now on use tabs" does.
func hasOrder(clause []string) bool {
	for i := range clause {
		if isOrder(clause[i:]) {
			return true
		}
	}
	return false
}

func isItem(line string) bool {
	return strings.ContainsAny(line[:min(1, len(line))], "-*•0123456789")
}

// others returns the memories of sentence i, which does not say that it lasts.
func (r request) others(i int) []Memory {
	s := r.sentences[i]
	if len(s.text) > longestRule || len(s.clauses) == 0 || s.cues.Has(prose.CueMoment) || r.momentary {
		return nil
	}
	var all []Memory
	if s.cues.Has(prose.CueLifts) && !s.isQuestion() {
		all = append(all, r.memory(Change, s.text))
	}
	keys := s.habitKeys(i == 0)
	for _, key := range keys {
		m := r.memory(Habit, s.partFor(key))
		m.Key = key
		if s.saysHow() {
			m.Firmness = 1
		}
		all = append(all, m)
	}
	if firmness := s.firmness(len(keys) > 0); firmness > 0 && len(subjectOf(s.text)) > 0 {
		m := r.memory(Wish, s.text)
		m.Firmness = firmness
		if i == 0 && r.Request.Prompt != "" {
			m.ReplyTo = text.Head(text.Line(r.Request.Prompt), 160)
		}
		all = append(all, m)
	}
	return all
}

// firmness returns how likely s is to say how the user wants things, and not only what to do next.
func (s sentence) firmness(hasHabit bool) float64 {
	const longestRemark = 130 // bytes
	wills := func(clause []string) bool { return isOrder(clause) && clause[0] != "no" || isPersonal(clause) }
	switch {
	case s.cues.Has(prose.CueReport), s.isQuestion():
		return 0
	case len(s.text) > longestRemark && !slices.ContainsFunc(s.clauses, wills):
		return 0 // it describes something, as a pasted review does
	case s.cues.Has(prose.CueForbids | prose.CueDemands | prose.CueCustom):
		return 1
	case s.cues.Has(prose.CuePrefers):
		return 0.9
	case hasHabit:
		return 0.7
	}
	return 0
}

// namedChecks returns the tests and linters that the request names in so many words, and that the agent then ran.
func (r request) namedChecks() []Memory {
	typed := r.Typed()
	var all []Memory
	for _, s := range r.Work {
		if s.Kind != trail.Command || r.foreign || r.Request.Session.Role == trail.Headless {
			continue
		}
		line := shell.WithoutOutput(s.Text)
		isNew := !slices.ContainsFunc(all, func(m Memory) bool { return m.Key == line })
		if isNew && strings.Contains(line, " ") && strings.Contains(typed, line) &&
			len(shell.Parse(line, "").Checks()) > 0 {
			m := r.memory(NamedCheck, line)
			m.Key = line
			all = append(all, m)
		}
	}
	return all
}
