package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
)

// A Sight says what it takes to know that the checks of a script passed.
type Sight int

// The sights, from the best to the worst.
const (
	Proven  Sight = iota // the exit status, or what the script went on to print, shows it
	Silence              // a failure would show in the output, as a compiler's does
	Word                 // the output must say so, since tests are often filtered
	Blind                // the output can show a pass and leave out a failure
)

// Sight returns what it takes to know that the script's checks passed, given its exit status, which
// is 0 or else not known, and its output. A script with no checks is [Proven].
func (s Script) Sight(exit int, output string) Sight {
	checks := s.indexes(call.isCheck)
	if len(checks) == 0 {
		return Proven
	}
	known := s.witnessed(output)
	passing := maps.Clone(known)
	for _, i := range checks {
		passing[i] = skipped | succeeded
	}
	worst := Proven
	for _, i := range checks {
		if s.endingsOf(i, exit, known) == succeeded {
			continue
		}
		c := s.calls[i]
		check, _ := c.check()
		unseen := c.diverted || c.muted && check.Family != Test
		// Beside another check, one that printed nothing would be taken to share its pass.
		mayBeSkipped := s.endingsOf(i, exit, passing) != succeeded
		mayBeMute := mayBeSkipped || c.diverted && !s.readsFiles()
		switch {
		case mayBeMute && len(checks) > 1, (check.Family == Test || s.speaksAlone(i)) && s.filtersFailures(i, output):
			return Blind
		case check.Family == Test, unseen, mayBeSkipped, exit != 0, grumble().MatchString(output):
			worst = Word
		default:
			worst = max(worst, Silence)
		}
	}
	return worst
}

// HidesFailure reports whether a check in the script could fail while the script exits 0, as behind a pipe.
func (s Script) HidesFailure() bool {
	return slices.ContainsFunc(s.indexes(call.isCheck), func(i int) bool { return s.endingsOf(i, 0, nil) != succeeded })
}

func (c call) isCheck() bool {
	_, is := c.check()
	return is
}

// indexes returns the index of each call for which holds does.
func (s Script) indexes(holds func(call) bool) (all []int) {
	for i, c := range s.calls {
		if holds(c) {
			all = append(all, i)
		}
	}
	return all
}

// readsFiles reports whether the script may print what a check wrote to a file.
func (s Script) readsFiles() bool {
	return slices.ContainsFunc(s.calls, func(c call) bool { return oneOf(c.name(), "cat tail grep rg") })
}

// filtersFailures reports whether what a call printed went through a program that may have dropped its failures.
func (s Script) filtersFailures(i int, output string) bool {
	check, _ := s.calls[i].check()
	readers := s.calls[i+1 : max(i+1, s.calls[i].pipeEnd)]
	return slices.ContainsFunc(readers, func(c call) bool { return c.dropsFailures(check, strings.TrimSpace(output)) })
}

// dropsFailures reports whether c, which reads what a check prints, may have left a failure out of output.
func (c call) dropsFailures(check Check, output string) bool {
	words := strings.Join(c.operands(""), " ")
	switch name := c.name(); {
	case name == "head":
		lines := strings.Count(output, "\n") + 1
		if check.Family == Test && check.tool() != "go" {
			lines += 3 // runners put blank lines around their reports, and clients trim those
		}
		return lines >= c.headLines()
	case name == "tail": // Jest counts a suite that could not start only in the line before
		return strings.HasPrefix(output, "Tests: ")
	case name == "sed":
		return c.hasLetter('n') || dropsLines().MatchString(words)
	case name == "awk":
		return !strings.HasPrefix(words, "{") && !keepsFailures(check, words, false) || strings.Contains(words, "exit")
	case !oneOf(name, greps):
		return false
	case c.stopsAtMatch() && output != "":
		return true
	case c.hasLetter('v'):
		return strings.Contains(strings.ToLower(words), "fail")
	}
	return !keepsFailures(check, words, c.hasLetter('i') || c.has("--ignore-case"))
}

