package infer

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
)

// A Rule is words of the user's that still bind. The list of them is never complete:
// most rules have no mark, which is why a brief quotes the other requests too.
type Rule struct {
	Exchange *Exchange
	Parts    []*Part // of its request
	Context  string  // what the words answer, if they mean nothing without it
	// Mixed says that it may also be an order that is done: work followed a decision,
	// or a sentence opens with something else.
	Mixed    bool
	Standing bool // its words say that it binds other tasks too
}

// Text returns the user's words.
func (r Rule) Text() string {
	var b strings.Builder
	for _, p := range r.Parts {
		b.WriteString(p.Text)
	}
	return strings.TrimSpace(b.String())
}

// findRules returns the rules in the order in which they were given, each once.
func findRules(exchanges []*Exchange) []Rule {
	var rules []Rule
	given := map[string]bool{}
	for _, e := range slices.Backward(exchanges) {
		rule := ruleIn(e)
		key := rule.Text() + "\n" + rule.Context
		if len(rule.Parts) == 0 || given[key] {
			continue
		}
		given[key] = true
		for _, p := range rule.Parts {
			p.Binds = true
			rule.Standing = rule.Standing || p.cues.Has(prose.CueStanding|prose.CueEver)
		}
		rules = append(rules, rule)
	}
	slices.Reverse(rules)
	return rules
}

func ruleIn(e *Exchange) Rule {
	rule := Rule{Exchange: e}
	if !e.Request.ByAPerson() {
		return rule
	}
	if isDecision(e) {
		rule.Parts, rule.Context = e.Parts, e.Context
		rule.Mixed = !onlyAcknowledged(e)
		return rule
	}
	for _, p := range e.Parts {
		if soundsBinding(p) {
			rule.Parts = append(rule.Parts, p)
			rule.Mixed = rule.Mixed || !binds(prose.CuesIn(prose.FirstClause(p.Text)))
		}
	}
	if len(rule.Parts) > 0 && rule.Parts[0] == e.Parts[0] && !e.Request.TurnsDown() {
		rule.Context = e.Context
	}
	return rule
}

// isDecision reports whether a short request settles a question of the agent's: it
// picks one of several ways, or agrees to something that is not then simply done.
func isDecision(e *Exchange) bool {
	const short = 160
	said := e.Request.Text
	switch {
	case e.Context == "", len(said) > short, e.Request.TurnsDown(), prose.IsQuestion(said):
		return false
	case e.Request.Prompt != "":
		return true
	case e.Progress != Answered:
		return false
	case prose.ChosenLabels(said) != nil:
		return picksAWay().MatchString(said) // and not, by a bare number, what to do next
	}
	return prose.IsYesOrNo(said) && prose.IsQuestion(e.Context) && onlyAcknowledged(e)
}

// onlyAcknowledged reports whether the agent did nothing about a request but say a few words.
func onlyAcknowledged(e *Exchange) bool {
	const few = 200
	return len(lastReply(e)) <= few && !slices.ContainsFunc(e.Work, func(s trail.Step) bool {
		return isWork(s) && s.Kind != trail.Reply
	})
}

var picksAWay = pattern.Lazy(`(?i)option|approach|alternative|variant|solution|вариант|go with`)

func soundsBinding(p *Part) bool {
	const longest = 300 // bytes; people do not type a rule at more length
	if len(p.Text) > longest || p.Echo {
		return false
	}
	return binds(p.cues) && (!prose.IsQuestion(p.Text) || p.cues.Has(prose.CueForbids))
}

func binds(c prose.Cue) bool {
	return !c.Has(prose.CueReport) && (c.Has(prose.CueForbids) || c.Has(prose.CueDemands) && !c.Has(prose.CueOneOff))
}

// FirmWords returns the rules, with the other sentences of the user's that have a word
// such as "never", which is rare outside rules. It is for a reader who is told
// nothing else of the requests.
func (d Digest) FirmWords() []Rule {
	var firm []Rule
	for _, e := range d.Exchanges {
		rule := ruleIn(e)
		if rule.Context == "" && e.Request.ByAPerson() {
			rule.Parts = slices.DeleteFunc(slices.Clone(e.Parts), func(p *Part) bool {
				return !p.cues.Has(prose.CueBinding) || p.cues.Has(prose.CueReport) || p.Echo
			})
		}
		if len(rule.Parts) > 0 {
			firm = append(firm, rule)
		}
	}
	return firm
}
