package bench

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/dev/bench/transcript"
)

// The weights by which the parts of the conclusions baseline share a budget.
const (
	firstRequestWeight = 3
	requestsWeight     = 8 // of all earlier requests together
	repliesWeight      = 4 // of all closing replies together
	causesWeight       = 3
	openRequestWeight  = 3
	commentaryWeight   = 2
	commandsWeight     = 1
	todosWeight        = 2
	testsWeight        = 3
	filesWeight        = 3
	leftoverWeight     = 0.001 // of the agent's other notes, which only fill room that is left
)

const (
	lastCommands = 5
	longestLine  = 400 // bytes
)

var (
	causeWords = regexp.MustCompile(`(?i)\b(because|caused?|causes|due to|turns out|culprit|the reason|that's why|` +
		`the (problem|issue|bug)( is|:| was)|found (it|the)|(doesn't|does not|didn't|won't) work)`)
	testCommand = regexp.MustCompile(`\b(pytest|vitest|jest|rspec|(go|cargo|npm|pnpm|yarn|bun|make|mvn|run) test)\b`)
	afterTest   = regexp.MustCompile(`\s+(2>&1|\|).*`)
	failureLine = regexp.MustCompile(`(?m)^.*\bFAIL(ED)?\b.*$`)
)

// conclusions keeps each request with the agent's closing reply and the causes
// that it named, the work of the last turn, the tests' results and the edited files.
func (b *baselines) conclusions(events []transcript.Event, budget int) []string {
	o := &outline{size: b.size}
	all := turns(events)
	addEarlierTurns(o, all[:len(all)-1])
	addLastTurn(o, all[len(all)-1])
	o.offer(todosWeight, o.add(o.heading("## To do\n"), latestTodos(events)...))
	o.offer(testsWeight, o.add(o.heading("## Latest test results\n"), latestTests(events)...))
	o.offer(filesWeight, o.add(o.heading("## Edited files\n"), editedFiles(events)...))
	return o.fit(budget)
}

// A turn is a request and what followed it.
type turn struct {
	request  string
	said     []string // by the agent, and the last is its closing reply
	commands []transcript.Event
}

// turns returns at least one turn.
func turns(events []transcript.Event) []turn {
	all := []turn{{}}
	for i, e := range events {
		if e.Kind == transcript.User && i > 0 {
			all = append(all, turn{})
		}
		t := &all[len(all)-1]
		switch e.Kind {
		case transcript.User:
			t.request = e.Text
		case transcript.Agent:
			t.said = append(t.said, e.Text)
		case transcript.Command:
			t.commands = append(t.commands, e)
		}
	}
	return all
}

func addEarlierTurns(o *outline, earlier []turn) {
	n := float64(len(earlier))
	var causes, allNotes []*piece
	for i, t := range earlier {
		request := o.add(o.heading("User: "), sentences(t.request)...)
		if i == 0 {
			o.offer(firstRequestWeight, request)
		}
		o.offer(requestsWeight/n, request)
		if len(t.said) == 0 || len(request) == 0 {
			continue
		}

		agent := o.add(request[0], "Agent: ")[0]
		notes := o.add(agent, sentences(t.said[:len(t.said)-1]...)...)
		reply := o.add(agent, sentences(t.said[len(t.said)-1])...)
		share := float64(i+1) / (n * (n + 1) / 2) // it rises with i, and the shares add up to 1
		o.offer(repliesWeight*share, reply)
		allNotes = append(allNotes, notes...)
		for _, p := range slices.Concat(notes, reply) {
			if causeWords.MatchString(p.text) {
				causes = append(causes, p)
			}
		}
	}
	slices.Reverse(causes)
	o.offer(causesWeight, causes)
	slices.Reverse(allNotes)
	o.offer(leftoverWeight, allNotes)
}

func addLastTurn(o *outline, t turn) {
	o.offer(openRequestWeight, o.add(o.heading("## Last request\n"), sentences(t.request)...))

	newestFirst := slices.Clone(t.said)
	slices.Reverse(newestFirst)
	o.offer(commentaryWeight, o.add(o.heading("## The agent since, newest first\n"), sentences(newestFirst...)...))

	recent := t.commands[max(0, len(t.commands)-lastCommands):]
	commands := o.add(o.heading("## Last commands\n"), render(recent, masked)...)
	slices.Reverse(commands)
	o.offer(commandsWeight, commands)
}

// sentences returns those of the texts, each as a line.
func sentences(texts ...string) []string {
	var lines []string
	for _, sentence := range text.Sentences(strings.Join(texts, "\n")) {
		line := text.Head(text.Line(sentence), longestLine)
		if line != "" {
			lines = append(lines, line+"\n")
		}
	}
	return lines
}

func latestTodos(events []transcript.Event) []string {
	for _, e := range slices.Backward(events) {
		if e.Kind == transcript.Todos {
			return sentences(e.Text)
		}
	}
	return nil
}

// latestTests returns a line for the last run of each test command: failures first, and then the newest first.
func latestTests(events []transcript.Event) []string {
	var failed, passed []string
	seen := map[string]bool{}
	for _, e := range slices.Backward(events) {
		if e.Kind != transcript.Command || e.Pending || e.Refused {
			continue
		}
		command := afterTest.ReplaceAllString(text.Line(e.Text), "")
		if seen[command] || !testCommand.MatchString(command) {
			continue
		}
		seen[command] = true
		command = text.Head(command, longestLine)
		// A pipe hides the exit status, so the output counts too.
		failure := text.Head(text.Line(failureLine.FindString(e.Output)), longestLine)
		if e.Exit == 0 && failure == "" {
			passed = append(passed, command+" passed\n")
		} else {
			failed = append(failed, fmt.Sprintf("%s failed. %s\n", command, failure))
		}
	}
	return append(failed, passed...)
}

// editedFiles returns a line for each, the newest first.
func editedFiles(events []transcript.Event) []string {
	var lines []string
	for _, e := range slices.Backward(events) {
		if e.Kind != transcript.Edit || e.Refused {
			continue
		}
		for file := range strings.SplitSeq(e.Text, ", ") {
			if !slices.Contains(lines, file+"\n") {
				lines = append(lines, file+"\n")
			}
		}
	}
	return lines
}
