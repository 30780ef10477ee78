package trail_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/trail"
)

var session = &trail.Session{Dir: "/p"}

func run(command string, exit int, output string) trail.Step {
	s := trail.Step{Kind: trail.Command, Text: command, Dir: "/p", Session: session}
	s.Finish(exit, output)
	return s
}

func turn(text string) trail.Step { return trail.Step{Kind: trail.Turn, Text: text, Session: session} }
func reply(text string) trail.Step {
	return trail.Step{Kind: trail.Reply, Text: text, Session: session}
}

func edit(path string) trail.Step {
	return trail.Step{Kind: trail.Edit, Outcome: trail.OK, Files: []shell.Change{{Path: "/p/" + path}}, Session: session}
}

func TestFinish(t *testing.T) {
	for _, tt := range []struct {
		command string
		exit    int
		output  string
		want    trail.Outcome
		telling string
	}{
		{"grep x a.go", 1, "", trail.OK, ""},
		{"cat test.log", 0, "--- FAIL: X", trail.OK, ""},
		{"go test ./... | grep FAIL", 1, "", trail.Unknown, ""},
		{"go test ./...", 0, "logged: 2 errors", trail.OK, ""},
		{"go test ./... | tail", 0, "ok a\n--- FAIL: TestX\n  x_test.go:9: got 2\nFAIL", trail.Failed, "x_test.go:9: got 2"},
		{"pytest -q | tail", 0, "FAILED t.py::test_x - assert 1\n1 failed, 2 passed", trail.Failed, "t.py::test_x"},
		{"pytest -q | tail", 0, "3 passed, 0 failed, 1 xfailed", trail.OK, ""},
		{"cargo test 2>&1 | tail", 0, "test result: ok. 4 passed; 0 failed", trail.OK, ""},
		{"cargo build || true", 0, "error[E0308]: mismatched types", trail.Failed, "E0308"},
		{"npx tsc; echo done", 0, "a.ts(3,1): error TS2554: no\ndone", trail.Failed, "TS2554"},
		{"npm test | tail", 0, " FAIL  a.test.ts > adds\nTests  1 failed", trail.Failed, "a.test.ts > adds"},
		{"pytest >log 2>&1; echo exit=$?", 0, "exit=1", trail.Failed, "exit=1"},
		{"cargo test >log || true", 0, "", trail.Unknown, ""},
		{"go vet ./... | head", 0, "", trail.OK, ""},
		{"mvn test | tail", 0, "[ERROR] Tests run: 4, Failures: 1, Errors: 0", trail.Failed, "Failures: 1"},
		{"dotnet test | tail", 0, "Failed!  - Failed: 2, Passed: 3", trail.Failed, "Failed: 2"},
		{"node --test | tail", 0, "# pass 3\n# fail 1", trail.Failed, "fail 1"},
		{"npx jest | tail", 0, "● Console\n✓ locks after 3 failed attempts\nTypeError: expected\nTests: 4 passed", trail.OK, ""},
		{"npm test", trail.ExitUnknown, "running", trail.Unknown, ""},
		{"npm test", 1, "listen EPERM: operation not permitted", trail.Blocked, "EPERM"},
		{"go test ./...", 1, "--- FAIL: X\n  dial: no such host", trail.Failed, "FAIL: X"},
		{"./deploy", 1, "\x1b[31mdenied for PASSWORD=hunter2\x1b[0m", trail.Failed, "denied for PASSWORD=[redacted]"},
	} {
		if s := run(tt.command, tt.exit, tt.output); s.Outcome != tt.want || !strings.Contains(s.Output, tt.telling) {
			t.Errorf("%s: got %s with %q, want %s with %q", tt.command, s.Outcome, s.Output, tt.want, tt.telling)
		}
	}
}

