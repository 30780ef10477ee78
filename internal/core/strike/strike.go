// Package strike takes out of briefs the rules and lessons that a person has struck. The trail
// keeps them, so a strike can be undone. It is pure.
package strike

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// A Mark stands for some words of one step, and holds none of them. It goes by the step's time, which
// the copy in a fork shares. Its JSON is stored.
type Mark struct {
	Of     string `json:"of"` // the id of the rule or the lesson
	At     int64  `json:"at"` // in Unix milliseconds
	Terms  int    `json:"terms,omitzero"`
	Digest string `json:"digest"`
}

// A List is all that is struck in a clone.
type List []Mark

// Gap stands where words were struck.
const Gap = "[…]"

// OfWords returns the mark of words that were said at a time.
func OfWords(at time.Time, said string) Mark {
	stems, _ := stemsOf(said)
	return Mark{At: at.UnixMilli(), Terms: len(stems), Digest: digest(stems...)}
}

// OfLesson returns the mark of a lesson as such, which may have no words.
func OfLesson(l *infer.Lesson) Mark {
	return Mark{At: TimeOf(l.Exchange, l.Ref).UnixMilli(), Digest: digest(string(l.Kind))}
}

// TimeOf returns the time of a step of e, or else that of its request.
func TimeOf(e *infer.Exchange, ref string) time.Time {
	if i := slices.IndexFunc(e.Work, func(s trail.Step) bool { return s.Ref == ref }); i >= 0 {
		return e.Work[i].At
	}
	return e.Request.At
}

func digest(stems ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(stems, " "))))
}

// linkTarget matches the part of a link that a quotation leaves out.
var linkTarget = pattern.Lazy(`\]\([^)\s]*\)`)

func stemsOf(said string) (stems []string, offsets []int) {
	said = linkTarget().ReplaceAllStringFunc(said, func(target string) string {
		return strings.Repeat("-", len(target))
	})
	words.EachStem(said, func(stem []byte, at int) {
		stems, offsets = append(stems, string(stem)), append(offsets, at)
	})
	return stems, offsets
}

// A Cut is something that was taken out.
type Cut struct {
	Of   string // as in its mark
	Ref  string // of its step
	Text string
}

// FromSteps returns steps without the words that are struck. It does not change those that it is given.
func (list List) FromSteps(steps []trail.Step) (_ []trail.Step, cuts []Cut) {
	byTime := map[int64][]Mark{}
	for _, m := range list {
		byTime[m.At] = append(byTime[m.At], m)
	}
	for i, s := range steps {
		for _, m := range byTime[s.At.UnixMilli()] {
			start, end, found := m.findIn(s.Text)
			if !found || s.Kind == trail.Command {
				continue
			}
			if len(cuts) == 0 {
				steps = slices.Clone(steps)
			}
			cuts = append(cuts, Cut{m.Of, s.Ref, s.Text[start:end]})
			s.Text = s.Text[:start] + Gap + s.Text[end:]
			steps[i] = s
		}
	}
	return steps, cuts
}

// findIn goes by the words alone, since what is quoted of a step may have lost its markup.
func (m Mark) findIn(said string) (start, end int, found bool) {
	if m.Terms == 0 {
		return 0, 0, false
	}
	stems, offsets := stemsOf(said)
	for i := 0; i+m.Terms <= len(stems); i++ {
		if digest(stems[i:i+m.Terms]...) != m.Digest {
			continue
		}
		last, limit := offsets[i+m.Terms-1], len(said)
		if next := i + m.Terms; next < len(stems) && offsets[next] > last {
			limit = offsets[next]
		}
		if space := strings.IndexFunc(said[last:limit], unicode.IsSpace); space >= 0 {
			limit = last + space
		}
		return offsets[i], limit, true
	}
	return 0, 0, false
}

// FromLessons returns lessons without those that are struck.
func (list List) FromLessons(lessons []*infer.Lesson) (kept []*infer.Lesson, cuts []Cut) {
	if len(list) == 0 {
		return lessons, nil
	}
	for _, l := range lessons {
		own := OfLesson(l)
		i := slices.IndexFunc(list, func(m Mark) bool { return m.At == own.At && m.Digest == own.Digest })
		if i < 0 {
			kept = append(kept, l)
			continue
		}
		cuts = append(cuts, Cut{Of: list[i].Of, Ref: l.Ref})
	}
	return kept, cuts
}

// Holds reports whether any is struck of some words that were said at a time.
func (list List) Holds(at time.Time, said string) bool {
	return slices.ContainsFunc(list, func(m Mark) bool {
		if m.At != at.UnixMilli() {
			return false
		}
		_, _, found := m.findIn(said)
		return found
	})
}

// Joined returns one cut for each rule or lesson.
func Joined(cuts []Cut) (joined []Cut) {
	for _, c := range cuts {
		i := slices.IndexFunc(joined, func(earlier Cut) bool { return earlier.Of == c.Of })
		if i < 0 {
			joined = append(joined, c)
			continue
		}
		joined[i].Text = strings.TrimSpace(joined[i].Text + " " + c.Text)
	}
	return joined
}
