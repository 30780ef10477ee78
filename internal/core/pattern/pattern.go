// Package pattern makes regular expressions cheap enough for hooks and for long transcripts.
// An expression is compiled only when it is first needed, and a [Pattern] does not even run
// it on a text that lacks all of its keywords.
//
// Expressions are constants of the program, so a malformed one panics at its first use.
package pattern

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Lazy returns a function that compiles expr when it is first called.
func Lazy(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// A Pattern is an expression that is tried on many texts and matches few. Looking for a
// keyword takes a small fraction of the time that the expression does. The keywords are
// read from the expression itself, so there is no second list to keep in step with it.
type Pattern struct {
	regexp   func() *regexp.Regexp
	branches func() []branch
}

// A branch is one alternative of an expression. By itself, one that is anchored fails at once, and
// one that starts with a literal skips to it. Together they would be tried at each byte of a text.
type branch struct {
	regexp   func() *regexp.Regexp
	keywords []Text // every match holds one of them
}

// New returns the Pattern for expr.
func New(expr string) Pattern {
	return Pattern{regexp: Lazy(expr), branches: sync.OnceValue(func() []branch { return branchesOf(expr) })}
}

func branchesOf(expr string) (branches []branch) {
	for _, alternative := range alternatives(expr) {
		tree, err := syntax.Parse(alternative, syntax.Perl)
		if err != nil {
			panic(err)
		}
		b := branch{regexp: Lazy(alternative)}
		for _, keyword := range keywordsOf(tree) {
			b.keywords = append(b.keywords, Prepare(keyword))
		}
		branches = append(branches, b)
	}
	return branches
}

// alternatives splits expr at each "|" that is in no group or class, and gives each part the flags that were
// set before it. It goes by the text, since printing a parsed expression takes milliseconds.
func alternatives(expr string) (parts []string) {
	if strings.Contains(expr, `\Q`) {
		return []string{expr}
	}
	inherited, flags := "", ""
	start, depth := 0, 0
	for i := 0; i < len(expr); i++ {
		switch expr[i] {
		case '\\':
			i++
		case '[':
			i = classEnd(expr, i)
		case '(':
			rest := strings.TrimLeft(expr[i+1:], "?imsU-")
			if depth == 0 && strings.HasPrefix(expr[i:], "(?") && strings.HasPrefix(rest, ")") {
				flags += expr[i : len(expr)-len(rest)+1]
			}
			depth++
		case ')':
			depth--
		case '|':
			if depth == 0 {
				parts = append(parts, inherited+expr[start:i])
				start, inherited = i+1, flags
			}
		}
	}
	return append(parts, inherited+expr[start:])
}

// classEnd returns where the class that opens at i is closed. A "]" that comes first is a member.
func classEnd(expr string, i int) int {
	members := strings.TrimPrefix(strings.TrimPrefix(expr[i+1:], "^"), "]")
	for i = len(expr) - len(members); i < len(expr) && expr[i] != ']'; i++ {
		if expr[i] == '\\' {
			i++
		} else if strings.HasPrefix(expr[i:], "[:") && strings.Contains(expr[i:], ":]") {
			i += strings.Index(expr[i:], ":]") + 1
		}
	}
	return i
}

// A Text is a string that is ready to be searched for the keywords of any number of patterns.
type Text struct {
	original string
	folded   string
	bytes    uint64 // a bit for each byte of folded; several bytes share a bit
}

// Prepare returns the Text for s.
func Prepare(s string) Text {
	t := Text{original: s, folded: fold(s)}
	for _, b := range []byte(t.folded) {
		t.bytes |= 1 << (b % 64)
	}
	return t
}

// Matches reports whether the expression matches t.
func (p Pattern) Matches(t Text) bool {
	for _, b := range p.branches() {
		if b.mayMatch(t) && b.regexp().MatchString(t.original) {
			return true
		}
	}
	return false
}

// Find returns the leftmost match in t and its groups, or nil.
func (p Pattern) Find(t Text) []string {
	if !slices.ContainsFunc(p.branches(), func(b branch) bool { return b.mayMatch(t) }) {
		return nil
	}
	return p.regexp().FindStringSubmatch(t.original)
}

func (b branch) mayMatch(t Text) bool {
	keywords := b.keywords
	for i := range keywords {
		// Most keywords have a byte that the text lacks, which spares the search.
		if keywords[i].bytes&^t.bytes == 0 && strings.Contains(t.folded, keywords[i].folded) {
			return true
		}
	}
	return false
}

// fold gives one form to all the cases of a letter. A few letters have two forms in lower case, such as σ and ς.
func fold(s string) string {
	for _, b := range []byte(s) {
		if b > unicode.MaxASCII {
			return strings.ToLower(strings.ToUpper(s))
		}
	}
	return strings.ToLower(s)
}

// keywordsOf returns folded strings of which every match of re holds at least one.
// Where it knows of none, it returns the empty string, which every text holds.
func keywordsOf(re *syntax.Regexp) []string {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{fold(string(re.Rune))}
	case syntax.OpCapture, syntax.OpPlus:
		return keywordsOf(re.Sub[0])
	case syntax.OpAlternate:
		var all []string
		for _, branch := range re.Sub {
			all = append(all, keywordsOf(branch)...)
		}
		slices.Sort(all)
		return slices.Compact(all)
	case syntax.OpConcat:
		// The keywords of any part would do. Long ones are the least likely to occur by chance.
		best := []string{""}
		for _, part := range re.Sub {
			if keywords := keywordsOf(part); shortest(keywords) > shortest(best) {
				best = keywords
			}
		}
		return best
	}
	return []string{""}
}

// shortest returns the length of the shortest of some keywords.
func shortest(keywords []string) int {
	return len(slices.MinFunc(keywords, func(a, b string) int { return len(a) - len(b) }))
}
