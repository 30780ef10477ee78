package shell

import (
	"maps"
	"slices"
	"strings"
)

// A Fate is what became of an act or a commit.
type Fate string

// The fates. Each but the last needs evidence.
const (
	Done    Fate = "done"
	Failed  Fate = "failed" // it ran, and said that it failed
	NotRun  Fate = "not-run"
	NotDone Fate = "not-done" // it failed or did not run
	Unknown Fate = "unknown"
)

// An Ending is what was seen of a run of a script.
type Ending struct {
	Exit        int // negative if it is not known
	Output      string
	CheckFailed bool // the output shows a failed test, or a compiler's or a linter's complaint
}

// Fates returns what became of each of [Script.Acts], and of the script's git commits, which is "" if
// it has none. It goes by what the exit status implies for each command, and by what the output shows.
func (s Script) Fates(end Ending) (acts []Fate, commit Fate) {
	deeds := s.indexes(func(c call) bool { return c.acts() || c.commits() })
	if len(deeds) == 0 {
		return nil, ""
	}
	known := s.witnessed(end.Output)
	reports := map[int]report{}
	for _, i := range deeds {
		r := s.reportOf(i, end.Output)
		reports[i] = r
		switch {
		case !s.calls[i].exitTells(), r.confirmed == r.refused:
		case r.confirmed:
			known[i] = succeeded
		default:
			known[i] = skipped | errored
		}
	}
	for _, i := range deeds {
		fate := s.fateOf(i, end, reports[i], known)
		switch {
		case !s.calls[i].commits():
			acts = append(acts, fate)
		case commit == "", fate == Done, fate == Unknown && commit != Done:
			commit = fate
		}
	}
	return acts, commit
}

func (s Script) fateOf(i int, end Ending, r report, known facts) Fate {
	c := s.calls[i]
	others := maps.Clone(known)
	delete(others, i)
	can := s.endingsAfterChecks(i, end, others)
	if can == 0 { // the signs do not fit together, so only the act's own count
		can = s.endingsOf(i, end.Exit, nil) | succeeded | errored
	}
	_, isRequest := c.request()
	switch {
	case r.unsure, r.confirmed && r.refused:
		return Unknown
	case r.confirmed && (can&succeeded != 0 || isRequest && can != skipped):
		return Done
	case r.confirmed:
		return Unknown // some of it happened
	case can == skipped:
		return NotRun
	case can == succeeded && c.exitTells() && !r.refused && !r.grumbled:
		return Done
	case brokenOff().MatchString(end.Output), isCutShort(end.Exit), c.name() == "curl" && curlWasCutOff(end.Exit):
		return Unknown // it may have got through
	case r.refused && (can != succeeded || !c.exitTells() || s.speaksAlone(i)), can == errored:
		return Failed
	case can&succeeded == 0:
		return NotDone
	}
	return Unknown
}

// endingsAfterChecks is [Script.endingsOf], given also that one of the script's checks failed, if the
// output shows that. A script or a task may run tests of its own, so for those it shows nothing.
func (s Script) endingsAfterChecks(i int, end Ending, known facts) endings {
	checks := s.indexes(call.isCheck)
	opaque := func(c call) bool { return c.acts() && c.isOpaque() }
	if !end.CheckFailed || len(checks) == 0 || len(checks) > 8 {
		return s.endingsOf(i, end.Exit, known)
	}
	var can endings
	for _, check := range checks {
		supposed := maps.Clone(known)
		supposed[check] = errored
		if slices.ContainsFunc(s.calls[:check], call.hasHooks) {
			supposed[check] |= skipped
		}
		can |= s.endingsOf(i, end.Exit, supposed)
	}
	if slices.ContainsFunc(s.calls, opaque) && can != 0 {
		return s.endingsOf(i, end.Exit, known)
	}
	return can
}

// hasHooks reports whether c may run tests before it does its job, and fail with no word but theirs.
func (c call) hasHooks() bool { return c.commits() || c.acts() && oneOf(c.name(), runners) }

// commits reports whether c is a git commit.
func (c call) commits() bool {
	subcommand, ok := c.git()
	return ok && subcommand.name() == "commit" && !subcommand.has("--dry-run --help")
}

// exitTells reports whether c exits 0 only if it has done its job. Most HTTP clients do for any answer.
func (c call) exitTells() bool {
	switch c.name() {
	case "curl":
		return c.has("--fail --fail-with-body") || slices.ContainsFunc(c.args[1:], hasCurlFail)
	case "http", "https":
		return c.has("--check-status")
	case "xh":
		return !c.has("--no-check-status")
	}
	return true
}

// hasCurlFail reports whether arg has -f among its flags, and not in the value of one, as -dfoo has.
func hasCurlFail(arg string) bool {
	letters, isFlag := strings.CutPrefix(arg, "-")
	return isFlag && strings.HasPrefix(strings.TrimLeft(letters, "sSLkiv"), "f")
}

// curlWasCutOff reports whether a status of curl's means that the request may have been sent.
func curlWasCutOff(exit int) bool {
	return slices.Contains([]int{16, 18, 23, 28, 52, 55, 56, 92}, exit)
}

// speaksAlone reports whether all that the script printed is from one call, or is spelled out in it.
func (s Script) speaksAlone(i int) bool {
	for j, c := range s.calls {
		inItsPipe := j > i && j < s.calls[i].pipeEnd || j < i && i < c.pipeEnd
		quiet := oneOf(c.args[0], "cd set sleep true : source . exit") || c.args[0] == "echo" && !c.echoesValue()
		if j != i && !inItsPipe && !quiet {
			return false
		}
	}
	return true
}

// echoesValue reports whether c prints what only the shell knew, other than an exit status.
func (c call) echoesValue() bool {
	return strings.Contains(strings.Join(c.args, ""), dynamic) && !strings.Contains(c.written, "$?")
}
