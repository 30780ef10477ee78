package trail

import (
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/secret"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
)

// The exit statuses that a reader gives when the transcript has no number.
const (
	ExitUnknown = -1 // the command ended
	ExitRunning = -2 // the command goes on in the background
)

// maxScanned is how much of an output is read. A longer one loses its middle.
const maxScanned = 2 << 20

// Finish records more output of a command, and judges it if it has ended.
func (s *Step) Finish(exit int, output string) {
	script := shell.Parse(s.Text, s.Dir)
	looks := script.OnlyLooks()
	if looks {
		output = ""
	}
	output = secret.Redact(text.Plain(s.Output + "\n" + output))
	tooLong := len(output) > maxScanned
	output = text.Ends(output, maxScanned)
	seen := scan(output)
	s.Exit = max(exit, 0)
	s.Skipped = s.Skipped || seen.has(signSkip)
	s.Tested = seen.has(signTestFail)
	s.Background = s.Background || exit == ExitRunning
	s.Outcome = OK
	if !looks || exit == ExitRunning {
		s.Outcome = judge(script, exit, output, seen, tooLong)
	}
	if !looks {
		s.judgeActs(script, shell.Ending{Exit: exit, Output: output, CheckFailed: seen.checkFailed()})
	}
	if telling := seen.telling(output); s.Outcome != OK && len(telling) > 0 {
		s.Output = strings.Join(telling, "\n")
	} else {
		s.Output = text.Ends(strings.TrimSpace(output), 600)
	}
}

// Failing returns the step of a command that a hook reports, and whether it shows an error. failed says that
// the client takes it for a failure. Most output has no word for one, and is not read any further.
func Failing(command, dir, output string, failed bool) (Step, bool) {
	const longest = 64 << 10
	output = text.Ends(output, longest)
	lower := strings.ToLower(output)
	alarming := func(word string) bool { return strings.Contains(lower, word) }
	if !failed && !slices.ContainsFunc(wordsOfErrors, alarming) {
		return Step{}, false
	}
	s := Step{Kind: Command, Text: command, Dir: dir}
	exit := ExitUnknown
	if failed {
		exit = 1
	}
	s.Finish(exit, output)
	return s, s.Outcome != OK
}

var wordsOfErrors = []string{
	"err", "fail", "fatal", "panic", "exception", "denied", "refused", "not ", "no such", "cannot", "can't", "unable",
	"invalid", "unknown", "missing", "timed out",
}

// Conclude gives a step that is no command its outcome, and keeps the output if
// its kind has a use for one.
func (s *Step) Conclude(outcome Outcome, output string) {
	s.Outcome = outcome
	switch s.Kind {
	case Call:
		s.Answer(outcome, output)
	case Subagent:
		s.Output = output
	}
}

// Failure returns the [Stop] for a request to the model that failed, given the
// client's code for the error, if it has one, and its message.
func Failure(code, message string) Step {
	s := Step{Kind: Stop, Outcome: Errored, Text: message}
	if limitWords().MatchString(code + " " + message) {
		s.Outcome = Limit
	}
	return s
}

// limitWords matches the limits on rate, usage and money. A full context is none: another request may fit.
var limitWords = pattern.Lazy(`(?i)(usage|rate|spend|spending|billing|hard)[ _-]?(limit|cap\b)|quota|` +
	`resource.exhausted|too many requests|exhausted your capacity|(^|[\s:(])(429|402)\b|payment.required|` +
	`billing.error|budget.(exceeded|exhausted|reached)|credit.balance|credits?.(are.)?(depleted|exhausted)|` +
	`(out.of|insufficient|no.more).(\w+ )?(credits?|balance|funds)|out of (extra )?usage`)

// cutMark matches what clients put in the place of output that they have left out.
var cutMark = pattern.New(`(?i)\d (tokens|chars|characters|lines|bytes) (truncated|omitted)|truncated output|` +
	`output (was |is )?truncated|^\W*output too (large|long)|omitted \d+ of \d+ lines|^\[showing (lines|last) |` +
	`^<(persisted-output|tool_output_masked)>|^large tool result`)

func isCut(output string) bool {
	for line := range strings.Lines(output) {
		if cutMark.Matches(pattern.Prepare(line)) {
			return true
		}
	}
	return false
}

// judge goes by the exit status where that is the check's own, and otherwise by what the output
// shows. With no sign either way it does not guess, nor if a failure may have been cut from the output.
func judge(script shell.Script, exit int, output string, seen signs, tooLong bool) Outcome {
	hides := script.HidesFailure()
	if exit == 1 && script.EndsInSearch() && (hides || !seen.failure()) {
		exit = 0 // the search found nothing
	}
	unsure := exit == ExitUnknown || exit == 0 && hides
	switch {
	case exit == ExitRunning:
		return Running
	case exit == 0 && !hides:
		return OK
	case unsure && len(script.Checks()) == 0:
		return Unknown
	case unsure && !seen.failure():
		sight := script.Sight(exit, output)
		saysPass := slices.ContainsFunc(seen[signPass], func(line string) bool { return !script.Echoes(line) })
		shown := sight == shell.Silence || sight == shell.Word && saysPass
		if sight == shell.Proven || shown && !tooLong && !isCut(output) {
			return OK
		}
		return Unknown
	case seen.has(signBlocked) && !seen.has(signTestFail) && !seen.has(signDiagnosis), exit == 126, exit == 127:
		return Blocked
	}
	return Failed
}

// Verdict says how a command ended, with the telling part of its output.
func (s Step) Verdict() string {
	verdict := string(s.Outcome)
	switch {
	case s.Outcome == "":
		verdict = "no result"
	case s.Outcome == Failed && s.Exit != 0:
		verdict = "failed, exit " + strconv.Itoa(s.Exit)
	}
	return strings.TrimSpace(verdict + "\n" + s.Output)
}
