package trail_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/trail"
)

var session = &trail.Session{Dir: "/p"}

func run(command string, exit int, output string) trail.Step {
	s := trail.Step{Kind: trail.Command, Text: command, Dir: "/p", Session: session}
	s.Finish(exit, output)
	return s
}

func turn(text string) trail.Step { return trail.Step{Kind: trail.Turn, Text: text, Session: session} }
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

func TestWordsAfterABriefThatLostItsLastLine(t *testing.T) {
	for _, end := range []string{"- Edited: a.go\n\n", "3 commands: `baton search WORDS`.\n"} {
		rec := trail.NewRecorder(&trail.Session{}, nil)
		rec.Add(turn(trail.Heading("x", "9f3c1a2e") + "\nFrom Codex.\n\n## Files changed\n" + end + "Never touch payments"))
		if steps := rec.Steps(); len(steps) != 2 || steps[1].Text != "Never touch payments" {
			t.Errorf("got %+v", steps)
		}
	}
}
