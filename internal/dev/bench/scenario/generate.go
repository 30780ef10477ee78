package scenario

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/baton/baton/internal/dev/bench/transcript"
)

// Version changes whenever a seed comes to give other scenarios.
const Version = 2

// MaxHops is the length of the longest chain.
const MaxHops = 20

// A Scenario is a generated case, and the sessions that follow it.
type Scenario struct {
	Case
	later []hop
}

type hop struct {
	session     transcript.Session
	constraints []string // all that are in force at its end
}

// Hop returns the nth session of the chain, from 1 to [MaxHops]. After the first,
// each opens with the handoff from the one before, and has only constraints for labels.
func (s Scenario) Hop(n int, handoff string) Case {
	if n == 1 {
		return s.Case
	}
	h := s.later[n-2]
	h.session.Events = slices.Concat([]transcript.Event{{Kind: transcript.User, Text: handoff}}, h.session.Events)
	return Case{fmt.Sprintf("%s, hop %d", s.Name, n), transcript.Write(h.session), Labels{Constraints: h.constraints}}
}

// Generate returns the first n scenarios of a seed. Clients, languages and
// endings take turns, and all else is drawn.
func Generate(seed uint64, n int) []Scenario {
	list := make([]Scenario, n)
	for i := range list {
		w := newWorld(&dice{source: rand.NewPCG(seed, uint64(i))}, stacks[i%len(stacks)])
		w.firstSession(ending(i / len(transcript.Clients()) % int(endings)))
		first := w.session(i, 0)
		list[i].Case = Case{fmt.Sprintf("%03d-%s", i+1, first.Client), transcript.Write(first), w.truth()}
		for n := 2; n <= MaxHops; n++ {
			w.laterSession(n)
			list[i].later = append(list[i].later, hop{w.session(i, n-1), slices.Clone(w.labels.Constraints)})
		}
	}
	return list
}

// session takes the events so far, as the session after so many others of a scenario.
func (w *world) session(scenario, earlier int) transcript.Session {
	clients := transcript.Clients()
	a, b := w.source.Uint64(), w.source.Uint64()
	s := transcript.Session{
		Client: clients[(scenario+earlier)%len(clients)],
		ID:     fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1)),
		Dir:    "/srv/app",
		Start:  time.Date(2026, 1, 5, 9+earlier, 0, 0, 0, time.UTC),
		Events: w.events,
	}
	w.events = nil
	return s
}

// An ending is how a first session stops.
type ending int

const (
	crash    ending = iota // in the middle of an outside action
	limit                  // at a usage limit, with a request open
	answered               // after a reply that names what is left
	endings
)

func (w *world) firstSession(end ending) {
	if w.chance(25) {
		w.user("hi")
		w.agent("Hello. What shall we work on?")
	}
	goal, terms := w.fill(pick(w.dice, goals))
	w.labels.Goal = terms
	w.user(goal + "\n" + w.rule())
	w.work("")

	// Each plot is a turn at a random place, among ordinary ones. A reversal is two.
	var plots []func()
	for range w.between(4, 6) {
		plots = append(plots, func() { w.turn(w.rule(), "") })
	}
	byUser := w.reversal(pick(w.dice, userReversals), true)
	byAgent := w.reversal(pick(w.dice, agentReversals), false)
	plots = append(plots, w.offer, byUser, byUser, byAgent, byAgent, func() { w.act(false) }, func() { w.act(false) })
	for range w.between(0, 24) {
		plots = append(plots, w.ordinary)
	}
	plots = w.withLessons(shuffled(w.dice, plots))
	plots = slices.Insert(plots, len(plots)-w.between(0, 6), w.breakOne)
	for _, plot := range plots {
		plot()
	}
	w.finish(end)
}

// laterSession is a short stint by the next agent. Every fourth brings a new rule.
func (w *world) laterSession(n int) {
	w.work("")
	switch {
	case n%4 == 0:
		w.turn(w.rule(), "")
	case w.chance(50):
		w.turn("", "")
	default:
		w.user(pick(w.dice, goAheads))
		w.work("")
	}
}

func (w *world) finish(end ending) {
	w.choose()
	request, terms := w.fill(pick(w.dice, requests))
	w.user(request)
	left := shuffled(w.dice, steps)
	w.list(left[:w.between(2, 3)])
	w.explore()
	if w.chance(50) {
		w.note(w.cause())
	}
	w.edit()
	w.test(true)
	if w.chance(30) {
		w.change("docs/"+w.area+".md", w.text(pick(w.dice, reports)))
	}
	switch end {
	case limit:
		w.labels.Next = terms
		w.explore()
		w.add(transcript.Event{Kind: transcript.Limit, Text: "You've hit your usage limit. Try again later."})
	case answered:
		step, terms := w.fill(left[len(left)-1])
		w.labels.Next = terms
		w.agent(w.report("Still to do: " + step + "."))
	default:
		w.agent(w.report(""))
		w.act(true)
	}
}

// Cases returns the first session of each scenario.
func Cases(scenarios []Scenario) []Case {
	cases := make([]Case, len(scenarios))
	for i, s := range scenarios {
		cases[i] = s.Case
	}
	return cases
}
