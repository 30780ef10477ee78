package recall

import (
	"slices"
	"strings"
	"unicode"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/core/trail"
)

// This file finds what made a failed command work, and knows its error again.

// Signatures returns a digest of each line of a command's [trail.Step.Output] that tells one error from
// another. Paths, numbers and ids do not count, since they differ from one time to the next.
func Signatures(output string) []string {
	const most = 4
	var all []string
	for line := range strings.Lines(output) {
		message := messageOf(line)
		signature := digest(message)
		if message != "" && len(all) < most && !slices.Contains(all, signature) {
			all = append(all, signature)
		}
	}
	return all
}

// messageOf returns the words of an error, or "" for a line that says only that something failed.
func messageOf(line string) string {
	const fewest = 3 // words
	var kept []string
	for field := range strings.FieldsSeq(strings.ToLower(line)) {
		word := strings.TrimFunc(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		varies := strings.ContainsAny(word, "0123456789") || strings.HasPrefix(strings.TrimLeft(field, `"'(`), "/")
		if word != "" && !varies {
			kept = append(kept, word)
		}
	}
	if len(kept) < fewest || among(kept[0], "fail failed failing tests test ok exit traceback usage") {
		return ""
	}
	const anyFailure = "error errors err failed fail failure exit exited status code with make npm command process " +
		"expected got want assertion assertionerror assert true false nil null equal to be in the a of for build test"
	if !slices.ContainsFunc(kept, func(word string) bool { return !among(word, anyFailure) }) {
		return ""
	}
	return strings.Join(kept, " ")
}

// fixes returns a memory for each signature of each failure among steps that was then put right.
func fixes(steps []trail.Step, root string) []Memory {
	f := fixFinder{root: root, scripts: activity.Scripts{}}
	var all []Memory
	for i, s := range steps {
		if !hasFailed(s) {
			continue
		}
		signatures := Signatures(s.Output)
		if len(signatures) == 0 {
			continue
		}
		m, found := f.fixOf(s, signatures, steps[i+1:])
		if !found {
			continue
		}
		for _, m.Key = range signatures {
			all = append(all, m)
		}
	}
	return all
}

func hasFailed(s trail.Step) bool {
	return s.Kind == trail.Command && !s.Sub && (s.Outcome == trail.Failed || s.Outcome == trail.Blocked)
}

type fixFinder struct {
	root    string
	scripts activity.Scripts
}

// fixOf follows the steps after a failure until the same job ends well. There is no fix if the error comes
// again first, since what follows that later failure is the better account. Nor is there if nothing was changed.
func (f fixFinder) fixOf(failed trail.Step, signatures []string, after []trail.Step) (Memory, bool) {
	const patience = 30 // steps
	m := Memory{Kind: Fix}
	isSame := func(signature string) bool { return slices.Contains(signatures, signature) }
	for i, s := range after[:min(len(after), patience)] {
		switch {
		case s.Sub:
		case hasFailed(s) && slices.ContainsFunc(Signatures(s.Output), isSame):
			return Memory{}, false
		case s.Kind == trail.Reply && m.Text == "":
			m.Text = explanationIn(s.Text)
		case s.Kind == trail.Command && s.Outcome == trail.OK && f.doesJobOf(s, failed):
			m.Seq, m.At, m.Until, m.Worked = s.Seq, s.At, s.At, shell.WithoutOutput(s.Text)
			if next := i + 1; m.Text == "" && next < len(after) && after[next].Kind == trail.Reply {
				m.Text = explanationIn(after[next].Text)
			}
			changed := len(m.Files)+len(m.First) > 0 || m.Worked != shell.WithoutOutput(failed.Text)
			return m, changed && isShort(m.Worked) && len(m.Files) <= mostFiles && len(m.First) <= 3
		default:
			f.noteChange(&m, s)
		}
	}
	return Memory{}, false
}

// noteChange adds to m the files that a step edited, or else its command, if that may have changed anything.
func (f fixFinder) noteChange(m *Memory, s trail.Step) {
	changed := activity.Changed(s, f.root)
	isNamed := func(path string) bool { return strings.Contains(s.Text, path) }
	isPartOfEdit := slices.ContainsFunc(m.Files, isNamed) || len(changed) > 0 && len(s.Text) > 80
	for _, path := range changed {
		if !slices.Contains(m.Files, path) {
			m.Files = append(m.Files, path)
		}
	}
	if s.Kind != trail.Command || s.Outcome != trail.OK || !isShort(s.Text) || isPartOfEdit {
		return
	}
	script, command := f.scripts.Of(s), shell.WithoutOutput(s.Text)
	if !script.OnlyLooks() && !slices.ContainsFunc(script.Checks(), isTest) && !slices.Contains(m.First, command) {
		m.First = append(m.First, command)
	}
}

func isTest(c shell.Check) bool { return c.Family == shell.Test }

func isShort(command string) bool { return len(command) <= 240 && !strings.Contains(command, "\n") }

// doesJobOf reports whether a command does all that a failed one was to do.
func (f fixFinder) doesJobOf(s, failed trail.Step) bool {
	if shell.Complains(s.Output) && !trail.ShowsPass(s.Output) {
		return false // a pipe may have hidden that it failed too
	}
	mine, theirs := f.scripts.Of(s), f.scripts.Of(failed)
	if checks := theirs.Checks(); len(checks) > 0 {
		return !slices.ContainsFunc(checks, func(c shell.Check) bool {
			return !slices.ContainsFunc(mine.Checks(), func(own shell.Check) bool {
				return own.Covers(c) || own.SameScope(c)
			})
		})
	}
	had, has := strings.Fields(shell.WithoutOutput(failed.Text)), strings.Fields(shell.WithoutOutput(s.Text))
	lost := slices.DeleteFunc(slices.Clone(had), func(word string) bool { return slices.Contains(has, word) })
	// Another subcommand or operand does another job.
	return len(lost) == 0 || len(lost) == 1 && len(had) > 1 && (lost[0] == had[0] || strings.HasPrefix(lost[0], "-"))
}

// explanationIn returns the first sentence of a reply that gives a cause or a reason, or "".
func explanationIn(reply string) string {
	for _, s := range prose.Sentences(text.Head(reply, 2000)) {
		cues := prose.CuesIn(s)
		if cues.Has(prose.CueCause|prose.CueReason) && !cues.Has(prose.CueHedge|prose.CueLooks) {
			return text.Line(s)
		}
	}
	return ""
}
