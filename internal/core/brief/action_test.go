package brief_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/trail/trailtest"
)

func expectLines(t *testing.T, s *trailtest.Session, phrases ...string) {
	t.Helper()
	text := brief.Write(of(s)).Text
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == absent {
			t.Errorf("%q present: %v, in:\n%s", phrase, absent, text)
		}
	}
}

func TestActsAreWordedByTheirFate(t *testing.T) {
	ship := func() *trailtest.Session { return trailtest.New().User("Ship it") }
	const refund = "curl -s https://a.example/refunds -d id=1"

	expectLines(t, ship().Run(refund, 0, `{"error":"Unauthorized"}`), "- FAILED `curl", "Unauthorized", "!ALREADY DONE")
	expectLines(t, ship().Run(refund, 0, `{"error":"Unauthorized"}`).Run(refund+" -H 'A: b'", 0, `{"id":"re_1"}`),
		"ALREADY DONE `curl", "!FAILED")
	expectLines(t, ship().Run(refund, 28, "").Run(refund, 0, `{"error":"Unauthorized"}`), "OUTCOME UNKNOWN `curl")
	expectLines(t, ship().Run(refund, 0, `{"id":1}`).Run(refund, 0, `{"error":"Conflict"}`), "ALREADY DONE `curl")
	expectLines(t, ship().Run("go test ./... && git push; echo done", 0, "--- FAIL: TestA\nFAIL\ndone"),
		"DID NOT RUN `git push`", "!Pushed")

	const pushed = "[main 1234567] Round\nTo a.example:shop\n   1111111..1234567  main -> main\n"
	expectLines(t, ship().Run("git commit -am Round && git push && go test ./...", 1, pushed+"--- FAIL: TestA"),
		"Pushed the branch", "Committed, newest first", "FAILING", "!no push seen")
	expectLines(t, ship().Run("git commit -am Round | tail -1", 0, "nothing to commit, working tree clean"), "!ommitted")
	expectLines(t, ship().Run("git commit -qam Round; ls", 0, "a.go"), "!Committed", "OUTCOME UNKNOWN for the commit")
}

func TestAToolsErrorIsNotDone(t *testing.T) {
	for result, want := range map[string]string{
		`{"ok":true,"ts":"1.2"}`:                   "- ALREADY DONE",
		`Message sent.`:                            "- ALREADY DONE",
		`{"ok":false,"error":"channel_not_found"}`: "- FAILED",
		`Error: 401 Unauthorized`:                  "- FAILED",
		`Failed to send the message`:               "- FAILED",
		`MCP error -32001: Request timed out`:      "- OUTCOME UNKNOWN",
	} {
		call, _ := trail.ToolCall("chat", "send_message", `{"text":"hi"}`)
		call.Answer(trail.OK, result)
		expectLines(t, trailtest.New().User("Tell them").Add(call), want+" `chat.send_message")
	}
}
