package recall

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/internal/core/words"
)

// A Rule is words of the user's that hold in every later session, unless a person drops them.
type Rule struct {
	Memory // the latest time that it was said
	// Sessions are the keys of those in which it was said.
	Sessions []string
	// Earlier is another wording of a habit, or nil. A sentence also holds words that were only for its
	// task, and the two together show which part was repeated.
	Earlier *Memory
	// Later is what the user has said since that may take it back or change it, or nil.
	Later *Memory
}

// Verdicts has the times at which people kept or dropped rules, by digests of what those say. So it outlasts
// a new index, and holds none of their text. Its JSON is stored.
type Verdicts map[string]time.Time

// Verdict returns the verdicts that settle r at a time: its sentence, and for a habit any other wording of it.
func (r Rule) Verdict(at time.Time) Verdicts {
	if r.At.After(at) { // its clock was ahead
		at = r.At
	}
	return Verdicts{digest(words.Index(r.Text)): at.UTC(), digest(r.group()): at.UTC()}
}

// Settle reports whether a person has settled the user's words since they were said.
func (v Verdicts) Settle(m Memory) bool {
	if len(v) == 0 || !m.ByUser() {
		return false
	}
	return slices.ContainsFunc([]string{words.Index(m.Text), m.group()}, func(said string) bool {
		at, judged := v[digest(said)]
		return judged && !m.At.After(at)
	})
}

func digest(s string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(s))) }

// group is the same for memories that say the same.
func (m Memory) group() string {
	if m.Kind == Lasting {
		return words.Index(m.Text)
	}
	return m.Key
}

// Standing returns the rules among memories, the oldest first.
func Standing(memories []Memory) []Rule {
	slices.SortStableFunc(memories, func(a, b Memory) int { return a.At.Compare(b.At) })
	groups := map[string][]Memory{}
	var order []string // of the groups, as they were first said
	var changes []Memory
	for _, m := range memories {
		if m.Kind == Change || m.Kind == Habit {
			changes = append(changes, m)
		}
		if m.Kind == Lasting || m.Kind == Habit || m.Kind == NamedCheck {
			if groups[m.group()] == nil {
				order = append(order, m.group())
			}
			groups[m.group()] = append(groups[m.group()], m)
		}
	}
	var rules []Rule
	for _, group := range order {
		if rule, stands := ruleOf(groups[group]); stands {
			rules = append(rules, rule)
		}
	}
	slices.SortStableFunc(rules, func(a, b Rule) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Seq, b.Seq)) })
	rules = withoutOverruled(rules)
	for i := range rules {
		rules[i].Later = lastChange(rules[i], changes)
	}
	return rules
}

// ruleOf returns the rule of memories that say the same, the oldest first. Words that do not say that they last
// must have been said for two tasks. It takes three if they may only be a second try at one: if the whole
// prompt was the same, or if a plain order was given again within the day.
func ruleOf(same []Memory) (Rule, bool) {
	sessions, tasks, requests := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for i, m := range same {
		if i > 0 && !m.At.IsZero() && m.At.Equal(same[i-1].At) && m.Request == same[i-1].Request {
			continue // a fork's copy
		}
		sessions[m.Session] = true
		tasks[cmp.Or(m.Task, m.Session)] = true
		requests[m.Request] = true
	}
	rule := Rule{Memory: same[len(same)-1], Sessions: slices.Sorted(maps.Keys(sessions))}
	if rule.Kind == Habit && words.Index(same[0].Text) != words.Index(rule.Text) {
		rule.Earlier = &same[0]
	}
	isPlainOrder := rule.Kind == Habit && rule.Firmness == 0
	mayBeRetry := len(requests) < 2 || isPlainOrder && rule.At.Sub(same[0].At) < 12*time.Hour
	return rule, rule.Kind == Lasting || len(tasks) >= 2 && !mayBeRetry || len(tasks) >= 3
}

// withoutOverruled drops each rule that another says better: a later one with the same sentence, a later one that
// says just the opposite, or, for a habit, one that the user has said outright to last.
func withoutOverruled(rules []Rule) []Rule {
	var kept []Rule
	for i, r := range rules {
		overrules := func(later Rule) bool { return later.Text == r.Text || later.opposes(r) }
		covers := func(other Rule) bool { return r.Kind == Habit && other.Kind == Lasting && other.Key == r.Key }
		if !slices.ContainsFunc(rules[i+1:], overrules) && !slices.ContainsFunc(rules, covers) {
			kept = append(kept, r)
		}
	}
	return kept
}

// opposes reports whether one of two rules forbids what the other orders, and the other is about nothing more.
func (r Rule) opposes(earlier Rule) bool {
	if !r.contradicts(earlier.Memory) {
		return false
	}
	mine := stemsOf(r.Text)
	return !slices.ContainsFunc(subjectOf(earlier.Text), func(stem string) bool { return !slices.Contains(mine, stem) })
}

// contradicts reports whether one of two orders begins by forbidding what the other begins with.
func (m Memory) contradicts(other Memory) bool {
	return m.Key != "" && (m.Key == "not "+other.Key || other.Key == "not "+m.Key)
}

// lastChange returns the latest of changes that came after a rule and contradicts it or names its subject, or nil.
func lastChange(r Rule, changes []Memory) *Memory {
	subject := subjectOf(r.Text)
	for _, change := range slices.Backward(changes) {
		if !change.At.After(r.At) {
			break
		}
		if change.contradicts(r.Memory) {
			return &change
		}
		if change.Kind != Change {
			continue
		}
		theirs := subjectOf(change.Text)
		shared := slices.DeleteFunc(slices.Clone(theirs), func(stem string) bool {
			return !slices.Contains(subject, stem)
		})
		isAboutIt := 3*len(shared) >= len(theirs) || len(shared) == len(subject)
		if len(shared) > 0 && isAboutIt && !strings.Contains(r.Text, change.Text) {
			return &change
		}
	}
	return nil
}
