package recall

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/words"
)

// This file reads one sentence of the user's, and tells an order about the way to work from the many other
// sentences that have the same words: "never force-push" from "the spinner never stops".

// A sentence is one that the user typed.
type sentence struct {
	text    string
	spaced  string // the text with the spaces and line breaks around it
	cues    prose.Cue
	clauses [][]string // plain words, without those that only lead up to a verb
	// isContent says that it is part of something that the agent is to write, and no order to the agent.
	isContent bool
}

func readSentence(text string, cues prose.Cue) sentence {
	s := sentence{text: strings.TrimSpace(text), spaced: text, cues: cues}
	var clause []string
	for _, word := range append(prose.PlainWords(strings.ReplaceAll(text, "`", "")), prose.ClauseBreak) {
		switch {
		case prose.EndsClause(word) && len(clause) > 0:
			s.clauses = append(s.clauses, withoutPoliteness(clause))
			clause = nil
		case prose.EndsClause(word), len(clause) == 0 && leadsIn(word):
		default:
			clause = append(clause, word)
		}
	}
	s.clauses = slices.DeleteFunc(s.clauses, func(c []string) bool { return len(c) == 0 })
	return s
}

func leadsIn(word string) bool {
	return word != "no" && prose.IsOpener(word) || among(word, "pls plz lets now actually again remember note")
}

// withoutPoliteness makes an order of "can you use tabs", "we should use tabs" and "in this repo use tabs".
func withoutPoliteness(clause []string) []string {
	for len(clause) >= 2 {
		first, second := clause[0], clause[1]
		switch {
		case among(first, "can could would will") && among(second, "you u"),
			among(first, "we you") && among(second, "should must"),
			first == "by" && second == "default", first == "in" && second == "general",
			among(first, "need have want") && second == "to":
			clause = clause[2:]
		case len(clause) > 3 && among(first, "in for on") && among(second, "this our") &&
			among(clause[2], "repo repository project codebase"):
			clause = clause[3:]
		case first == "to", first == "please", first == "also":
			clause = clause[1:]
		default:
			return clause
		}
	}
	return clause
}

func among(word, list string) bool { return strings.Contains(" "+list+" ", " "+word+" ") }

// isQuestion reports whether s asks for an answer, with a question mark or without. A polite order does not.
func (s sentence) isQuestion() bool {
	if len(s.clauses) == 0 {
		return false
	}
	opening := s.clauses[0]
	if isOrder(opening) {
		return false
	}
	if s.cues.Has(prose.CueStanding) && among(opening[0], "how when") {
		return prose.IsQuestion(s.text) && len(s.clauses) == 1
	}
	return prose.IsQuestion(s.text) || among(opening[0], "what whats why how which who where is are does did will "+
		"would should do warum wie")
}

// orderVerbs are verbs with which people say how to work.
const orderVerbs = "use keep run write avoid put prefer follow stick leave stop ask check tell show make add " +
	"open commit push test format name answer reply respond speak talk update include start read treat document " +
	"sign squash rebase target create give explain wait let remove delete move skip split call import"

// isOrder reports whether a clause is in the imperative, as far as its first words show.
func isOrder(clause []string) bool {
	first := clause[0]
	switch {
	case len(clause) == 1:
		return false
	case among(first, "always never"):
		return isBareVerb(clause[1])
	case first == "do":
		return !among(clause[1], "you we i they u")
	case first == "dont":
		return !among(clause[1], "you we i they know worry understand see think get")
	case first == "only", first == "no":
		return !among(clause[1], "idea problem worries thanks need")
	}
	return among(first, orderVerbs)
}

// isBareVerb reports whether the word after "always" or "never" may be a verb in the imperative.
func isBareVerb(word string) bool {
	inflected := strings.HasSuffix(word, "ed") && !strings.HasSuffix(word, "eed") && word != "embed" ||
		strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && word != "focus"
	return !inflected && !among(word, "mind seen heard been had got saw did done ran knew thought the a an on "+
		"true false null empty that this it in at")
}

// isAboutAThing reports whether s opens with a subject other than the user or the agent, as a bug report
// or a specification does.
func (s sentence) isAboutAThing() bool {
	return len(s.clauses) > 0 && among(s.clauses[0][0], "the it its this these that they a an users when if")
}

// specifies reports whether s opens with what some thing must do.
func (s sentence) specifies() bool {
	opening := s.clauses[0]
	return !isOrder(opening) && !isPersonal(opening) && slices.ContainsFunc(opening, isModal)
}

func isModal(word string) bool { return among(word, "must should shouldnt mustnt") }

// isPersonal reports whether a clause speaks of the user or to the agent.
func isPersonal(clause []string) bool {
	return slices.ContainsFunc(clause, func(word string) bool { return among(word, "i id im we you us me") })
}

