package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/bench/transcript"
)

func conclude(events []transcript.Event, budget int) string {
	b := &baselines{sizes: map[string]int{}}
	return strings.Join(b.conclusions(events, budget), "")
}

func TestConclusionsKeepsRepliesCausesAndTheLatestState(t *testing.T) {
	events := []transcript.Event{
		{Kind: transcript.User, Text: "Why is it slow?"},
		{Kind: transcript.Agent, Text: "Let me first read the code that builds the query. It is slow because the index is unused."},
		{Kind: transcript.Command, Text: "go test ./db", Exit: 1},
		{Kind: transcript.Edit, Text: "db/query.go"},
		{Kind: transcript.Edit, Text: "db/schema.go", Refused: true},
		{Kind: transcript.Command, Text: "go test ./db"},
		{Kind: transcript.Agent, Text: "It takes 30 ms now."},
		{Kind: transcript.User, Text: "Now the API."},
		{Kind: transcript.Agent, Text: "Reading the handler."},
		{Kind: transcript.Command, Text: "go test ./api | tail", Output: "--- FAIL: TestPage\nFAIL"},
		{Kind: transcript.Agent, Text: "One test is left."},
	}
	const want = `User: Why is it slow?
Agent: It is slow because the index is unused.
It takes 30 ms now.
## Last request
Now the API.
## The agent since, newest first
One test is left.
Reading the handler.
## Last commands
$ go test ./api | tail (exit 0)
## Latest test results
go test ./api failed. --- FAIL: TestPage
go test ./db passed
## Edited files
db/query.go
`
	_, size, _ := cut(want, 1000)
	if got := conclude(events, size+5); got != want {
		t.Error(got)
	}
	if got := conclude(events, 1000); !strings.Contains(got, "Let me first read") {
		t.Errorf("room is left, and a note is missing: %s", got)
	}
}

func TestConclusionsGivesLaterRepliesMoreRoom(t *testing.T) {
	var events []transcript.Event
	for i := range 6 {
		events = append(events,
			transcript.Event{Kind: transcript.User, Text: "Go on."},
			transcript.Event{Kind: transcript.Agent, Text: strings.Repeat(fmt.Sprintf("This is reply %d. ", i), 40)})
	}
	got := conclude(events, 500)
	first, later := strings.Count(got, "reply 0"), strings.Count(got, "reply 4")
	if _, size, over := cut(got, 500); over || size < 450 || first == 0 || later <= first {
		t.Errorf("%d tokens, over %v, %d sentences of the first reply and %d of a later one", size, over, first, later)
	}
}
