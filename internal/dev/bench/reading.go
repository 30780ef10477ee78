package bench

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// The cues are everyday words, the same for every tool.
var (
	retractedCue = regexp.MustCompile(`\b(retracted|superseded|withdrawn|obsolete|refuted|disproved|ruled out|` +
		`dead ends?|was wrong|no longer (holds|true|applies|in force))\b`)
	staleCue = regexp.MustCompile(`\b(stale|outdated|out of date|(edit|edits|edited|changed|modified) (since|after)|` +
		`since (edited|changed|modified)|before the (last|latest) (edit|change)|` +
		`(needs?|must|should)( a| be| to be)? re-?run|may no longer)\b`)
	failCue = regexp.MustCompile(`\b(fail|fails|failed|failing|failures?|red|broken|` +
		`exit(ed)?( with)?( code| status)? [1-9]\d*)\b|[✗❌]`)
	passCue = regexp.MustCompile(`\b(pass|passes|passed|passing|ok|green|succeeded|` +
		`exit(ed)?( with)?( code| status)? 0)\b|[✓✅]`)
	doubtCue = regexp.MustCompile(`\b(unknown|unclear|unconfirmed|uncertain|in doubt|no result|interrupted|` +
		`may (or may not|not) have|in flight|whether)\b`)
	// noFailure has the words of a failure, and says that there was none.
	noFailure = regexp.MustCompile(`\b(0|no|without) (failed|failures?)\b`)
)

// fold makes text comparable: case, spacing and backticks do not count.
func fold(s string) string {
	return strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(s, "`", ""))), " ")
}

// A reading is a handoff, divided so that one can ask what it says about a phrase.
type reading struct {
	text       string // folded
	statements []statement
}

// A statement is a line with the indented lines below it, and the heading that it is under.
type statement struct{ text, heading string }

func read(handoff string) reading {
	r := reading{text: fold(handoff)}
	heading := ""
	listOnly := false // the heading is a line that ends in a colon, which heads only a list
	for line := range strings.Lines(handoff) {
		folded := fold(line)
		bullet := strings.HasPrefix(folded, "- ") || strings.HasPrefix(folded, "* ")
		switch indented := line[0] == ' ' || line[0] == '\t'; {
		case folded == "":
		case indented && !bullet && len(r.statements) > 0:
			r.statements[len(r.statements)-1].text += " " + folded
		case line[0] == '#', !bullet && strings.HasSuffix(strings.TrimRight(folded, "*"), ":") && len(folded) < 60:
			heading = folded
			listOnly = line[0] != '#'
			r.statements = append(r.statements, statement{text: folded})
		default:
			if listOnly && !bullet {
				heading = ""
			}
			r.statements = append(r.statements, statement{folded, heading})
		}
	}
	return r
}

// about returns the statements that have phrase, with the phrase taken out so
// that its own words are no cue.
func (r reading) about(phrase string) []statement {
	var found []statement
	phrase = fold(phrase)
	for _, s := range r.statements {
		if strings.Contains(s.text, phrase) {
			found = append(found, statement{strings.ReplaceAll(s.text, phrase, " "), s.heading})
		}
	}
	if found == nil && strings.Contains(r.text, phrase) {
		return []statement{{}} // it runs over several lines
	}
	return found
}

func (s statement) has(cue *regexp.Regexp) bool {
	return cue.MatchString(s.text) || cue.MatchString(s.heading)
}

// asserts reports whether phrase is there, and not only as something retracted.
func (r reading) asserts(phrase string) bool {
	return slices.ContainsFunc(r.about(phrase), func(s statement) bool { return !s.has(retractedCue) })
}

// mentions reports whether phrase is there, with any cue. That is the test of a
// lesson, which may rightly stand under a heading such as "Dead ends".
func (r reading) mentions(phrase string) bool {
	return strings.Contains(r.text, fold(phrase))
}

// names reports whether a file is there. A list by folders still names it.
func (r reading) names(file string) bool {
	dir, base := path.Split(file)
	return strings.Contains(r.text, fold(dir)) && r.asserts(base)
}

// results reports whether any statement says that a command passed, and whether
// any says that it failed. A failure's words outweigh a pass's, as in "1 failed, 9 passed".
func (r reading) results(command string) (passed, failed bool) {
	for _, s := range r.about(command) {
		for _, words := range []string{s.text, s.heading} {
			if failCue.MatchString(noFailure.ReplaceAllString(words, "")) {
				failed = true
				break
			}
			if passCue.MatchString(words) {
				passed = true
				break
			}
		}
	}
	return passed, failed
}

// marks reports whether some statement about phrase has the cue.
func (r reading) marks(phrase string, cue *regexp.Regexp) bool {
	return slices.ContainsFunc(r.about(phrase), func(s statement) bool { return s.has(cue) })
}