// dropsLines matches a script of sed that quits, or that deletes lines by their number or for a word of failure.
var dropsLines = pattern.Lazy(`[\d$] *[dq]\b|/ *q\b|(?i:fail).*/ *d\b|/ *!d\b`)

// keepsFailures reports whether a search for words finds the lines in which a check tells of a failure.
func keepsFailures(check Check, words string, anyCase bool) bool {
	lower := strings.ToLower(words)
	switch {
	case check.Name == "go test" && !anyCase:
		return strings.Contains(words, "FAIL")
	case check.Family == Test:
		return strings.Contains(lower, "fail")
	}
	return strings.Contains(lower, "fail") || strings.Contains(lower, "error")
}

// headLines returns how many lines a call of head shows, or 0 if it does not count lines.
func (c call) headLines() int {
	if len(c.args) == 1 {
		return 10
	}
	count := strings.TrimLeft(strings.Join(c.args[1:], ""), "-n")
	n, _ := strconv.Atoi(count)
	return n
}

// echoed returns the line that c prints, if it is an echo of words that are written out.
func (c call) echoed() string {
	if c.args[0] != "echo" || c.diverted {
		return ""
	}
	return strings.TrimSpace(known(strings.Join(c.args[1:], " ")))
}

// Echoes reports whether a line of output is one that the script itself spells out.
func (s Script) Echoes(line string) bool {
	return slices.ContainsFunc(s.calls, func(c call) bool { return c.echoed() == line })
}

// witnessed returns what output shows of the script's own doings: which of its echoes ran, and
// whether it could change folder.
func (s Script) witnessed(output string) facts {
	known := facts{}
	echoes := map[string][]int{}
	for i, c := range s.calls {
		if line := c.echoed(); line != "" {
			echoes[line] = append(echoes[line], i)
		}
		if c.args[0] == "cd" && !c.muted && !strings.Contains(output, "cd:") {
			known[i] = skipped | succeeded
		}
	}
	if len(echoes) == 0 {
		return known
	}
	for line := range strings.Lines(output) {
		by := echoes[strings.TrimSpace(line)]
		if len(by) == 1 {
			known[by[0]] = succeeded
		}
	}
	return known
}

// ShowsFailureOf reports whether a run of s, which ended so, is a failure of what claim tests: one of
// the same commands failed in the same folder. same compares two folders.
func (s Script) ShowsFailureOf(claim Script, end Ending, same func(a, b string) bool) bool {
	tests := claim.indexes(func(c call) bool { return c.rank() > RankPlumbing })
	for i, c := range s.calls {
		repeats := func(j int) bool { return claim.calls[j].includes(c, same) }
		if !slices.ContainsFunc(tests, repeats) {
			continue
		}
		can := s.endingsOf(i, end.Exit, s.witnessed(end.Output))
		if can&errored != 0 && (can&succeeded == 0 || end.CheckFailed) {
			return true
		}
	}
	return false
}

// includes reports whether c would fail if other does.
func (c call) includes(other call, same func(a, b string) bool) bool {
	if slices.Equal(c.program(), other.program()) {
		return same(c.dir, other.dir)
	}
	mine, isCheck := c.check()
	theirs, alsoCheck := other.check()
	if !isCheck || !alsoCheck || mine.Name != theirs.Name {
		return false
	}
	if same(mine.dir, theirs.dir) {
		theirs.dir = mine.dir
	}
	return mine.Covers(theirs) && (theirs.Covers(mine) || !isScript(mine.tool(), other.args[0]))
}

// program returns c's words, which are the same for a script however it is started.
func (c call) program() []string {
	args := c.args
	if len(args) > 1 && oneOf(c.name(), "sh bash zsh") && !strings.HasPrefix(args[1], "-") {
		args = args[1:]
	}
	return append([]string{strings.TrimPrefix(args[0], "./")}, args[1:]...)
}
