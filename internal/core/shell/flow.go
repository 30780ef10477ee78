package shell

import "strings"

// This file works out how one command of a script can have ended, from how the script did.
// It follows every way through the script that fits what is known. Where it does not model
// some syntax it allows more ways, never fewer.

// A node is a part of a script, with all that decides which commands run.
type node struct {
	op       op
	parts    []*node
	from, to int   // the calls within it
	options  state // with which a shell starts
}

type op uint8

const (
	opAny        op = iota // has no calls, and ends either way
	opTrue                 // has no calls, and succeeds
	opCall                 // the call at from
	opList                 // a; b
	opAnd                  // a && b
	opOr                   // a || b
	opPipe                 // a | b
	opNot                  // ! a
	opIf                   // the condition, and the two branches
	opSubshell             // ( a )
	opShell                // sh -c a, which inherits no options
	opBackground           // a &
	opLoose                // runs any of its calls, any number of times, and may exit
)

// A state is what a shell remembers on one way through a script, and what became of one call on it.
type state uint8

const (
	failed   state = 1 << iota // the last status is not 0
	exited                     // nothing more runs
	errexit                    // set -e
	pipefail                   // set -o pipefail
	callPassed
	callFailed

	options = errexit | pipefail
)

// states is a set, with one bit for each state.
type states uint64

// each returns the union of f over the set.
func (set states) each(f func(state) states) (all states) {
	for s := state(0); set != 0; s, set = s+1, set>>1 {
		if set&1 != 0 {
			all |= f(s)
		}
	}
	return all
}

func only(s state) states { return 1 << s }

// where returns the states whose bits under mask are want.
func (set states) where(mask, want state) states {
	return set.each(func(s state) states {
		if s&mask != want {
			return 0
		}
		return only(s)
	})
}

// with returns the states with the bits under mask set to value.
func (set states) with(mask, value state) states {
	return set.each(func(s state) states { return only(s&^mask | value) })
}

func (set states) eitherWay() states { return set.with(failed, 0) | set.with(failed, failed) }

// endings is a set of the ways in which a call can have ended.
type endings uint8

const (
	skipped endings = 1 << iota
	succeeded
	errored

	anyEnding = skipped | succeeded | errored
)

// facts says how calls are known to have ended, by their index. Of the others nothing is known.
type facts map[int]endings

// endingsOf returns how a call can have ended, given the script's exit status, which is negative
// if it is not known. The set is empty if the facts contradict each other.
func (s Script) endingsOf(call, exit int, known facts) endings {
	w := &walk{calls: s.calls, call: call, known: known, steps: 20000}
	end := w.run(s.root, only(0), false)
	switch {
	case w.steps < 0:
		return anyEnding
	case exit == 0:
		end = end.where(failed, 0)
	case exit > 0 && !isCutShort(exit):
		end = end.where(failed, failed)
	}
	var can endings
	if end.where(callPassed|callFailed, 0) != 0 {
		can |= skipped
	}
	if end.where(callPassed, callPassed) != 0 {
		can |= succeeded
	}
	if end.where(callFailed, callFailed) != 0 {
		can |= errored
	}
	return can
}

// isCutShort reports whether a status is that of a time limit or a signal, which can come at any point.
func isCutShort(exit int) bool { return exit == 124 || exit > 128 && exit < 160 }

// A walk follows the ways through a script, and notes on each what became of one call.
type walk struct {
	calls []call
	call  int
	known facts
	steps int // left, before it gives up
}

// run returns the states after n. tested says that n's status is being tested, so that set -e does not apply.
func (w *walk) run(n *node, before states, tested bool) states {
	w.steps--
	over := w.skip(n, before.where(exited, exited))
	live := before.where(exited, 0)
	if live == 0 || w.steps < 0 {
		return over
	}
	after := w.enter(n, live, tested)
	stops := n.op == opCall || n.op == opPipe || n.op == opSubshell || n.op == opShell
	if stops && !tested {
		stopped := after.where(failed|errexit, failed|errexit)
		after = after&^stopped | stopped.with(exited, exited)
	}
	return over | after
}

// skip returns the states that can pass over n, which is none if one of its calls is known to have run.
func (w *walk) skip(n *node, set states) states {
	for i, can := range w.known {
		if i >= n.from && i < n.to && can&skipped == 0 {
			return 0
		}
	}
	return set
}

