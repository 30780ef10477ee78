//go:build unix

package e2e

import (
	"regexp"
	"strings"
	"testing"
)

// tutorialPage has no examples of the usual sort. Each of its blocks builds on the ones before, so they run together.
const tutorialPage = "tutorial.md"

// A tutorialStep is a command that the reader types, and the output that the page shows for it.
type tutorialStep struct {
	command, output string
}

func tutorialSteps(t *testing.T) []tutorialStep {
	var steps []tutorialStep
	for _, b := range manualBlocks(t) {
		if b.page != tutorialPage {
			continue
		}
		if !strings.HasPrefix(b.text, "$ ") {
			t.Fatalf("a block of the tutorial must start with a command:\n%s", b.text)
		}
		for line := range strings.Lines(b.text) {
			if command, ok := strings.CutPrefix(line, "$ "); ok {
				steps = append(steps, tutorialStep{command: strings.TrimSpace(command)})
			} else {
				steps[len(steps)-1].output += line
			}
		}
	}
	if len(steps) == 0 {
		t.Fatal("the tutorial has no commands")
	}
	return steps
}

// matches reports whether got is exactly the output that the page shows.
// A "…" stands for any part of a line or, on a line of its own, for one or more lines.
func (step tutorialStep) matches(got string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(step.output) {
		if line == "…\n" {
			pattern.WriteString(`(.*\n)+`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
		}
	}
	return regexp.MustCompile("^" + pattern.String() + "$").MatchString(got)
}

func TestTheManualsTutorialPrintsWhatItShows(t *testing.T) {
	t.Parallel()
	s := shop{newCheckout(t)} // it stands in for the reader's clone of baton
	s.file("examples/slow-orders.jsonl", string(s.contents("../examples/slow-orders.jsonl")))
	s.file("../.bin/go", "#!/bin/sh\n") // baton is installed already; install_test.go tries go install
	s.needs("cp")

	const stepEnd = "The step has ended with status "
	steps := tutorialSteps(t)
	var script strings.Builder
	for _, step := range steps {
		script.WriteString("status=0; " + step.command + " || status=$?; echo " + stepEnd + "$status\n")
	}
	sh := s.start(script.String())
	for _, step := range steps {
		got := strings.ReplaceAll(sh.answer(stepEnd, ""), "\r\n", "\n")
		if status := sh.answer("\r\n", ""); status != "0" {
			t.Fatalf("%s exits %s:\n%s", step.command, status, got)
		}
		if !step.matches(got) {
			t.Errorf("%s prints:\n%s\nbut the tutorial shows:\n%s", step.command, got, step.output)
		}
	}
	sh.ends()
}