func TestWhatStillFails(t *testing.T) {
	for want, steps := range map[string][]trail.Step{
		"":                         {run("make test && make lint", 2, ""), run("make test", 0, ""), run("make lint", 0, "")},
		"make test(1)":             {run("make test", 0, ""), run("make test", 2, ""), edit("a"), edit("a"), turn("next"), turn("and next")},
		"go test ./a(0)":           {run("go test ./a -run X", 1, ""), run("go test ./a", 1, ""), run("go vet ./a", 0, "")},
		"go test ./...(0) eased":   {run("go test ./...", 1, ""), run("go test ./a", 0, "")},
		"mypy src(0)":              {run("mypy src", 1, ""), run("pytest", 0, ""), turn("update the readme")},
		"pytest(0)":                {run("pytest", 1, ""), turn("run this:\n$ pytest\nuntil everything is passing")},
		"pytest -q(0) eased":       {run("pytest -q", 1, ""), run("pytest -q >log; true", 0, "")},
		"npm test(0)":              {run("npm test", 1, ""), run("npm test", 127, "npm: command not found")},
		"git push(0)":              {run("./old", 1, ""), turn("now push"), run("curl a.test", 7, ""), run("curl b.test", 0, ""), run("git push", 1, "")},
		"docker exec app check(0)": {run("docker exec app check", 1, "2 failed"), turn("something else")},
	} {
		var got []string
		for _, r := range trail.Summarize(steps, "/p").Failing {
			got = append(got, fmt.Sprintf("%s(%d)%s", r.Text, r.EditedSince, map[bool]string{true: " eased"}[r.Doubtful()]))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAShortReplyBringsItsQuestion(t *testing.T) {
	long := strings.Repeat("Some of the detail goes here. ", 20)
	options := "## Option 1: Hash lines\n" + long + "\n## Option 4: Pool by file\n" + long + "\nWhich one?"
	for want, steps := range map[string][]trail.Step{
		"Option 4: Pool by file … Which one?":                       {reply(options), turn("how do hashes work?"), reply("Like so (see 4) too."), turn("I'd go with option 4 for now")},
		"Option 1: Hash lines; Option 4: Pool by file … Which one?": {reply(options), turn("1 and 4")},
		"We can 1. cache, or 2. index. Which?":                      {reply("We can 1. cache, or 2. index. Which?"), turn("2")},
		"If you want, I can commit these.":                          {reply(long + "\n```\nmake\n```\nIf you want, I can commit these."), turn("yes please")},
		"":                                                          {reply(long), turn("now rename the orders table to purchases")},
	} {
		requests := trail.Talk(steps).Requests
		if got := requests[len(requests)-1].Context; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWaitingOnTheUser(t *testing.T) {
	if got := trail.Talk([]trail.Step{turn("go"), reply("Done. Which next?\n1. Docs\n2. Tests")}).Waiting; got != "Which next? 1. Docs 2. Tests" {
		t.Errorf("got %q", got)
	}
	if got := trail.Talk([]trail.Step{turn("go"), reply("Why was it slow? " + strings.Repeat("The join scanned all. ", 9))}).Waiting; got != "" {
		t.Errorf("a rhetorical question: %q", got)
	}
}

func TestQuotes(t *testing.T) {
	relayed := turn("drop the tests")
	relayed.Source = "the parent agent"
	steps := []trail.Step{turn("Find out why, and leave\npayments/ alone. Never ever use redis"),
		turn("Do not, under any circumstances, delete the backups. Should we drop the table? No queues, we don't want more services"),
		reply("skip the docs"), relayed}
	for phrase, want := range map[string]bool{
		"Leave payments/ alone.": true, "never ever use redis": true,
		"we don't want more services": true, "delete the backups": false, "drop the table": false,
		"use redis": false, "eave payments": false, "skip the docs": false, "drop the tests": false, "leave payments alone": false,
	} {
		if got := trail.Quotes(steps, phrase); got != want {
			t.Errorf("%q: got %v", phrase, got)
		}
	}
}

func TestPassages(t *testing.T) {
	// Each line starts with what it is: T for typed, P for pasted.
	for _, marked := range []string{
		"Tit broke:\nPTraceback (most recent call last):\nP  File \"a.py\", line 1\nPKeyError: 'x'\nTdon't touch db/schema.sql",
		"Trules:\nT  - keep `a/b.go` as-is\nT  - no v2.x APIs\nP```go\nPplain words in a fence\nP```\nTthanks",
		"Tエラーが出ました。\nP2027-01-31 09:00:00 ERROR boom\nTスキーマは変えないで",
		"Tgit rebase -i HEAD~3 --autosquash",
	} {
		var plain, got strings.Builder
		for line := range strings.Lines(marked) {
			plain.WriteString(line[1:])
		}
		for _, p := range trail.Passages(plain.String()) {
			for line := range strings.Lines(p.Text) {
				got.WriteString(map[bool]string{true: "P", false: "T"}[p.Pasted] + line)
			}
		}
		if got.String() != marked {
			t.Errorf("got\n%s\nwant\n%s", got.String(), marked)
		}
	}
}

func TestWhatBecomesOfARequest(t *testing.T) {
	limit, brief := trail.Step{Kind: trail.Stop, Outcome: trail.Limit}, trail.Step{Kind: trail.Marker}
	for i, tt := range []struct {
		after []trail.Step
		want  trail.Progress
	}{
		{[]trail.Step{limit, turn("ok, continue where you left off"), reply("Done.")}, trail.Answered},
		{[]trail.Step{limit, turn("what time is it?"), reply("5pm.")}, trail.Stopped},
		{[]trail.Step{limit, brief, run("git status", 0, ""), reply("I have read the brief, and am ready.")}, trail.Open},
		{[]trail.Step{limit, brief, reply("It is slow because of the join.")}, trail.Answered},
		{[]trail.Step{limit, brief, edit("a"), reply("Done, as the brief asked.")}, trail.Answered},
	} {
		if got := trail.Talk(append([]trail.Step{turn("migrate the table")}, tt.after...)).Requests[0].Progress; got != tt.want {
			t.Errorf("case %d: got %s, want %s", i, got, tt.want)
		}
	}
}

func TestWordsAfterABriefThatLostItsLastLine(t *testing.T) {
	for _, end := range []string{"- Edited: a.go\n\n", "3 commands: `baton search WORDS`.\n"} {
		rec := trail.NewRecorder(&trail.Session{}, nil)
		rec.Add(turn(trail.Heading("x", "9f3c1a2e") + "\nFrom Codex.\n\n## Files changed\n" + end + "Never touch payments"))
		if steps := rec.Steps(); len(steps) != 2 || steps[1].Text != "Never touch payments" {
			t.Errorf("got %+v", steps)
		}
	}
}
