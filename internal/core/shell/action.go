package shell

import "slices"

// This file judges a script that somebody has declared to be an outside action.

// IsAction returns a test for which of a script's commands may be its action. Those are its known acts and
// its scripts. If it has no known act they are all its programs but the checks, or else those.
func IsAction(commands []Command) func(Command) bool {
	other := func(c Command) bool { return (c.rank() == RankProgram || c.rank() == RankScript) && !c.looks() }
	switch {
	case slices.ContainsFunc(commands, Command.sends):
		return func(c Command) bool { return c.sends() || c.rank() == RankScript }
	case slices.ContainsFunc(commands, other):
		return other
	}
	return Command.isCheck
}

// sends is [call.acts], but also holds for a request to this machine.
func (c call) sends() bool {
	r, isRequest := c.request()
	return c.acts() || isRequest && !r.reads() && !c.isDryRun()
}

// Refused reports whether the script's action is to make HTTP requests, and its output shows that none
// was accepted, though it exited 0.
func (s Script) Refused(output string) bool {
	commands := make([]Command, len(s.calls))
	for i, c := range s.calls {
		commands[i] = Command{c}
	}
	isAction := IsAction(commands)
	refused := false
	for i, c := range commands {
		_, isRequest := c.request()
		feeds := !c.sends() && slices.ContainsFunc(s.calls[i:max(i, c.pipeEnd)], call.sends)
		if !isAction(c) || feeds {
			continue
		}
		if !isRequest || s.fateOf(i, Ending{Output: output}, s.reportOf(i, output), s.witnessed(output)) != Failed {
			return false
		}
		refused = true
	}
	return refused
}
