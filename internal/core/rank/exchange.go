package rank

import (
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/words"
)

// An Exchange is a request and the steps up to the next one, or a part of a very long run of them.
type Exchange struct {
	Request int // the Seq of the turn that it answers, or 0 if there is none
	Steps   []trail.Step
}

// LongestExchange is the most steps that an [Exchange] has.
const LongestExchange = 100

// Split cuts steps into exchanges. request is the [Exchange.Request] that holds before the first turn.
// A bare "go on" begins no exchange. Each claim in a client's memory is one by itself.
func Split(steps []trail.Step, request int) []Exchange {
	var all []Exchange
	start := 0
	for i, s := range steps {
		asks := s.Kind == trail.Turn && !s.MidTurn && (request == 0 || !prose.IsGoAhead(s.Text))
		if i > start && (asks || s.Kind == trail.Memory || i-start == LongestExchange) {
			all = append(all, Exchange{Request: request, Steps: steps[start:i]})
			start = i
		}
		if asks {
			request = s.Seq
		}
	}
	if start < len(steps) {
		all = append(all, Exchange{Request: request, Steps: steps[start:]})
	}
	return all
}

// A Speaker is who said something. The zero value stands for anybody.
type Speaker string

// The speakers.
const (
	User  Speaker = "user"
	Agent Speaker = "agent"
)

// Said reports whether a step is the speaker's. All that is not the user's own words counts as the agent's.
func (who Speaker) Said(s trail.Step) bool {
	return who == "" || (who == User) == (s.Kind == trail.Turn && s.Source == "")
}

// textOf returns the text by which a step is found. Of a long one, only the two ends count.
func textOf(s trail.Step) string { return text.Ends(s.Words(), 16<<10) }

// weightOf returns how much a word in a step counts. What was said tells more than what was run.
func weightOf(s trail.Step) float64 {
	switch s.Kind {
	case trail.Turn, trail.Title:
		return 1.5
	case trail.Subagent:
		return 0.6
	case trail.Command, trail.Call, trail.Todos, trail.Stop:
		return 0.5
	}
	return 1
}

// A Summary is what an index keeps of an exchange.
type Summary struct {
	// User and Agent are the distinct stems of each, with spaces between them.
	User, Agent string
	Size        int
	Files       []string // those of the project that were changed
}

// Summarize returns the summary of e, whose steps must have their Session. root is as for [activity.Changed].
func (e Exchange) Summarize(root string) Summary {
	var sum Summary
	var user, agent stemSet
	for _, s := range e.Steps {
		said := textOf(s)
		sum.Size += int(weightOf(s) * float64(len(said)))
		if User.Said(s) {
			user.add(said)
		} else {
			agent.add(said)
		}
		sum.Files = append(sum.Files, activity.Changed(s, root)...)
	}
	sum.User, sum.Agent = user.list.String(), agent.list.String()
	slices.Sort(sum.Files)
	sum.Files = slices.Compact(sum.Files)
	return sum
}

type stemSet struct {
	has  map[string]bool
	list strings.Builder
}

func (set *stemSet) add(text string) {
	if set.has == nil {
		set.has = make(map[string]bool, len(text)/16)
	}
	words.EachStem(text, func(stem []byte, _ int) {
		if set.has[string(stem)] {
			return
		}
		start := set.list.Len()
		set.list.Write(stem)
		set.has[set.list.String()[start:]] = true
		set.list.WriteByte(' ')
	})
}