func (w *walk) enter(n *node, set states, tested bool) states {
	switch n.op {
	case opTrue:
		return set.with(failed, 0)
	case opCall:
		return w.runCall(n.from, set)
	case opList:
		for _, part := range n.parts {
			set = w.run(part, set, tested)
		}
		return set
	case opAnd, opOr:
		set = w.run(n.parts[0], set, true)
		goesOn := set.where(failed, 0)
		if n.op == opOr {
			goesOn = set &^ goesOn
		}
		return w.skip(n.parts[1], set&^goesOn) | w.run(n.parts[1], goesOn, tested)
	case opPipe:
		set = w.apart(n.parts[0], set, tested)
		sticks := set.where(failed|pipefail, failed|pipefail)
		return w.apart(n.parts[1], set&^sticks, tested) | w.apart(n.parts[1], sticks, tested).with(failed, failed)
	case opNot:
		set = w.run(n.parts[0], set, true)
		return set.where(exited, exited) | set.where(exited, 0).each(func(s state) states { return only(s ^ failed) })
	case opIf:
		set = w.run(n.parts[0], set, true)
		then, otherwise := n.parts[1], n.parts[2]
		return w.run(then, w.skip(otherwise, set.where(failed, 0)), tested) |
			w.run(otherwise, w.skip(then, set.where(failed, failed)), tested)
	case opSubshell:
		return w.apart(n.parts[0], set, tested)
	case opShell:
		return restoring(set, func(set states) states {
			return w.run(n.parts[0], set.with(options|failed, n.options), false)
		})
	case opBackground:
		return w.loose(n, set).with(failed, 0)
	case opLoose:
		set = w.loose(n, set).eitherWay()
		return set | set.with(exited, exited)
	}
	set = set.eitherWay()
	if !tested {
		set |= set.where(failed|errexit, failed|errexit).with(exited, exited)
	}
	return set
}

// apart runs n in a shell of its own.
func (w *walk) apart(n *node, set states, tested bool) states {
	return restoring(set, func(set states) states { return w.run(n, set, tested) })
}

// restoring undoes what f does to the options, and its exit.
func restoring(set states, f func(states) states) (after states) {
	for _, had := range []state{0, errexit, pipefail, options} {
		alike := set.where(options, had)
		if alike != 0 {
			after |= f(alike).with(options|exited, had)
		}
	}
	return after
}

// loose allows anything to become of the calls within n.
func (w *walk) loose(n *node, set states) states {
	if w.call < n.from || w.call >= n.to {
		return set
	}
	return set | set.with(callPassed, callPassed) | set.with(callFailed, callFailed)
}

func (w *walk) runCall(i int, set states) (after states) {
	c := w.calls[i]
	can, isKnown := w.known[i]
	if !isKnown {
		can = c.canEnd()
	}
	switch c.args[0] {
	case "set":
		return set.with(c.optionsSet()).with(failed, 0)
	case "exit", "return":
		if len(c.args) == 1 {
			return set.with(exited, exited)
		}
		set = set.with(exited, exited)
	}
	var passed, failure state
	if i == w.call {
		passed, failure = callPassed, callFailed
	}
	if can&succeeded != 0 {
		after |= set.with(failed|passed, passed)
	}
	if can&errored != 0 {
		after |= set.with(failed|failure, failed|failure)
	}
	return after
}

// canEnd returns how c can end, if it runs.
func (c call) canEnd() endings {
	exits := c.args[0] == "exit" && len(c.args) == 2 && known(c.args[1]) != ""
	switch {
	case exits && c.args[1] == "0", oneOf(c.args[0], "true : echo") && len(c.writes) == 0:
		return succeeded
	case exits, c.args[0] == "false":
		return errored
	}
	return succeeded | errored
}

// optionsSet returns the options that a call of set, or of a shell, changes, and their new values.
func (c call) optionsSet() (mask, value state) {
	on := false
	for _, arg := range c.args[1:] {
		var option state
		switch {
		case arg == "errexit":
			option = errexit
		case arg == "pipefail":
			option = pipefail
		case isShortFlags(arg, "-+"):
			on = arg[0] == '-'
			if strings.Contains(arg, "e") {
				option = errexit
			}
		}
		mask |= option
		value &^= option
		if on {
			value |= option
		}
	}
	return mask, value
}