// lasts reports whether s is meant to hold in later sessions. outright says that its words say so,
// and that it does not rest on a word such as "never" alone.
func (s sentence) lasts() (lasts, outright bool) {
	if s.isQuestion() || len(s.clauses) == 0 {
		return false, false
	}
	if s.cues.Has(prose.CueStanding) {
		return true, true
	}
	if s.cues.Has(prose.CueMoment | prose.CueReport) {
		return false, false
	}
	opening := s.clauses[0]
	switch {
	case s.cues.Has(prose.CueLater) && saysHow(opening):
		return true, false
	case slices.ContainsFunc(s.clauses[:min(len(s.clauses), 2)], statesCustom) && !s.isAboutAThing():
		return s.cues.Has(prose.CueEver) || !pointsAtSomething(opening), false
	}
	isForEver := s.cues.Has(prose.CueEver) && slices.ContainsFunc(s.clauses, s.ordersForEver)
	return statesStandard(opening) || isForEver, false
}

// statesCustom reports whether a clause says how things are done here, and does not only wonder about it.
func statesCustom(clause []string) bool {
	return slices.Index(clause, "we") <= 1 && prose.CuesIn(strings.Join(clause, " ")).Has(prose.CueCustom)
}

// statesStandard reports whether a clause says what must hold of every commit, test or the like. The same words
// about any other thing say what the program must do.
func statesStandard(clause []string) bool {
	const products = "commit commits pr prs branch branches test tests comments code changes migrations docs " +
		"dependencies imports answers replies"
	modal := slices.IndexFunc(clause, isModal)
	if modal < 1 || modal > 3 || modal == len(clause)-1 {
		return false
	}
	isGeneral := among(clause[0], "all every each") || among(clause[modal+1], "always never")
	isProduct := func(word string) bool { return among(word, products) }
	return isGeneral && slices.ContainsFunc(clause[:modal], isProduct) && !slices.Contains(clause, "pass")
}

// saysHow reports whether a clause is an order about the way to work, and not about what to do next.
func saysHow(clause []string) bool {
	const openers = "use keep avoid prefer follow stick leave stop dont no only never always"
	return isOrder(clause) && (among(clause[0], openers) || clause[0] == "do" && slices.Contains(clause, "not"))
}

// ordersForEver reports whether a clause of s is an order to which a word such as "always" applies.
func (s sentence) ordersForEver(clause []string) bool {
	if s.specifies() {
		return false // "the sort should be stable and always put nulls last"
	}
	if among(clause[0], "always never") {
		return isOrder(clause)
	}
	if among(clause[0], "immer niemals nie toujours jamais siempre всегда никогда") {
		return len(clause) > 1
	}
	forbids := among(clause[0], "dont no avoid stop") || clause[0] == "do" && slices.Contains(clause, "not")
	chooses := among(clause[0], "use prefer only keep stick follow")
	if !isOrder(clause) || !forbids && !chooses {
		return false
	}
	// In "use a mutex so that it never races", the word is about the program.
	isLong := func(c []string) bool { return len(c) > 4 && !slices.Equal(c, clause) }
	others := slices.DeleteFunc(slices.Clone(s.clauses), isLong)
	return slices.ContainsFunc(others, saysEver)
}

// saysEver reports whether a clause has a word such as "always" that is not about a thing's behaviour.
func saysEver(clause []string) bool {
	for i, word := range clause[:len(clause)-1] {
		if among(word, "always never") && i > 0 && !among(clause[i-1], "we you i") {
			return false
		}
	}
	return prose.CuesIn(strings.Join(clause, " ")).Has(prose.CueEver)
}

// pointsAtSomething reports whether a clause has a word that stands for what was said or shown before it.
func pointsAtSomething(clause []string) bool {
	return slices.ContainsFunc(clause, func(word string) bool {
		return among(word, "it that this those these them one option first second former latter")
	})
}

// habitKeys returns, for each clause of s that says how to work, the stems that begin it. They are the same
// however the rest is worded. opens says that s begins its request, whose first order is the task itself.
func (s sentence) habitKeys(opens bool) []string {
	if s.isQuestion() || s.cues.Has(prose.CueMoment) {
		return nil
	}
	var keys []string
	for i, clause := range s.clauses {
		if !isOrder(clause) || opens && i == 0 && !saysHow(clause) {
			continue
		}
		if key := headOf(clause); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// headOf returns the first two stems of an order that mean anything, or "" if they are those of any chore.
func headOf(clause []string) string {
	const chores = "commit push pr branch merg rebas pul"
	var head []string
	negated, telling := false, false
	for _, word := range clause {
		switch {
		case among(word, "dont not no never avoid stop"):
			negated = negated || len(head) == 0
		case words.IsFiller(word), among(word, "make sure always only just all some"):
		default:
			stem := words.Stem(word)
			head = append(head, stem)
			telling = telling || !words.IsCommon(stem) && !among(stem, chores)
		}
		if len(head) == 2 {
			break
		}
	}
	if negated {
		head = slices.Insert(head, 0, "not")
	}
	if len(head) < 2 || !telling && !negated {
		return ""
	}
	return strings.Join(head, " ")
}
