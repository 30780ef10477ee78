package prose

import (
	"regexp"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

// This file reads the words with which a user opens a session.

// An Intent is what an opening says about earlier work.
type Intent int

// The intents.
const (
	NewWork    Intent = iota // it does not ask to go on with any
	Greeting                 // it asks for nothing yet
	GoOn                     // it asks to go on
	GoOnIfSuch               // it asks to go on, unless it names what no earlier work is: "finish the export"
)

const (
	// politeness is what people type before they get to the point.
	politeness = `(?:[^\pL\d]|(?:ok|okay|alright|right|so|well|now|and|yes|yeah|sorry|hi|hello|hey|good morning|` +
		`please|pls|just|let.?s|let us|(?:can|could|will|would|shall) (?:you|we)|you (?:can|may|should)|` +
		`go ahead|i.?m back|i (?:want|need|.?d like) (?:you )?to|time to|bitte|por favor|请|давай)(?:[^\pL\d]|$))*`
	goingOn = `(?:continue|contine|contiue|countinue|cont|carry on|go on|keep going|keep at it|keep working|resume|` +
		`proceed|pick (?:it |this |things )?(?:back )?up|take over|finish(?: up| off)?|wrap (?:it |this )?up|` +
		`(?:get |go )?back to (?:it|work)|what.?s (?:next|left)|what is (?:next|left)|next steps?\??$|go\.?$|` +
		`(?:mach )?weiter(?:machen)?|fortfahren|continuez|contin[uú]a|continuar|sigue|продолжай|продолжи|продолжим|` +
		`継続|続けて|続きを?|계속(?:해)?)`
	// excuse is a short clause on why the last session ended.
	excuse = `(?:[^.;,!\n]{0,30}\b(?:limit|crash(?:ed)?|died|restart(?:ed)?|reboot(?:ed)?|clear(?:ed)?|cut off|` +
		`interrupted|disconnected|ran out|closed)\b[^.;,!\n]{0,25}[.;,!\n])?`
	// opener is all that may come before the words that ask to go on.
	opener = `(?i)^` + politeness + excuse + politeness
	// noObject is what may follow those words without naming any work.
	noObject = `(?: (?:please|pls|now|then|again|it|this|that|up|working|work|the (?:work|task|job|rest)|` +
		`your (?:work|task)|from (?:t?here|before)))*`
	endOfClause = `\s*(?:$|[,;:!?…。，！—–]|\.(?:\s|$|\.)|- |\n|(?:and|but|then|until|without) )`
)

var (
	greeting = pattern.Lazy(`(?i)^[^\pL\d]*((hi|hello|hey|yo|there|again|good (morning|afternoon|evening)|morning|` +
		`test|testing|ping|are you there|ok|okay|thanks|thank you|exit|quit|hallo|hola|bonjour|привет|你好|こんにちは)` +
		`([^\pL\d]+|$))+$`)
	bareGoOn = phrasingOf(leadUp{opener, `(?:` + goingOn + noObject + endOfClause + `|继续)`})
	// leftOff matches a mention of the point at which earlier work stopped, or of what was left for the next agent.
	leftOff = phrasingOf(
		leadUp{
			`(?i)(?:^|[.!?]\s+|\n)` + politeness + `(?:(?:` + goingOn + `|start|begin|` +
				`tell me|remind me|see|check|find out|figure out)\b[^.!?\n]{0,40}?)?`,
			`\b(?:where (?:did |have )?(?:we|you|i|\pL+ (?:session|agent)|claude|codex|gemini)` +
				`(?: had| have|.?d)? (?:left off|leave off|stopped|stop|got to|get to|were|was)\b|` +
				`where (?:were|are) we\b[^\pL\d]*(?:$|with\b|on\b)|` +
				`what (?:were (?:we|you)|(?:we|you) were|was i) (?:doing|working on)\b)`,
		},
		leadUp{opener, `(?:continue|resume|finish|pick up|take over)\b.{0,30}\b` +
			`(?:(?:last|previous|earlier) (?:session|task|work|conversation|agent)|` +
			`(?:we|you) (?:started|began)|hand-?off|handed (?:off|over))\b`},
		leadUp{opener, `(?:read|get|load|fetch|check|look at) (?:the |your |baton.?s? )*(?:hand-?off|brief)` +
			endOfClause},
	)
	// goOnIfSuch matches the verbs that also begin new work.
	goOnIfSuch = phrasingOf(leadUp{opener, `(?:continue|carry on|go on|keep going|keep working|resume|proceed|` +
		`finish(?: up| off)?|complete|pick up|take up|wrap up|(?:get |go )?back to|return to) `})
)

// A leadUp is an expression in two parts: the words that may come first, and the point.
type leadUp struct{ first, point string }

// A phrasing matches any of some lead-ups. Their first words take milliseconds to compile, which the hook of each
// first prompt would pay. So that is done only for a text that has one of the points.
type phrasing struct {
	points pattern.Pattern
	whole  func() *regexp.Regexp
}

func phrasingOf(ways ...leadUp) phrasing {
	var points, wholes []string
	for _, way := range ways {
		points = append(points, way.point)
		wholes = append(wholes, way.first+way.point)
	}
	return phrasing{pattern.New(`(?i)` + strings.Join(points, "|")), pattern.Lazy(strings.Join(wholes, "|"))}
}

func (p phrasing) matches(s string) bool {
	return p.points.Matches(pattern.Prepare(s)) && p.whole().MatchString(s)
}

// after returns the first clause of s that is not part of the phrasing.
func (p phrasing) after(s string) string { return FirstClause(p.whole().ReplaceAllString(s, "")) }

// IntentOf returns what an opening says about earlier work, and the words with which it may name that.
// In doubt it is new work, since a session that is wrongly joined to a task gets rules that are not its own.
func IntentOf(opening string) (intent Intent, about string) {
	start := text.Head(strings.TrimSpace(opening), 200)
	switch {
	case greeting().MatchString(start), isPullCommand(start): // the agent then says which work it is
		return Greeting, ""
	case bareGoOn.matches(start):
		return GoOn, bareGoOn.after(start)
	case leftOff.matches(start):
		return GoOn, leftOff.after(start)
	case goOnIfSuch.matches(start):
		return GoOnIfSuch, goOnIfSuch.after(start)
	}
	return NewWork, ""
}

// MeansEarlierSession reports whether a request asks to go on with the work of an earlier session. A bare
// "continue" does not say so: in the middle of a session, it means that session's own.
func MeansEarlierSession(request string) bool {
	return leftOff.matches(text.Head(strings.TrimSpace(request), 200))
}
